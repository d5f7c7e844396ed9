name: ci
on:
  push:
    branches: [main]
  pull_request:
  workflow_call: # for a release
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 # for bubblewrap
      - run: bash .ci/run

  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-15
            packages: ./...
          # The other packages' tests need a Unix shell.
          - os: windows-2025
            packages: ./internal/policy/... ./internal/decide/engine
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go test ${{ matrix.packages }}
      - name: Take a new user's first steps
        run: |
          go install ./cmd/...
          export HOME=$RUNNER_TEMP/home USERPROFILE=$RUNNER_TEMP/home
          mkdir -p "$HOME/shop" && cd "$HOME/shop" && git init -q
          echo '{}' >"$HOME/.claude.json"
          guardrail init
          guardrail test
          guardrail install
          guardrail doctor --host claude | grep '^Protected: claude'

  vulnerabilities:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable # as a release is built
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...
