# One HTTP service as ordinary tasks, each of which runs in its node's Atoll server, from
# server.nomad.hcl. See docs/clusters.md.
#
#   nomad job run -var name=shop -var jar=/srv/shop.jar -var count=3 service.nomad.hcl

variable "name" {
  description = "The name of the job and of its service"
  type        = string
}

variable "jar" {
  description = "A path on every node, or a URL that each allocation fetches"
  type        = string
}

variable "args" {
  description = "The program's arguments"
  type        = list(string)
  default     = []
}

variable "options" {
  description = "Options of `atoll java`, and then java's, such as -Xmx512m"
  type        = list(string)
  default     = []
}

variable "env" {
  description = "Variables for the program"
  type        = map(string)
  default     = {}
}

variable "port" {
  description = "The port that the program believes it listens on. Nomad picks the real one"
  type        = number
  default     = 8080
}

variable "check" {
  description = "The path that answers with 2xx while the program is healthy"
  type        = string
  default     = "/"
}

variable "tags" {
  description = "The service's tags, such as a router's rules"
  type        = list(string)
  default     = []
}

variable "count" {
  description = "How many copies run"
  type        = number
  default     = 1
}

locals {
  urls = length(split("://", var.jar)) > 1 ? [var.jar] : []
}

job "service" {
  id   = var.name
  name = var.name

  constraint {
    attribute = "${meta.atoll}"
    value     = "true"
  }

  spread {
    attribute = "${node.unique.id}"
  }

  # The old copies serve until all new ones are healthy. The first that fails ends the release.
  update {
    canary            = var.count
    max_parallel      = var.count
    auto_promote      = true
    auto_revert       = true
    progress_deadline = "0s"
  }

  group "service" {
    count = var.count

    # Routers get this long to notice that a copy is going.
    shutdown_delay = "5s"

    # The server's network is the node's, so there is no bridge mode.
    network {
      port "http" {}
    }

    service {
      provider = "nomad"
      name     = var.name
      port     = "http"
      tags     = var.tags

      # Nomad lists a service before its check has passed. This keeps routers from new copies.
      canary_tags = ["canary"]

      check {
        type     = "http"
        path     = var.check
        interval = "10s"
        timeout  = "5s"

        check_restart {
          limit = 3
          grace = "3m"
        }
      }
    }

    # A task also ends when the server does. If that stays away, the task moves to another node.
    restart {
      attempts = 3
      interval = "10m"
      delay    = "1s"
      mode     = "fail"
    }

    task "java" {
      driver       = "raw_exec"
      user         = "atoll"
      kill_signal  = "SIGTERM"
      kill_timeout = "20s"
      env          = var.env

      dynamic "artifact" {
        for_each = local.urls

        content {
          source      = artifact.value
          destination = "local/program.jar"
          mode        = "file"
          chown       = true
        }
      }

      config {
        command = "atoll"
        args = concat(
          [
            "java", "--shared",
            "--data-dir", "/var/lib/atoll",
            "--wait-server", "1m",
            "--name", "${var.name}-${NOMAD_SHORT_ALLOC_ID}",
            "--labels", "job=${var.name}",
            "--ports", "${var.port}=${NOMAD_PORT_http}",
          ],
          var.options,
          ["-jar", length(local.urls) > 0 ? "local/program.jar" : var.jar],
          var.args,
        )
      }

      # For `atoll java`, and Nomad's own two processes. The program's share is in the server's.
      resources {
        cpu    = 20
        memory = 64
      }
    }
  }
}
