# A whole configuration for Prometheus. To add Atoll to one that you have, copy the jobs and the rule
# file. Relative paths start from this file's folder.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: atoll
    authorization:
      # A copy of metrics.token, from the server's data directory. It reads only metrics and discovery.
      credentials_file: metrics.token
    static_configs:
      - targets: ["127.0.0.1:7070"]

  # The programs' own metrics: those of each that has the label prometheus.io/scrape=true.
  - job_name: programs
    http_sd_configs:
      - url: http://127.0.0.1:7070/v1/discovery/prometheus?opt_in=true
        refresh_interval: 15s
        authorization:
          type: Bearer # Prometheus 2.42 has no default for it here.
          credentials_file: metrics.token
