says 'is installed' guardrail install --watch
start

# An ask is granted for the approved words alone.
says '"ask"' hook 'mkdir plain; ./make.sh'
says 'run it as its own command' tool 'mkdir plain; ./make.sh'
test -d plain -a ! -e hidden

# The status and the folder come back, and the project's policy holds in another folder.
status=0; tool 'exit 7' || status=$?; test $status = 7
silent tool 'cd /usr'
test "$(cat /tmp/cwd)" = /usr
(cd /tmp; says 'by Read(.env)' tool 'cd ~/project; ./read.sh')

# Hooks and servers pass. One sign of them alone is not enough.
CLAUDE_PROJECT_DIR=$PWD says swordfish "$CLAUDE_CODE_SHELL_PREFIX" 'cat .env'
CLAUDE_PROJECT_DIR=$PWD says 'by Read(.env)' tool ./read.sh
says 'by Read(.env)' "$CLAUDE_CODE_SHELL_PREFIX" 'cat .env'
says 'takes one argument' "$CLAUDE_CODE_SHELL_PREFIX"

# A line that shows sudo is put to the user, and then runs unwatched once.
line='true || sudo true; ./read.sh'
says 'by Read(.env)' tool "$line"
says 'would run unwatched' hook "$line"
says swordfish tool "$line"
says 'by Read(.env)' tool "$line"
silent hook "$line" --require
silent hook "$line" --observe
says 'by Read(.env)' tool "$line"
silent hook 'echo sudo; ssh host sudo ls'

# Without a record, or with a broken one, only what Claude Code itself asks is granted.
sessions=~/.local/state/guardrail/sessions
for damage in 'truncate -s 9' rm; do
  silent hook true
  $damage "$sessions"/*
  (cd /tmp; says 'by Read(.env)' tool 'cd ~/project; ./read.sh')
  says 'run it as its own command' tool 'sh -c "mkdir unasked"'
  silent tool 'mkdir -p asked'
  test -d asked -a ! -e unasked
done

# Old records go, and none holds a secret.
silent hook true
touch -d '8 days ago' "$sessions"/*
CLAUDE_CODE_SESSION_ID=../two ANTHROPIC_API_KEY=swordfish silent hook true
test "$(ls "$sessions" | wc -l)" = 1
test -z "$(grep -r swordfish "$sessions")"
