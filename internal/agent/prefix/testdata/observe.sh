# An observing watch stops nothing, and suggest finds the waiver in its log.
says 'Observe is on' guardrail install --watch --observe
start
silent hook ./read.sh --observe
says swordfish tool ./read.sh
lacks guardrail:
waiver='{"rule": "Read(.env)", "for": "Bash(./read.sh)"}'
says "$waiver" guardrail suggest
says '"for":"Bash(./read.sh)"' sh -c 'guardrail suggest --json | tr -d " "'

sed -i "1a \"guardrail\": {\"waive\": [$waiver]}," .claude/settings.json
says 'Of 1 call' guardrail suggest
lacks waivers
says 'is installed' guardrail install --watch
says swordfish tool ./read.sh
