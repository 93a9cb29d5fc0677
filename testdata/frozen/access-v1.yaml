# Who may use mcpg inspector serve. Change it with mcpg inspector user.
version: 1
users:
  - name: ana
    role: admin
    token_sha256: fdb19af2cd8f3f7de8c00cbdd4c4838366cbe4fa2e7ae38ba7f5847e75ad4bb5
  # Until the audit ends.
  - name: zoë
    role: viewer
    token_sha256: 7b38f6690737fd9d83fa1f0297a1d1d81737743f98af2371cb415cf64bb09ffe
