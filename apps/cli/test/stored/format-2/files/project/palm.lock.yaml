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
    digest: sha256:d6529a718363476de6463f6e544452f0c4cdcb4699645c9a264b7719ec6a588f
    files:
      .claude/agents/scout.md: sha256:b6e80b94162bfb4be60a9a7342b4c1b0b08b209bee06b00824d657bd4b84bf97
      .codex/agents/scout.toml: sha256:e86895925fc00eacaf1dd6c7e255dff6f8c08a71ec035332a05094383558f81d
      .cursor/agents/scout.md: sha256:585fdcc77da9b1bb2b1a562365ada95c47f29c346124f91446e5d4b0e291424c
  - kind: hook
    name: gate
    source: acme/kit
    path: hooks/hooks.json
    targets: [claude, codex, cursor]
    inputs: sha256:2c5b05c8cc83f97d5d88b669d2f695b9d1d7a1f6866986071b2c9c4a447c357d
    renderer: 2
    digest: sha256:9dcf2d1cb13bb89aab838b95043c92b3895cae4c92072223daaad792823fe360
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
    fragments:
      - file: .claude/settings.json
        at: /hooks/PreToolUse
        id: 4d4e6fec7e43b6ac
        hash: sha256:4231630483f2dfeb4cadc6736e35d792e3e683463f16d974fa1569a26c688b3d
      - file: .codex/hooks.json
        at: /hooks/PreToolUse
        id: d7fb1f31057dfb31
        hash: sha256:24b7874b6125d6f025e105a8e770015c24ec1ffa9b10b421e4f8b99351c37b9d
      - file: .cursor/hooks.json
        at: /hooks/preToolUse
        id: 8a8a92fc4998580b
        hash: sha256:14932eac428615bd9e28dbee34cf36d24914e629f5b3c8a4204ee0f3ce3946b7
  - kind: instruction
    name: sql
    source: acme/kit
    path: rules/sql.md
    targets: [claude, codex, cursor]
    at: db
    activation: glob
    inputs: sha256:3056b74089a5de362689e008b06d6c581d330dc2cd303b73dc0ac4a50e274851
    renderer: 2
    digest: sha256:c6036351df85e5c99d0af65169d29d2fee666ac8c55e98096c6e6bc7d601e33c
    files:
      db/.claude/rules/sql.md: sha256:4d459d2f7c47f1faf630be6e9cf9371cb02b563054f28dd9eae422d15ece1745
      db/.cursor/rules/sql.mdc: sha256:99a4806f99976a0a35659d30fdb56854ba3e474cecda41c8a39a0b52187b7e91
    fragments:
      - file: db/AGENTS.md
        id: instruction:sql
        hash: sha256:8b5cf51078085ed57ac89ec34946a9cc02e7f35d341508d6e36b883680bea3e2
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
