# Copy this to .github/workflows/guardrail.yml, in a project or in a standard. Nothing in the policy is run.
name: agent policy

on: pull_request

permissions:
  contents: read

jobs:
  guardrail:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base that is its first parent
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - id: install
        run: go install github.com/guardrail/guardrail/cmd/guardrail@latest # pin a version

      - name: Lint
        run: guardrail lint --format github .
      - name: Test
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: guardrail test
      - name: Show what changes, and fail if the policy widens
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: guardrail diff --fail-on widen --format markdown HEAD^1 HEAD | tee -a "$GITHUB_STEP_SUMMARY"
