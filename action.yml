name: palm check
description: Checks that a project's skills, agents, instructions, hooks and MCP servers are as palm locked them.
inputs:
  working-directory:
    description: The folder that holds palm.yaml.
    default: .
  strict:
    description: Whether warnings fail too.
    default: "true"
  sources:
    description: Whether to fetch the locked commits and compare with them.
    default: "true"
  check:
    description: With false, the action only puts palm on the PATH.
    default: "true"
runs:
  using: composite
  # Both steps work in the action's own checkout, where the project's .npmrc, package.json and node_modules count for
  # nothing. They do without actions/setup-node, which starts yarn in the project, and so a script that its .yarnrc names.
  steps:
    - name: Build palm
      shell: bash
      env:
        # With "production", the build's tools may be left out.
        NODE_ENV: development
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [[ ! -f apps/cli/dist/palm.js ]]; then
          npm run --silent setup
          (cd apps/cli && npm run --silent build -- --silent)
        fi
        bin=$(mktemp -d "$RUNNER_TEMP/palm-bin.XXXXXX")
        printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$(node -p process.execPath)" "$PWD/apps/cli/dist/palm.js" >"$bin/palm"
        chmod +x "$bin/palm"
        echo "$bin" >>"$GITHUB_PATH"
    - name: Run palm check
      shell: bash
      env:
        INPUT_FOLDER: ${{ inputs.working-directory }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SOURCES: ${{ inputs.sources }}
        INPUT_CHECK: ${{ inputs.check }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        node scripts/action-check.mjs
