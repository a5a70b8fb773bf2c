# A sample for programs.nomad.hcl. Any key of a [program] section can be given.
programs = {
  shop = {
    jar        = "/srv/shop-1.jar"
    ready_port = 8080
    ready_path = "/health"
    heap_bytes = "512m"
    update     = "start-first"
  }
  price-list = {
    jar        = "/srv/price-list-1.jar"
    ready_port = 8080
    "env.TZ"   = "Asia/Seoul"
  }
}

tags = {
  shop = ["traefik.enable=true"]
}
