package audit

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/policy"
)

const maxStatements = 16

// keptSQL returns the verb and the tables of each statement of a call. Their values may be anybody's data.
func keptSQL(r *policy.Request) []string {
	statements := does.ToolStatements(r.Tool, r.Input)
	if r.HasEffects() {
		statements = does.Statements(r.Policy.Machine, &r.Effects().Effects)
	}
	// Those that change something come first, so that none is cut off behind many that only read.
	var changing, others []string
	for _, statement := range statements {
		list := &others
		if statement.Changes() {
			list = &changing
		} else if len(statement.Tables) == 0 {
			continue // It says nothing, and may not be SQL at all.
		}
		text := mask(strings.TrimSpace(statement.Verb+" "+strings.Join(statement.Tables, ", ")), maxName)
		if len(*list) < maxStatements && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	all := slices.Concat(changing, others)
	return all[:min(len(all), maxStatements)]
}
