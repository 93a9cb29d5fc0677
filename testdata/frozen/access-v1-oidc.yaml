version: 1
oidc:
  issuer: https://login.example.com
  client_id: mcpg
  roles: {sec-team: approver, engineering: investigator}
  scopes: [email, roles]
  groups_claim: roles
  name_claim: preferred_username
  session_lifetime: 12h
users:
  - name: ci
    role: recorder
    token_sha256: fdb19af2cd8f3f7de8c00cbdd4c4838366cbe4fa2e7ae38ba7f5847e75ad4bb5
    shared_with: [ana@example.com]
removed:
  ben: 2026-09-01T10:00:00.25Z
