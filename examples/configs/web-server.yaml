# The machine every ten seconds and its web server every second, to a local StatsD.
# See what it selects with `tacho check`, and what it sends with `tacho run --dry-run`.
interval: 10s

collect:
  - set: system
  - file: web-server.counters
    interval: 1s

exclude:
  - '\Network Interface(lo)\*'
  - '\Network Interface(veth*)\*'

send:
  - url: statsd://127.0.0.1:8125
    prefix: servers
