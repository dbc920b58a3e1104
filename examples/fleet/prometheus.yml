# Either server scrapes by this file, and takes remote write as well:
#
#   prometheus --config.file=prometheus.yml --web.enable-remote-write-receiver
#   victoria-metrics -promscrape.config=prometheus.yml -retentionPeriod=90d
#
# In Grafana, add it as a Prometheus data source (port 9090, or 8428), and import dashboard.json.
global:
  # The agents' interval. To scrape more often only fetches the same round again.
  scrape_interval: 15s

scrape_configs:
  - job_name: tacho
    static_configs:
      - targets: [web01.example:9182, sql01.example:9182]
