# Written by palm. Commit it with palm.yaml, and do not edit it.
lockfileVersion: 1
sources:
  acme/kit:
    url: https://github.com/acme/kit
    ref: main
    commit: df7b57c898c392f03a3e0869969236257c0abf9e
entries:
  - kind: skill
    name: tdd
    source: acme/kit
    path: skills/tdd
    targets: [claude]
    inputs: sha256:c51dc67156067b6173a45a8e565c3e53c5c62634dc5d1a6120a12d5ec4a9b879
    renderer: 2
    digest: sha256:7e69b2c7f5cce8d5f5a08f88c13770ba3997811edde69b764f2984f4e487fbc2
    folders:
      - at: [<claude>/skills/tdd]
        files:
          SKILL.md: sha256:bd5525bf7a2826af4afcad676126ea050b33b2bd5e5d00eaef87450e82713f1f
