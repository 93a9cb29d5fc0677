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
          files: ["${base-path}/web/**", "!$test"]
          deny:
            - {pkg: mcpg/faces, desc: the page is only files}
            - {pkg: mcpg/session, desc: the page is only files}
            - {pkg: mcpg/target, desc: the page is only files}
        # Inside session: review -> service and gate -> analysis -> proxy, and only those left of analysis use the client.
        # The service uses check and rerun, and the other gates use the service.
        client:
          files: ["${base-path}/session/*.go", "${base-path}/session/schema/**", "!$test"]
          deny:
            - {pkg: mcpg/session/proxy, desc: the client lies below proxy}
            - {pkg: mcpg/session/analysis, desc: the client lies below analysis}
            - {pkg: mcpg/session/gate, desc: the client lies below gate}
            - {pkg: mcpg/session/service, desc: the client lies below service}
            - {pkg: mcpg/session/review, desc: the client lies below review}
        proxy:
          files: ["${base-path}/session/proxy/**", "!$test"]
          deny:
            - {pkg: mcpg/session$, desc: the protocol's words are in target/wire}
            - {pkg: mcpg/session/analysis, desc: proxy lies below analysis}
            - {pkg: mcpg/session/gate, desc: proxy lies below gate}
            - {pkg: mcpg/session/service, desc: proxy lies below service}
            - {pkg: mcpg/session/review, desc: proxy lies below review}
        analysis:
          files: ["${base-path}/session/analysis/**", "!$test"]
          deny:
            - {pkg: mcpg/session$, desc: the protocol's words are in target/wire}
            - {pkg: mcpg/session/gate, desc: analysis lies below gate}
            - {pkg: mcpg/session/service, desc: analysis lies below service}
            - {pkg: mcpg/session/review, desc: analysis lies below review}
        gate:
          files: ["${base-path}/session/gate/**", "!$test"]
          deny:
            - {pkg: mcpg/session/review, desc: gate lies below review}
        service:
          files: ["${base-path}/session/service/**", "!$test"]
          deny:
            - {pkg: mcpg/session/review, desc: service lies below review}
        # Inside target: the kinds of target -> log -> wire -> base.
        log:
          files: ["${base-path}/target/log/**", "!$test"]
          list-mode: lax
          allow: [mcpg/target/log, mcpg/target/wire, mcpg/target/base]
          deny:
            - {pkg: mcpg/target, desc: log lies below the rest of target}
        wire:
          files: ["${base-path}/target/wire/**", "!$test"]
          list-mode: lax
          allow: [mcpg/target/base]
          deny:
            - {pkg: mcpg/target, desc: wire lies below the rest of target}
        base:
          files: ["${base-path}/target/base/**", "!$test"]
          list-mode: lax
          allow: [mcpg/target/base]
          deny:
            - {pkg: mcpg/target, desc: base lies below the rest of target}

formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
