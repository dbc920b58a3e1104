# Every SQL Server instance on a Windows machine, to Graphite, with a log beside this file.
interval: 15s

collect:
  - set: sqlserver
  # Free space changes slowly.
  - path: '\LogicalDisk(*)\% Free Space'
    interval: 5m

exclude:
  - '\*:Databases(model)\*'
  - '\*:Databases(mssqlsystemresource)\*'

send:
  - url: graphite://127.0.0.1:2003
    prefix: databases

log:
  file: tacho.log
  level: warning
