client {
  enabled           = true
  servers           = ["10.70.0.1"]
  network_interface = "eth0"

  # The tasks' user must be able to reach it, and Nomad closes its data directory to all but root.
  alloc_dir = "/var/lib/nomad-alloc"

  meta {
    atoll = "true"
  }

  # Left out are the clouds' metadata addresses, Consul, Vault, the bridge, CNI and the other drivers.
  options = {
    "fingerprint.allowlist" = "arch,cgroup,cpu,host,landlock,memory,network,nomad,signal,storage"
    "driver.allowlist"      = "raw_exec"
  }

  # Placement and the keeping of logs must not depend on this machine.
  cpu_disable_dmidecode    = true
  cpu_total_compute        = 8000
  memory_total_mb          = 16384
  disk_total_mb            = 65536
  disk_free_mb             = 65536
  gc_disk_usage_threshold  = 100
  gc_inode_usage_threshold = 100
  gc_max_allocs            = 1000
}

plugin "raw_exec" {
  config {
    enabled = true
  }
}
