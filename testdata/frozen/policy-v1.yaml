default: block
approval_timeout: 90s
rules:
  - {name: no-drops, tool: "database.*", arguments: {sql: '(?i)\bdrop\s+table'}, action: block, reason: Use a migration}
  - {name: large, arguments: {order.total: '^\d{5,}'}, action: flag}
  - {name: own-files, tool: [read, stat], arguments: {paths.*: ^/srv/}, action: allow}
  - {name: confirm, destructive: true, action: approve}
  - {name: hurry, rate: {calls: 20, per: 10s}, action: flag}
