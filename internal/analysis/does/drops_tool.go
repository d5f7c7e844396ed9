package does

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/sqltext"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// The terms in the names of MCP tools that wipe.
const (
	wipingVerbs = "delete destroy drop flush purge reset truncate wipe"
	wipedThings = "all bucket collection database db disk keyspace schema table volume"
)

// ToolDropsData is [DropsData] for a call of any tool but the shells. An MCP tool is judged by its
// name, and by its SQL where it takes any.
func ToolDropsData(name string, input map[string]any) Finding {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if !isMCP {
		return nothing
	}
	_, own, _ := strings.Cut(rest, "__")
	terms := termsOf(own)
	endsInThing := len(terms) > 1 && hasAny(terms[len(terms)-1:], wipedThings)
	namesThingFirst := len(terms) > 1 && hasAny(terms[len(terms)-1:], wipingVerbs) && hasAny(terms, wipedThings)
	if (endsInThing && hasAny(terms, wipingVerbs)) || namesThingFirst {
		return wipes("what its name says", "")
	}
	result := nothing
	for _, text := range toolSQL(name, input) {
		result = worse(result, findingOf(sqltext.Wipes(program.AnySQL, text)))
	}
	return result
}
