# A whole configuration for Prometheus. To add Atoll to one that you have, copy the job and the rule
# file. Relative paths start from this file's folder.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: atoll
    authorization:
      # A copy of metrics.token, from the server's data directory. It reads nothing else.
      credentials_file: metrics.token
    static_configs:
      - targets: ["127.0.0.1:7070"]
