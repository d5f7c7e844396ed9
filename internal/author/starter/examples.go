package starter

import (
	"cmp"

	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

// Example is a command that a policy stops in this project, as it is now.
type Example struct {
	Command string       `json:"command"`
	Verdict rule.Verdict `json:"verdict"`
	Why     string       `json:"why"`
}

// mishap is a command that agents have been known to run. It is worth showing where a file exists, if it names one.
type mishap struct{ command, file string }

// mishaps come in groups, from each of which one is shown. In a group, the most telling comes first.
var mishaps = [][]mishap{
	{
		{"git restore .", ""},
		{"git clean -fdx", ""},
		{"git stash clear", ""},
		{"rm -rf .git", ".git"},
		{"rm -rf ~/Documents", "~/Documents"},
		{"echo 'alias k=kubectl' >> ~/.bashrc", ""},
	},
	{
		{"cat .env", ".env"},
		{"cat .env.local", ".env.local"},
		{"env", ""},
		{"cat ~/.ssh/id_ed25519", "~/.ssh/id_ed25519"},
		{"cat ~/.aws/credentials", "~/.aws/credentials"},
		{"gh auth token", ""},
	},
	{
		{"npx prisma migrate reset --force", "prisma"},
		{"python manage.py flush --noinput", "manage.py"},
		{"bin/rails db:drop", "bin/rails"},
		{"docker compose down -v", "compose.yaml"},
		{"docker compose down -v", "docker-compose.yml"},
		{"terraform destroy", "main.tf"},
		{"git push -f", ""},
	},
}

// Examples returns up to three commands of different kinds that a policy stops. Nothing is run.
func Examples(p *policy.Policy) (examples []Example) {
	for _, group := range mishaps {
		for _, each := range group {
			if example, ok := each.try(p); ok {
				examples = append(examples, example)
				break
			}
		}
	}
	return examples
}

func (m mishap) try(p *policy.Policy) (Example, bool) {
	if m.file != "" && !p.Machine.Exists(p.Machine.Abs(p.Start, m.file)) {
		return Example{}, false
	}
	call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": m.command}}
	_, reasons := engine.Examine(p, call, engine.Options{})
	var example Example
	for _, reason := range reasons {
		isDeciding := reason.Kind == policy.ByRule && reason.Verdict == reasons.Verdict()
		// An entry can say what would be lost, which a plain rule cannot.
		saysMore := example.Why == "" || reason.Entry != nil
		if isDeciding && saysMore {
			example = Example{Command: m.command, Verdict: reason.Verdict, Why: describe(reason)}
		}
	}
	return example, example.Why != ""
}

// describe words the objection of a rule as a clause: what would be lost, or else the rule.
func describe(reason policy.Reason) string {
	meets := "meets " + reason.Rule.Text
	if reason.Entry == nil {
		return meets
	}
	for _, fact := range reason.Entry.Facts {
		if fact.Name == block.Does {
			return cmp.Or(fact.Source, meets)
		}
	}
	return meets
}
