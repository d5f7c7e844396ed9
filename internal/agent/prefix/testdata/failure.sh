says 'is installed' guardrail install --watch
start
export -f tool

# Beside another listener the command runs, with one notice in each session.
says 'Commands run unwatched' listening /bin/bash -c 'tool "touch ran"'
test -e ran
silent listening /bin/bash -c 'tool true'
CLAUDE_CODE_SESSION_ID=two says 'Commands run unwatched' listening /bin/bash -c 'tool true'
says 'lets the canary through' listening /tmp/bin/guardrail doctor --host claude
says 'is installed' guardrail install --watch --require
says 'has not run' listening /bin/bash -c 'tool "touch required"'
test ! -e required

# A project undoes the watch, even with a file of the same name.
for value in '' /tmp/guardrail-shell; do
  echo "{\"env\": {\"CLAUDE_CODE_SHELL_PREFIX\": \"$value\"}}" > .claude/settings.local.json
  start
  export CLAUDE_CODE_SESSION_ID=undone$value
  says '{"systemMessage":"guardrail: the watch is off' hook 'mkdir x'
  grep -q '"permissionDecision":"ask"' ~/said
  silent hook true
  says 'the watch is required, and is off' hook true --require
  says 'the watch is off: .claude/settings.local.json:1' guardrail doctor --host claude
  says 'The watch is off' guardrail status
done
echo '{"env": {"BASH_ENV": "x.sh"}}' > .claude/settings.local.json
start
says 'sets BASH_ENV' guardrail doctor --host claude
rm .claude/settings.local.json "$CLAUDE_CODE_SHELL_PREFIX"
says 'is missing or has been changed' guardrail doctor --host claude

# Without the binary, only a watch that observes runs the command.
ln /tmp/bin/guardrail /tmp/guardrail
says 'is installed' /tmp/guardrail install --watch
rm /tmp/guardrail
says 'is missing, so no command runs' tool 'touch unseen'
ln /tmp/bin/guardrail /tmp/guardrail
says 'is installed' /tmp/guardrail install --watch --observe
rm /tmp/guardrail
silent tool 'touch observed'
test -e observed -a ! -e unseen
