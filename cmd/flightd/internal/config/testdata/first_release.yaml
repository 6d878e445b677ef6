# Every key of the first release. It must go on meaning the same.
listen: :31337
console: 127.0.0.1:31338
console_hosts: [console.example]
insecure: true
memory: 8GiB
temp_dir: /spill
drain_time: 10s
key: 0123456789abcdef
session_time: 2h
ticket_time: 5m
log: {level: warn, format: json}
tls: {cert: /tls/cert.pem, key: /tls/key.pem, client_ca: /tls/ca.pem}
jwt: {jwks: /keys.json, issuer: provider, audience: flightd, user_claim: email}
limits: {running: 1, queued: 2, stalled: 3, feeds: 4, query_time: 5m, statement_size: 6KiB, nesting: 7, prepared: 8}
s3:
  endpoint: http://store.example
  virtual_hosted: true
  region: eu-north-1
  profile: lake
  access_key_id: id
  secret_access_key: secret
  session_token: temporary
  anonymous: true
gcs: {endpoint: http://gcs.example, credentials_file: /gcs.json, anonymous: true}
azure: {account: lake, endpoint: http://azure.example, key: a, sas_token: b, connection_string: c, anonymous: true}
store: {attempts: 2, timeout: 3s, cache_dir: /cache, cache_size: 4GiB}
users:
  analyst:
    password_hash: $2a$04$.....................................................
    tables: [trips, Sales.*]
  monitor: {token: monitor-token, admin: true, tables: []}
  etl: {token: etl-token}
  everything: {tables: [trips, "*"]}
  former:
    tables:
  "*": {tables: "*.public_*"}
tables:
  sales.orders:
    path: s3://lake/raw/orders_v2
    timezone: Asia/Tokyo
    listing: eager
    buckets: {fields: [id], count: 64}
    merge_as: event_time
