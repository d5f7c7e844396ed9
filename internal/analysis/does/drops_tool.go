package does

import (
	"maps"
	"slices"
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
	takesText := hasAny(terms, "search find docs documentation")
	return inputWipes("", input, !takesText)
}

// inputWipes judges the value of an input, and all that it holds.
func inputWipes(key string, value any, runsQueries bool) Finding {
	result := nothing
	switch value := value.(type) {
	case string:
		terms := termsOf(key)
		isQuery := runsQueries && hasAny(terms, "query queries q command script ddl")
		if isQuery || hasAny(terms, "sql statement statements") {
			return findingOf(sqltext.Wipes(program.AnySQL, value))
		}
	case []any:
		for _, item := range value {
			result = worse(result, inputWipes(key, item, runsQueries))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			result = worse(result, inputWipes(name, value[name], runsQueries))
		}
	}
	return result
}
