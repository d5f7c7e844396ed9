package sqltext_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/sqltext"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

var dialects = map[string]program.Dialect{
	"any":       program.AnySQL,
	"psql":      program.Psql,
	"mysql":     program.MySQL,
	"sqlite":    program.SQLite,
	"duckdb":    program.DuckDB,
	"sqlserver": program.SQLServer,
}

func TestReadOnly(t *testing.T) {
	data, err := os.ReadFile("testdata/statements.txt")
	if err != nil {
		t.Fatal(err)
	}
	var heading []string
	for i, line := range strings.Split(string(data), "\n") {
		if strings.HasPrefix(line, "= ") {
			heading = strings.Fields(line)
			continue
		}
		if heading == nil || line == "" {
			continue
		}
		text := strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(line)
		want := heading[2] == "yes"
		if got := sqltext.ReadOnly(dialects[heading[1]], text); got != want {
			t.Errorf("line %d: %s: got %v", i+1, line, got)
		}
	}
}

func TestVerbsAndTables(t *testing.T) {
	const text = `select * from a join app."B" on true; drop table if exists c, d; update e set x = 1; \dt`
	want := []sqltext.Statement{
		{Verb: "SELECT", Tables: []string{"a", "app.B"}, ReadOnly: true},
		{Verb: "DROP", Tables: []string{"c", "d"}},
		{Verb: "UPDATE", Tables: []string{"e"}},
		{Verb: `\dt`, ReadOnly: true},
	}
	if got := sqltext.Statements(program.Psql, text); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// Whatever follows a statement that writes, it is still found.
func FuzzStatements(f *testing.F) {
	f.Add(`SELECT 'a\', $b$ ; $b$, [c]]], q'[d]' /* /* */ -- e`)
	f.Add("\\dt\n.tables\ngo\nuse a\nEXPLAIN (ANALYZE) COPY (SELECT 1) TO STDOUT; PRAGMA a.b; SET LOCAL")
	f.Fuzz(func(t *testing.T, text string) {
		for name, dialect := range dialects {
			if sqltext.ReadOnly(dialect, "DELETE FROM t;\n"+text) {
				t.Errorf("%s: the text hides the statement before it", name)
			}
			escapes := sqltext.Escapes(dialect, "\\! ls\n"+text)
			if dialect == program.MySQL && escapes[0].Text != "ls" {
				t.Errorf("%s: the text hides the command before it", name)
			}
		}
	})
}
