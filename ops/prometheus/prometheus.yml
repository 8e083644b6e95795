global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files: [alerts.yml]

# To be told of alerts, name your Alertmanager:
# alerting:
#   alertmanagers:
#     - static_configs: [{targets: ["alertmanager.example.org:9093"]}]

# One daemon reports for the workers of every host.
scrape_configs:
  - job_name: folioline
    static_configs: [{targets: ["line:9464"]}]
