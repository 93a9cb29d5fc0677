# Mine é
extensions:
  developer: {type: builtin}
  dashed:
    args:
    - "inspector"
    - "record"
    - "--library"
    - "/srv/sessions"
    - "--server"
    - "dashed"
    - "--"
    - "ru\"n"
    - -y   # why
    - 'it''s'
    cmd: "/usr/local/bin/mcpg"
    description: |
      Long
  empty:
    cmd: "/usr/local/bin/mcpg"
    args: ["inspector", "record", "--library", "/srv/sessions", "--server", "empty", "--was", "args=[]", "--", run]
  bare:
    args: ["inspector", "record", "--library", "/srv/sessions", "--server", "bare", "--was", "args=", "--", run]
    cmd: "/usr/local/bin/mcpg"
  flow: {név: é, cmd: "/usr/local/bin/mcpg", args: ["inspector", "record", "--library", "/srv/sessions", "--server", "flow", "--", run, x, y]}
  flow-none: {cmd: "/usr/local/bin/mcpg", args: ["inspector", "record", "--library", "/srv/sessions", "--server", "flow-none", "--", 'run']}
  far:
    type: stdio
    cmd: "/usr/local/bin/mcpg" # far
    args:
      - "inspector"
      - "record"
      - "--library"
      - "/srv/sessions"
      - "--server"
      - "far"
      - "--was"
      - "cmd=uri"
      - "--was"
      - "type=streamable_http"
      - "--"
      - https://example.com/mcp?a=b,c
    envs: {}
    headers: {}
  none:
    cmd: "/usr/local/bin/mcpg" # last
    args:
      - "inspector"
      - "record"
      - "--library"
      - "/srv/sessions"
      - "--server"
      - "none"
      - "--"
      - run
