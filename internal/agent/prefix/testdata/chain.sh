# The user's own prefix gets every command, and comes back.
printf '#!/bin/sh\necho "theirs $#"\nwhile test $# -gt 1; do shift; done\nexec bash -c "$1"\n' > /tmp/theirs
chmod +x /tmp/theirs
printf '{\r\n\t"env": {"A": "1", "CLAUDE_CODE_SHELL_PREFIX": "/tmp/theirs --flag"}\r\n}' > ~/.claude/settings.json
mkdir -p /etc
before=$(files)
for scopes in user local managed 'user local managed'; do
  for scope in $scopes $scopes; do
    says '/tmp/theirs --flag still gets every command' guardrail install --watch --scope $scope
  done
  start
  says 'by Read(.env)' tool ./read.sh
  test "$(grep -c 'theirs 2' ~/said)" = 1
  CLAUDE_PROJECT_DIR=$PWD says 'theirs 2' "$CLAUDE_CODE_SHELL_PREFIX" true
  says "has stopped a script's canary" guardrail doctor --host claude
  unset CLAUDE_CODE_SHELL_PREFIX
  for scope in $scopes; do says 'is removed' guardrail uninstall --scope $scope; done
  test "$(files)" = "$before"
done

# So does one that the user exports, which no file gets back.
rm ~/.claude/settings.json
CLAUDE_CODE_SHELL_PREFIX=/tmp/theirs says 'still gets' guardrail install --watch
start
says 'still gets' guardrail install --watch --strict
says 'theirs 1' tool true
says '' hook 'echo 2 > VERSION'
says 'theirs 1' tool 'echo 2 > VERSION'
test -s VERSION
says 'is removed' guardrail uninstall
test ! -e ~/.claude/settings.json
