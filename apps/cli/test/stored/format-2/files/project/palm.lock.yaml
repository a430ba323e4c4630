# Written by palm. Commit it with palm.yaml, and do not edit it.
lockfileVersion: 1
sources:
  acme/kit:
    url: https://github.com/acme/kit
    ref: main
    commit: df7b57c898c392f03a3e0869969236257c0abf9e
entries:
  - kind: agent
    name: scout
    source: acme/kit
    path: agents/scout.md
    targets: [claude, codex, cursor]
    inputs: sha256:20483fbeab4633236e9cded12ad322529131c8c2a17c0aac2f0ecaf0747a1ab9
    renderer: 2
    digest: sha256:860958e6ff3389f24d73f4b51a84b4886b8616041de99f8df792782bf76dd7f7
    files:
      .claude/agents/scout.md: sha256:b6e80b94162bfb4be60a9a7342b4c1b0b08b209bee06b00824d657bd4b84bf97
      .codex/agents/scout.toml: sha256:e86895925fc00eacaf1dd6c7e255dff6f8c08a71ec035332a05094383558f81d
      .cursor/agents/scout.md: sha256:585fdcc77da9b1bb2b1a562365ada95c47f29c346124f91446e5d4b0e291424c
    fragments:
      - file: .codex/hooks.json
        at: /hooks/PreToolUse
        id: 9fcc39c4a7748645
        hash: sha256:9e091d11ba8002e3d44ebe999ce1935f13bc41cd27e076d228f3f14c31700db5
  - kind: hook
    name: gate
    source: acme/kit
    path: hooks/hooks.json
    targets: [claude, codex, cursor]
    inputs: sha256:2c5b05c8cc83f97d5d88b669d2f695b9d1d7a1f6866986071b2c9c4a447c357d
    renderer: 2
    digest: sha256:a2059c880af4b83a32f4b00f4270d4d474fa3d81256e8d4869339d3df444f81a
    scripts: .palm/assets/acme__kit/gate
    exec:
      version: 1
      commands:
        - id: PreToolUse//Bash
          command: sh "${CLAUDE_PLUGIN_ROOT}/hooks/gate.sh"
          variant: claude
          event: PreToolUse
          matcher: Bash
      closure:
        root: "."
        files:
          hooks/gate.sh: sha256:16e57141f7e4fbd91c1fa3cac39eb98336c76a3972d493743b65b9a0ff59c1c7
          hooks/hooks.json: sha256:02ca0799decd9506bacf1f0494225fe2e00cd3baa0c222803fc1a8e4e75031a3
      hash: sha256:c62fb3fcebbe65b663c23ee7207543ccfb0616968b01638802cd2a5a15042181
    trust: [sha256:c62fb3fcebbe65b663c23ee7207543ccfb0616968b01638802cd2a5a15042181]
    files:
      .palm/assets/.gitattributes: sha256:ee295f83c6108fa1d8029646c70e9868cd5f41d4bc1d9ea6901f2408604b43bd
      .palm/bridge/.gitattributes: sha256:d250b477d35b613c4bcda22bd60b5534f45694389e0ef9c8e4c8bf4fbbb0364b
      .palm/bridge/claude-hook.cjs: sha256:150796cdf53ec81a5c0c1cfc47e2162377acb210077d044a0284b3405a3d6c31
      .palm/bridge/claude-hook.sh: sha256:7407dcc1b0f084d4011d25b6ee53ea6b2f83eab037b685cf7cb34a4bc822fb00
    fragments:
      - file: .claude/settings.json
        at: /hooks/PreToolUse
        id: 60c00a7182f09604
        hash: sha256:c791f5138509ecfc839ddfd07d2e493b64f8e617ced69d5cd478467637d0d2c5
      - file: .codex/hooks.json
        at: /hooks/PreToolUse
        id: bbd0b3dfbed46ae3
        hash: sha256:a43cdd242520a857a55f9b63312ae31036ad0fc1b7cba9647a0fbebb92eed9d9
      - file: .cursor/hooks.json
        at: /hooks/preToolUse
        id: e62d10555fbc8aba
        hash: sha256:e24bafab1e168d96afaf6871be4d41fc1b0c1d1c80a3fe650109201652e4316a
  - kind: instruction
    name: sql
    source: acme/kit
    path: rules/sql.md
    targets: [claude, codex, cursor]
    at: db
    activation: glob
    inputs: sha256:3056b74089a5de362689e008b06d6c581d330dc2cd303b73dc0ac4a50e274851
    renderer: 2
    digest: sha256:1929ab2c5da52cedb6a440cc056daaf31b8e4f9d4a23b0f4a4e7cd52083c668e
    files:
      db/.claude/rules/sql.md: sha256:4d459d2f7c47f1faf630be6e9cf9371cb02b563054f28dd9eae422d15ece1745
      db/.cursor/rules/sql.mdc: sha256:d97d6bfab51592bd9369a7cc706f7be27b58927f2586927204c986cb56ed1481
    fragments:
      - file: db/AGENTS.md
        id: instruction:sql
        hash: sha256:1190e71aa32249eabb3eef5b6123ad61adba7bedefc124ff6afde153410c16a2
  - kind: mcp
    name: docs
    source: palm.yaml
    path: palm.yaml
    targets: [claude, codex, cursor]
    inputs: sha256:0e761bf4c6cb981b0959edb44a1bd1df13cf25ba4c20dabd718456456916279e
    renderer: 2
    digest: sha256:0b253164f7ad8526bf5710ff11f0322f4b75b3eb4539c974d1acf37f4a6fdd0f
    variables: [DOCS_TOKEN]
    fragments:
      - file: .codex/config.toml
        at: /mcp_servers
        id: docs
        hash: sha256:26ecdf35ab2d23f307c86281c9b0a548bcbd94dcb86e7d6241bfdf9d9f5bfe96
      - file: .cursor/mcp.json
        at: /mcpServers
        id: docs
        hash: sha256:9a65de392ace0a660875c67f480011cb2b19b930f80b8912a2b2a9b59e5221e1
      - file: .mcp.json
        at: /mcpServers
        id: docs
        hash: sha256:cc00a9a1efccc10d0ab99472eae289538567ac34c739186dd68c8cfd3a72ae64
  - kind: mcp
    name: helper
    source: acme/kit
    path: .mcp.json
    targets: [claude, codex, cursor]
    inputs: sha256:e25f2d63201619e0c03d8f36d952ca3c809ae5dd38da49ed6d3c953a7994289f
    renderer: 2
    digest: sha256:f237f823f5fd64344992c13f1f0279f4ee7d39a7de90ee1ecd3a86255efd3f0b
    exec:
      version: 1
      commands:
        - id: stdio
          command: npx
          args: [helper@1.0.0]
          type: stdio
          env:
            MODE: sha256:008f0747f4e27c8462baa991a538025bcc2dd143e78422f1afbdfcd9e757a20f
      hash: sha256:472deed788ce402ffdb8e2553d604dab69718afddab4c75dcbc183580557db2a
    trust: [sha256:472deed788ce402ffdb8e2553d604dab69718afddab4c75dcbc183580557db2a]
    fragments:
      - file: .codex/config.toml
        at: /mcp_servers
        id: helper
        hash: sha256:e5450f90015dac1cfdc7c1d2b64d7f24c2e6f9629b1443517671597f154b2acb
      - file: .cursor/mcp.json
        at: /mcpServers
        id: helper
        hash: sha256:6c1d359c9ef552069232a2646cac1153cdb3005ba1849cc1cf2ad8945687901f
      - file: .mcp.json
        at: /mcpServers
        id: helper
        hash: sha256:6c1d359c9ef552069232a2646cac1153cdb3005ba1849cc1cf2ad8945687901f
  - kind: skill
    name: sort
    source: acme/kit
    from: triage
    path: skills/triage
    targets: [claude, codex, cursor]
    enabled: false
    inputs: sha256:a531a9cfc77cea4a74e9cffb742de8b2ca68e5d87ef9c7463bf230be058afd6f
    renderer: 2
  - kind: skill
    name: tdd
    source: acme/kit
    path: skills/tdd
    targets: [claude, codex, cursor]
    inputs: sha256:a2ed26dacf0b9f1e0aaea88b846ed8cbccb0df3e53c7ee91ac537cf8efa93c72
    renderer: 2
    digest: sha256:1ba1ab31574d3a8e8574895555e33c85fadcc6f3afdda520a4e947fafd7e69f5
    folders:
      - at: [.agents/skills/tdd, .claude/skills/tdd]
        files:
          SKILL.md: sha256:bd5525bf7a2826af4afcad676126ea050b33b2bd5e5d00eaef87450e82713f1f
shared:
  .claude/settings.json:
    created: true
  .codex/hooks.json:
    created: true
  .cursor/hooks.json:
    created: true
  .mcp.json:
    created: true
