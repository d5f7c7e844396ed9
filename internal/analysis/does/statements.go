package does

import (
	"maps"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/sqltext"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Statements returns the SQL that a line gives to databases' clients.
func Statements(m *machine.Machine, effects *effect.Effects) (statements []sqltext.Statement) {
	for i := range effects.Runs {
		c := command{Run: &effects.Runs[i], machine: m, effects: effects, index: i}
		client := c.SQLClient()
		if client == nil {
			continue
		}
		for _, text := range c.sqlTexts(client) {
			statements = append(statements, sqltext.Statements(client.Dialect, effect.Fill(text, "_"))...)
		}
	}
	return statements
}

// ToolStatements is [Statements] for a call of an MCP tool.
func ToolStatements(name string, input map[string]any) (statements []sqltext.Statement) {
	for _, text := range toolSQL(name, input) {
		statements = append(statements, sqltext.Statements(program.AnySQL, text)...)
	}
	return statements
}

// toolSQL returns the inputs that an MCP tool may run as SQL.
func toolSQL(name string, input map[string]any) []string {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if !isMCP {
		return nil
	}
	_, own, _ := strings.Cut(rest, "__")
	takesText := hasAny(termsOf(own), "search find docs documentation")
	return sqlIn("", input, !takesText)
}

// sqlIn looks in the value of an input, and in all that it holds.
func sqlIn(key string, value any, runsQueries bool) (texts []string) {
	switch value := value.(type) {
	case string:
		terms := termsOf(key)
		isQuery := runsQueries && hasAny(terms, "query queries q command script ddl")
		if isQuery || hasAny(terms, "sql statement statements") {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			texts = append(texts, sqlIn(key, item, runsQueries)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, sqlIn(name, value[name], runsQueries)...)
		}
	}
	return texts
}
