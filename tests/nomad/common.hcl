# For every agent. By default one asks HashiCorp for updates, and looks for Consul and Vault.
disable_update_check        = true
disable_anonymous_signature = true

consul {
  auto_advertise   = false
  client_auto_join = false
  server_auto_join = false
}

vault {
  enabled = false
}

ui {
  enabled = false
}
