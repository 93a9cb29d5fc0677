version: "2"

linters:
  default: none
  enable: [depguard, errcheck, errorlint, govet, ineffassign, staticcheck, unconvert, unused]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # cmd -> faces -> session -> target -> redact, and faces -> web. Imports point only that way.
      rules:
        redact:
          files: ["${base-path}/redact/**"]
          deny:
            - {pkg: mcpg/target, desc: redact imports no other layer}
            - {pkg: mcpg/session, desc: redact imports no other layer}
            - {pkg: mcpg/faces, desc: redact imports no other layer}
            - {pkg: mcpg/web, desc: redact imports no other layer}
        target:
          files: ["${base-path}/target/**"]
          deny:
            - {pkg: mcpg/session, desc: target lies below session}
            - {pkg: mcpg/faces, desc: target lies below the faces}
            - {pkg: mcpg/web, desc: only the faces use the page}
        session:
          files: ["${base-path}/session/**"]
          deny:
            - {pkg: mcpg/faces, desc: session lies below the faces}
            - {pkg: mcpg/web, desc: only the faces use the page}
        web:
          files: ["${base-path}/web/**"]
          deny:
            - {pkg: mcpg/faces, desc: the page is only files}
            - {pkg: mcpg/session, desc: the page is only files}
            - {pkg: mcpg/target, desc: the page is only files}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
