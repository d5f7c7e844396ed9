name: fuzz
on:
  schedule:
    - cron: "43 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: bash .ci/fuzz 60s
      - name: Keep the inputs that failed
        if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: inputs
          path: "**/testdata/fuzz"
