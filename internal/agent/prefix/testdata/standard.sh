# A built standard carries the watch, and a plugin says that it cannot.
mkdir -p ~/standard/.claude-plugin /etc
echo '{"name": "acme", "description": "Rules", "author": {"name": "A"}}' > ~/standard/.claude-plugin/plugin.json
echo '{"permissions": {"deny": ["Read(*.key)"]}}' > ~/standard/settings.json
says 'a plugin cannot carry the watch' guardrail plugin build --watch ~/standard
says 'not available on macOS or Windows' guardrail managed build --watch --os darwin ~/standard
says 'wrote' guardrail managed build --watch --require --binary /tmp/bin/guardrail -o ~/built ~/standard
cp -r ~/built/managed /etc/claude-code
grep -q '"CLAUDE_CODE_SHELL": "/bin/bash"' /etc/claude-code/managed-settings.d/*
start
says 'by Read(.env)' tool ./read.sh
rm -r /etc/claude-code

says '' guardrail managed keygen --no-password ~/key
says 'wrote' guardrail managed sign --watch --binary /tmp/bin/guardrail --key ~/key.key --serial 1 -o ~/signed ~/standard
says 'serial 1' guardrail managed sync --pubkey ~/key.pub ~/signed
start
says 'by Read(.env)' tool ./read.sh
says "has stopped a script's canary" guardrail doctor --host claude
