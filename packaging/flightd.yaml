# Every key is optional. `flightd serve --help` lists them all.
# After a change, run `flightd check-config --config FILE` and `systemctl reload flightd`.

listen: 127.0.0.1:31337   # Any other host needs users, JWTs or client certificates.
# console: 127.0.0.1:31338
# memory: 8GiB

# tls:
#   cert: server.crt
#   key: server.key

# users:
#   reports:
#     password_hash_file: reports.hash   # from `flightd hash-password`
#     tables: [trips, sales.*]

# tables:
#   sales.orders:
#     path: s3://lake/raw/orders_v2
#     timezone: Asia/Tokyo               # the writer's
