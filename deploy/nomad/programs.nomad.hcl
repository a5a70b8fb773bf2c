# Many HTTP services in one task: each allocation is an Atoll server that runs all of them. It needs
# no other job. See docs/clusters.md.
#
#   nomad job run -var-file=programs.vars.hcl programs.nomad.hcl

variable "name" {
  description = "The name of the job"
  type        = string
  default     = "programs"
}

variable "programs" {
  description = "For each service's name, the keys of its [program] section. It needs jar and ready_port"
  type        = map(map(string))
}

variable "tags" {
  description = "For some of those names, the service's tags, such as a router's rules"
  type        = map(list(string))
  default     = {}
}

variable "count" {
  description = "How many servers run"
  type        = number
  default     = 1
}

variable "memory" {
  description = "MiB for a server and every program in it"
  type        = number
  default     = 2048
}

variable "cpu" {
  description = "MHz for a server and every program in it"
  type        = number
  default     = 1000
}

variable "disk" {
  description = "MiB for a server's hibernated programs, history and logs"
  type        = number
  default     = 4096
}

locals {
  # Nomad makes a variable's name of a port's label.
  ports = { for name, keys in var.programs : name => replace(name, "-", "_") }

  # An item of this Nomad variable, if there is one, takes the place of that program's jar.
  releases = "nomad/jobs/${var.name}"

  settings = <<-EOT
    [server]
    listen = 127.0.0.1:0
    log_output = stdout
    stop_grace = 20s
    hibernation_bytes = ${floor(var.disk / 2)}m
    max_snapshot_bytes = ${floor(var.disk / 8)}m
    retention_bytes = ${floor(var.disk / 4)}m
    {{- $jars := sprig_dict }}
    {{- if nomadVarExists "${local.releases}" }}{{ with nomadVar "${local.releases}" }}
    {{- range .Tuples }}{{ $jars = sprig_set $jars .K .V }}{{ end }}
    {{- end }}{{ end }}
  EOT

  sections = [for name, keys in var.programs : [
    "[program ${name}]",
    "jar = {{ or (index $jars `${name}`) `${keys.jar}` }}",
    "ports.${keys.ready_port} = {{ env `NOMAD_PORT_${local.ports[name]}` }}",
    [for key, value in merge({ restart = "always" }, keys) : "${key} = ${value}" if key != "jar"],
    "",
  ]]
}

job "programs" {
  id   = var.name
  name = var.name

  constraint {
    attribute = "${meta.atoll}"
    value     = "true"
  }

  spread {
    attribute = "${node.unique.id}"
  }

  # The old servers serve until all new ones are healthy. The first that fails ends the release.
  update {
    canary            = var.count
    max_parallel      = var.count
    auto_promote      = true
    auto_revert       = true
    progress_deadline = "0s"
  }

  group "programs" {
    count = var.count

    # Routers get this long to notice that a server is going.
    shutdown_delay = "5s"

    ephemeral_disk {
      size = var.disk
    }

    network {
      dynamic "port" {
        for_each = local.ports
        labels   = [port.value]
        content {}
      }
    }

    # These checks restart nothing, since Nomad could only restart all. The server has its own.
    dynamic "service" {
      for_each = var.programs

      content {
        provider    = "nomad"
        name        = service.key
        port        = local.ports[service.key]
        tags        = lookup(var.tags, service.key, [])
        canary_tags = ["canary"]

        check {
          type     = "http"
          path     = lookup(service.value, "ready_path", "/")
          interval = "10s"
          timeout  = "5s"
        }
      }
    }

    restart {
      attempts = 3
      interval = "10m"
      delay    = "1s"
      mode     = "fail"
    }

    task "server" {
      driver       = "raw_exec"
      user         = "atoll"
      kill_signal  = "SIGTERM"
      kill_timeout = "30s"

      # Nomad's API does not show secrets/. On SIGHUP the server replaces the programs that changed.
      template {
        destination   = "secrets/atoll.conf"
        change_mode   = "signal"
        change_signal = "SIGHUP"
        data          = join("\n", flatten([local.settings, local.sections]))
      }

      config {
        command = "atoll"
        args = [
          "serve",
          "--config", "${NOMAD_SECRETS_DIR}/atoll.conf",
          "--data-dir", "${NOMAD_TASK_DIR}/atoll",
        ]
      }

      resources {
        cpu    = var.cpu
        memory = var.memory
      }
    }
  }
}
