# The agent on each machine of a fleet, Windows or Linux: tacho run tacho.yaml
interval: 15s

collect:
  - set: system
  - '\Process(*)\% Processor Time'
  - '\Process(*)\Working Set'
  - '\Tacho*\*'
exclude:
  - '\Network Interface(lo)\*'

# To be scraped. Whoever can reach the port can read the metrics.
listen: 0.0.0.0:9182

# Or to push, from where a scraper cannot reach. The dashboard shows either.
#send:
#  - url: remote-write+http://metrics.example:8428/api/v1/write
