# A project with a policy, and functions that do what Claude Code does.
set -eE
trap '((BASH_SUBSHELL)) || { echo "lines ${BASH_LINENO[*]} $LINENO: $BASH_COMMAND"; cat ~/said; }' ERR
mkdir -p ~/.claude ~/project/.claude
cd ~/project
touch ~/said
cat > .claude/settings.json <<'END'
{
  "permissions": {
    "deny": ["Read(.env)"],
    "ask": ["Bash(mkdir *)", "Edit(VERSION)"]
  }
}
END
echo KEY=swordfish > .env
# No reading of these scripts shows what they do.
printf '#!/bin/sh\n$(expr substr "cat .env" 1 8)\n' > read.sh
printf '#!/bin/sh\n$(expr substr mkdir 1 5) hidden\n' > make.sh
chmod +x ./*.sh
export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=one SHELL=/bin/bash

# says TEXT COMMAND... runs a command, whatever its status, and expects some text in its output.
says() { "${@:2}" > ~/said 2>&1 || true; grep -qF -- "$1" ~/said; }
# lacks TEXT expects the last output not to have some text.
lacks() { if grep -qF -- "$1" ~/said; then false; fi; }
# silent COMMAND... expects a success without output.
silent() { "$@" > ~/said 2>&1; test ! -s ~/said; }

# start takes the prefix from the settings, the highest last.
start() {
  local file value
  export CLAUDE_CODE_SHELL_PREFIX=
  for file in ~/.claude/settings.json .claude/settings{,.local}.json /etc/claude-code/managed-settings.d/*; do
    if grep -qs SHELL_PREFIX "$file"; then CLAUDE_CODE_SHELL_PREFIX=$(prefix-in "$(< "$file")"); fi
  done
}
# hook LINE FLAGS... asks the hook about a line.
hook() {
  printf '{"session_id": "%s", "cwd": "%s", "tool_name": "Bash", "tool_input": {"command": "%s"}}' \
    "$CLAUDE_CODE_SESSION_ID" "$PWD" "$1" | CLAUDE_PROJECT_DIR=~/project guardrail hook --watch "${@:2}"
}
# tool LINE runs a line that has passed the permission step.
tool() { "$CLAUDE_CODE_SHELL_PREFIX" "true && eval '$1' < /dev/null && pwd -P >| /tmp/cwd"; }
# files lists all but the log, with the content of each file.
files() {
  find ~ /etc -path '*/.local' -prune -o -name said -o -type f -exec cksum {} + -o -path ~/'*' -print | sort
  find ~ -path '*/guardrail/sessions'
}
