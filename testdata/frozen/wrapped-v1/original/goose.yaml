# Mine é
extensions:
  developer: {type: builtin}
  dashed:
    args:
    - -y   # why
    - 'it''s'
    cmd: "ru\"n"
    description: |
      Long
  empty:
    cmd: run
    args: []
  bare:
    args:
    cmd: run
  flow: {név: é, cmd: run, args: [x, y]}
  flow-none: {cmd: 'run'}
  far:
    type: streamable_http
    uri: https://example.com/mcp?a=b,c # far
    envs: {}
    headers: {}
  none:
    cmd: run # last
