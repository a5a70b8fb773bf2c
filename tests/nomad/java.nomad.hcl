# The benchmark's peer: what service.nomad.hcl is, but on `java` with its defaults.

variable "java" { type = string }
variable "jar" { type = string }
variable "args" { type = list(string) }
variable "check" { type = string }
variable "count" { type = number }

job "java" {
  group "service" {
    count = var.count

    network {
      port "http" {}
    }

    service {
      provider = "nomad"
      name     = "java"
      port     = "http"

      check {
        type     = "http"
        path     = var.check
        interval = "10s"
        timeout  = "5s"
      }
    }

    task "java" {
      driver = "raw_exec"
      user   = "atoll"

      config {
        command = var.java
        args    = concat(["-jar", var.jar], [for word in var.args : word == "8080" ? "${NOMAD_PORT_http}" : word])
      }

      resources {
        cpu    = 100
        memory = 512
      }
    }
  }
}
