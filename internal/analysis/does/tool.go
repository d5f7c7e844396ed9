package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/sqltext"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
)

// ToolReadOnly is [ReadOnly] for a call of any tool but the shells. An MCP tool is judged by its
// name, and by its SQL where it takes any.
func ToolReadOnly(name string, input map[string]any) Answer {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	if isMCP {
		server, own, _ := strings.Cut(rest, "__")
		return yesIf(mcpOnlyReads(termsOf(server), termsOf(own), input))
	}
	entry := tool.Lookup(name)
	subject, _ := input[entry.MainInput].(string)
	switch entry.Kind {
	case tool.ReadsFiles:
		return yesIf(!credential.IsStore(subject))
	case tool.FetchesURL:
		return isWebPage(subject)
	}
	return yesIf(entry.OnlyReads)
}

// The terms in the names of MCP tools.
const (
	readingVerbs = `get list read search find fetch describe show view count lookup inspect explain browse preview
		retrieve select status diff log logs info stat tree whoami ping`
	// sqlTerms make up the name of a tool that runs whatever SQL it is given.
	sqlTerms = "query queries sql execute exec run statement raw batch readonly read only select"
	// subjects may come before the verb, as in slack_list_channels. Any other term there may be a verb itself.
	subjects = `api aws azure bigquery browser clickhouse confluence database db directory docker drive duckdb file
		files git github gitlab gmail helm issue issues jira k8s kubectl linear maps mssql mysql namespaces notion
		oracle pg pods postgres postgresql pr pull repo request resources sentry slack snowflake sqlite table tables
		web`
	// changingTerms count wherever they are. A term that is as often a noun, such as commit or run, is not here.
	changingTerms = `and or then add append apply approve assign cancel clear create del delete destroy disable drop
		edit enable exec execute insert install invoke kill mark modify move pop purge put remove rename replace reset
		restart revoke rotate save send set sync terminate truncate uninstall update upload upsert wipe write`
	credentialTerms = "secret secrets token tokens password passwords credential credentials key keys env connection"
	// queriedByText are the things whose query is a search, and not SQL.
	queriedByText = "docs documentation logs metrics prometheus loki"
)

func mcpOnlyReads(server, terms []string, input map[string]any) bool {
	for len(terms) > 1 && isSubject(server, terms[0]) {
		terms = terms[1:]
	}
	if len(terms) == 0 || hasAny(terms, credentialTerms) {
		return false
	}
	isQuery := hasAny(terms, "query queries sql") && !hasAny(terms, queriedByText)
	isOther := func(term string) bool { return !program.Lists(sqlTerms, term) && !program.Lists(subjects, term) }
	runsSQL := !slices.ContainsFunc(terms, isOther)
	call := mcpCall{namesSQL: isQuery, takesSQL: isQuery || runsSQL, searches: hasAny(terms, "search find list")}
	if !call.inputOnlyReads("", input) {
		return false
	}
	if runsSQL && call.hasSQL {
		return true
	}
	isSearch := terms[0] == "query" && hasAny(terms, queriedByText)
	return (isSearch || program.Lists(readingVerbs, terms[0])) && !hasAny(terms, changingTerms)
}

// isSubject reports whether a term says what a tool is about, as the name of its server does.
func isSubject(server []string, term string) bool {
	isVerb := program.Lists(changingTerms, term) || program.Lists(readingVerbs, term) || program.Lists(sqlTerms, term)
	isInServerName := slices.Contains(server, term) && !isVerb && !program.Lists(credentialTerms, term)
	return isInServerName || program.Lists(subjects, term)
}

func hasAny(terms []string, list string) bool {
	return slices.ContainsFunc(terms, func(term string) bool { return program.Lists(list, term) })
}

// termsOf cuts a name such as listPullRequests or list_pull-requests into words in lower case.
func termsOf(name string) []string {
	var spaced strings.Builder
	for i := range len(name) {
		c := name[i]
		startsWord := i > 0 && isUpper(c) && !isUpper(name[i-1])
		endsCapitals := i > 0 && i+1 < len(name) && isUpper(c) && isLower(name[i+1])
		if startsWord || endsCapitals {
			spaced.WriteByte('_')
		}
		spaced.WriteByte(c)
	}
	isSeparator := func(c rune) bool { return strings.ContainsRune("_-./ ", c) }
	return strings.FieldsFunc(strings.ToLower(spaced.String()), isSeparator)
}

// mcpCall is the input of an MCP tool while it is judged.
type mcpCall struct {
	namesSQL bool // its name has "query" or "sql"
	takesSQL bool // that, or its name says no more than that it runs something
	searches bool // its name says that its query is text to look for
	hasSQL   bool
}

// inputOnlyReads judges the value of an input, and all that it holds.
func (m *mcpCall) inputOnlyReads(key string, value any) bool {
	switch value := value.(type) {
	case string:
		return m.textOnlyReads(termsOf(key), value)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !m.inputOnlyReads(key, item) })
	case map[string]any:
		for name, member := range value {
			if !m.inputOnlyReads(name, member) {
				return false
			}
		}
	}
	return true
}

func (m *mcpCall) textOnlyReads(key []string, text string) bool {
	if len(key) == 0 || hasAny(key[len(key)-1:], "id ids name type dialect") {
		return !hasAny(key, "kind resource") || !hasAny(termsOf(text), "secret secrets")
	}
	isQuery := hasAny(key, "query queries q command text script")
	switch {
	case hasAny(key, "sql statement statements"), isQuery && m.takesSQL:
		// A tool such as run takes a command for a shell, which may look like SQL.
		m.hasSQL = m.hasSQL || m.namesSQL || !hasAny(key, "command text script")
		return sqltext.ReadOnly(program.AnySQL, text)
	case isQuery && !m.searches:
		statements := sqltext.Statements(program.AnySQL, text)
		isMutation := strings.Contains(text, "{") && !hasOnlyQueries(text)
		return !isMutation && !slices.ContainsFunc(statements, sqltext.Statement.Changes)
	case hasAny(key, "method action operation"):
		// One tool may serve for several operations.
		terms := termsOf(text)
		return hasAny(terms, readingVerbs) && !hasAny(terms, changingTerms)
	case hasAny(key, "path paths file files filename"):
		return !credential.IsStore(text)
	case hasAny(key, "kind resource"):
		return !hasAny(termsOf(text), "secret secrets")
	case hasAny(key, "url") && strings.Contains(text, ":/"):
		return isWebPage(text) == Yes
	}
	return true
}
