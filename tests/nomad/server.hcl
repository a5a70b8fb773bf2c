server {
  enabled          = true
  bootstrap_expect = 1

  # On a loaded machine, a late node is not a lost one.
  heartbeat_grace = "10m"

  default_scheduler_config {
    scheduler_algorithm = "spread"
  }
}
