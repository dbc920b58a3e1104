# Written by 'tacho service install', checksum 506d315010d24d3e.
# Edit it as you like: once it differs, no installation or upgrade replaces it.
listen: '9182'
interval: '10s'
collect:
  - set: 'system'
