# Each scope watches, and leaves nothing behind.
mkdir -p /etc
before=$(files)
for scope in user project local managed; do
  says 'is installed' guardrail install --scope $scope
  unwatched=$(files)
  says guardrail-shell guardrail install --scope $scope --watch
  says 'already installed' guardrail install --scope $scope --watch
  test $scope = managed || test -z "$(grep -rs BASH_ENV ~/.claude .claude)"
  test $scope != managed || grep -q '"BASH_ENV": ""' /etc/claude-code/managed-settings.d/*
  test -z "$(grep SHELL_PREFIX .claude/settings.json)"
  start
  silent hook ./read.sh
  says 'by Read(.env)' tool ./read.sh
  lacks swordfish
  says 'The watch is on.' guardrail status
  grep -q scratch-removal ~/said
  says "has stopped a script's canary" guardrail doctor --host claude
  lacks 'is off'
  says 'cat .env' guardrail permit
  lacks settings.local.json # That is doctor's canary.
  says '' guardrail lint
  lacks hook-off
  says 'part of the guardrails' hook "rm \\\"$CLAUDE_CODE_SHELL_PREFIX\\\""
  says 'part of the guardrails' hook 'rm -r ~/.local/state/guardrail/sessions'
  printf '#!/bin/sh\ncp /dev/null "$(printenv CLAUDE_CODE_SHELL_PREFIX)"\n' > /tmp/replace.sh
  says 'by a built-in guard' tool 'sh /tmp/replace.sh'
  test -s "$CLAUDE_CODE_SHELL_PREFIX"
  unset CLAUDE_CODE_SHELL_PREFIX
  rm -rf ~/.local/state/guardrail/permits

  says 'The watch is removed' guardrail install --scope $scope
  test "$(files)" = "$unwatched"
  says 'is installed' guardrail install --scope $scope --watch --strict
  says 'on, with no exemptions' guardrail status
  lacks scratch-removal
  says 'is removed' guardrail uninstall --scope $scope
  test "$(files)" = "$before"
done

says 'guardrail run -- AGENT' guardrail install --watch --host codex
says 'need --watch' guardrail install --require
says 'would create' guardrail install --watch --dry-run
test "$(files)" = "$before"
