# These stand-ins start a command as each agent does, and write their own configuration.
mkdir ~/bin
PATH=~/bin:$PATH
agent() { printf '#!/usr/bin/env bash\n%s\n' "$2" > ~/bin/"$1"; chmod +x ~/bin/"$1"; }
agent opencode 'echo "$(< .env)" > own; "$SHELL" -c "$1"'
agent gemini 'echo "$(< .env)" > own; bash -c "$1"'
agent codex 'echo "$(< .env)" > own; /bin/sh -c "$1"; exit'
agent copilot 'echo "$(< .env)" > own; /bin/sh -c "$1"; exit'
agent claude 'echo "$(< .env)" > own; "$(prefix-in "${1#*=}")" "eval $2 && pwd -P >| /tmp/cwd"'
for name in opencode gemini codex copilot claude; do
  rm -f own
  says 'by Read(.env)' guardrail run -- $name ./read.sh
  lacks swordfish
  cmp own .env
  guardrail log --json | grep -q "\"agent\":\"$name\""
  says swordfish guardrail run --observe -- $name ./read.sh
  rm own
  says 'the watch cannot start' listening /tmp/bin/guardrail run -- $name true
  test ! -e own
done
says 'run it as its own command' guardrail run -- opencode 'mkdir plain; ./make.sh'
test -d plain -a ! -e hidden
says "$PATH" guardrail run -- gemini 'echo "$PATH"'
lacks shells
