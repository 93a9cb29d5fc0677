rules:
  - {name: no-shell, server: ops, tool: "exec_*", action: hide}
  - {name: no-leaks, server: [mail, chat], carries: {server: crm}, action: block}
  - {name: tested, server: ops, tool: deploy, after: {tool: [test, "check_*"]}, action: allow}
  - {name: untested, server: ops, tool: deploy, action: block}
  - {name: careful, tool: "send_*", after: {server: web, tool: "fetch*"}, action: approve}
