# An Atoll server on each node whose client has `meta { atoll = "true" }`. The tasks of
# service.nomad.hcl run in it. See docs/clusters.md.
#
#   nomad job run -var memory=8192 server.nomad.hcl

variable "memory" {
  description = "MiB for the server and every program in it"
  type        = number
  default     = 2048
}

variable "cpu" {
  description = "MHz for the server and every program in it"
  type        = number
  default     = 1000
}

variable "expose_api" {
  description = "Serve the API, which has no TLS, at the node's address and not on loopback"
  type        = bool
  default     = false
}

locals {
  api_host = var.expose_api ? "${NOMAD_IP_api}" : "127.0.0.1"
}

job "atoll" {
  type = "system"

  # On a node that is already full, Nomad evicts jobs of the default priority to make room for it.
  priority = 70

  constraint {
    attribute = "${meta.atoll}"
    value     = "true"
  }

  # A new server restarts its node's programs. They get time to start before the next node's turn.
  update {
    max_parallel     = 1
    min_healthy_time = "1m"
    auto_revert      = true
  }

  group "atoll" {
    network {
      port "api" {
        static = 7070
      }
    }

    service {
      provider = "nomad"
      name     = "atoll"
      port     = "api"
      address  = var.expose_api ? "" : "127.0.0.1"

      check {
        type     = "http"
        path     = "/healthz"
        interval = "10s"
        timeout  = "5s"
      }
    }

    # A system job has nowhere else to go, so it never gives up.
    restart {
      attempts = 10
      interval = "1m"
      delay    = "1s"
      mode     = "delay"
    }

    # The data directory lies outside the allocation, so that tasks can find it and it outlasts updates.
    task "folder" {
      driver = "raw_exec"

      lifecycle {
        hook = "prestart"
      }

      config {
        command = "install"
        args    = ["-d", "-o", "atoll", "-g", "atoll", "-m", "700", "/var/lib/atoll"]
      }

      resources {
        cpu    = 20
        memory = 32
      }
    }

    task "server" {
      driver       = "raw_exec"
      user         = "atoll"
      kill_signal  = "SIGTERM"
      kill_timeout = "30s"

      config {
        command = "atoll"
        args = [
          "serve",
          "--data-dir", "/var/lib/atoll",
          "--listen", "${local.api_host}:${NOMAD_PORT_api}",
          "--stop-grace", "20s",
        ]
      }

      resources {
        cpu    = var.cpu
        memory = var.memory
      }
    }
  }
}
