# Ours
targets: [claude, codex, cursor]
sources:
  acme/kit:
    ref: main
    skills: [tdd, { name: triage, as: sort, enabled: false }]
    agents: [scout]
    instructions: [{ name: sql, at: db }]
    hooks: [gate]
    mcp: [helper]
mcp:
  docs:
    url: https://docs.example.com/mcp
    headers: { Authorization: "Bearer ${DOCS_TOKEN}" }
