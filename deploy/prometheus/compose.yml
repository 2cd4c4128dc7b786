global:
  scrape_interval: 15s
  evaluation_interval: 1m

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

# Docker's DNS gives the address of each replica, so `--scale classifier=3` needs no change here.
scrape_configs:
  - job_name: crawler
    dns_sd_configs:
      - {names: [crawler], type: A, port: 9464}
  - job_name: classifier
    dns_sd_configs:
      - {names: [classifier], type: A, port: 9464}
  - job_name: api
    dns_sd_configs:
      - {names: [api], type: A, port: 9464}
  - job_name: websites
    dns_sd_configs:
      - {names: [websites], type: A, port: 9464}
  - job_name: analyzer
    dns_sd_configs:
      - {names: [analyzer], type: A, port: 9464}
