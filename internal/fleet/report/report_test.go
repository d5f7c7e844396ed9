package report

import (
	"html"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unique"

	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	_ "github.com/guardrail/guardrail/internal/dev/seeded"
	"github.com/guardrail/guardrail/internal/policy"
)

func write(t *testing.T, summary *Summary) string {
	files := &machine.Memory{}
	const rules = `{"permissions": {"deny": [
		"Bash(<b> *)", "Bash(curl -H 'Authorization: Bearer hunter2hunter2' *)", "Read(.env)"
	]}}`
	files.AddFile("/p/.claude/settings.json", []byte(rules), 0o644)
	files.AddFile("/p/.claude/settings.local.json", []byte(`{`), 0o644)
	m := &machine.Machine{FS: files, OS: "linux", Dir: "/p", ManagedDir: "/managed"}
	p := policy.Load(m, "/p", settings.Flags{})
	var page strings.Builder
	if err := (Review{Policy: p, Summary: summary}).Write(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestPage(t *testing.T) {
	summary := NewSummary()
	for i := range maxStopped + 1 {
		summary.Add(&audit.Record{
			Time:    time.Unix(int64(i), 0),
			Verdict: audit.Deny,
			Tool:    "Bash",
			Input:   []byte(`{"command":"</script>\u001b[2J"}`),
			Reasons: []audit.Reason{{Verdict: audit.Deny, Rule: "Read(.env)", List: audit.Deny, Scope: "managed"}},
		})
	}
	page := write(t, summary)
	for text, want := range map[string]int{
		"2,001 tool calls":                        1,
		"cut to the latest 2,000 of 2,001":        1,
		`&lt;/script&gt;\x1b[2J`:                  maxStopped,
		"</script>":                               1,
		"2</span> of 3 deny and ask rules":        1,
		"settings.local.json</code> is discarded": 1,
		"Bash(<b>":                                0,
		"hunter2":                                 0,
		"%!":                                      0,
		"ZgotmplZ":                                0, // html/template writes this in place of a value that it refuses.
	} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%q appears %d times, want %d", text, got, want)
		}
	}
}

// A browser drops a style sheet or a script whose hash the Content-Security-Policy does not name.
func TestTheSecurityPolicyNamesTheStyleAndTheScript(t *testing.T) {
	written := write(t, NewSummary())
	between := func(start, end string) string {
		_, rest, _ := strings.Cut(written, start)
		inside, _, _ := strings.Cut(rest, end)
		return inside
	}
	got := html.UnescapeString(between(`"Content-Security-Policy" content="`, `"`))
	want := "default-src 'none'; base-uri 'none'; form-action 'none'; " +
		"style-src '" + digest(between("<style>", "</style>")) + "'; " +
		"script-src '" + digest(between("<script>", "</script>")) + "'"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The template escapes markup in any string, but only these types mask secrets.
func TestThePageHasNoUnmaskedString(t *testing.T) {
	masked := []reflect.Type{reflect.TypeFor[text](), reflect.TypeFor[multiline]()}
	var visit func(name string, typ reflect.Type)
	visit = func(name string, typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(name, typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if field.IsExported() {
					visit(name+"."+field.Name, field.Type)
				}
			}
		case reflect.String, reflect.Interface, reflect.Map, reflect.Array:
			isEmbeddedFile := name == "page.Style" || name == "page.Script"
			if !isEmbeddedFile && !slices.Contains(masked, typ) {
				t.Errorf("%s has the type %s; use text", name, typ)
			}
		}
	}
	visit("page", reflect.TypeFor[page]())
}

func TestLongerSpansLoseNoCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		summary := NewSummary()
		times := rapid.SliceOfN(rapid.Int64Range(0, 1e7), 1, 300).Draw(t, "times")
		for _, at := range times {
			summary.Add(&audit.Record{Time: time.Unix(at, 0), Verdict: audit.Pass})
		}
		want := map[cellKey]int{}
		for _, at := range times {
			want[cellKey{start: time.Unix(at, 0).UTC().Truncate(spans[summary.span])}]++
		}
		for key, calls := range want {
			c := summary.cells[key]
			used := c.setups[unique.Make(setupFields{})]
			if c.Totals.All() != calls || used.calls != calls || len(summary.cells) != len(want) {
				t.Fatalf("got %v, want %v", summary.cells, want)
			}
		}
	})
}

func TestWhoIsBehindOnTheStandard(t *testing.T) {
	n := newest{managed: "m2", serials: map[string]int{"base": 7, "ci": 3}}
	for has, want := range map[audit.Setup]text{
		{Release: "v1", Group: "base", Serial: 6}: "behind serial 7",
		{Release: "v1", Group: "ci", Serial: 3}:   "",
		{Release: "v1", Managed: "m2"}:            "",
		{Release: "v1", Managed: "m1"}:            "another managed policy",
		{Release: "v1"}:                           "no managed policy",
		{Policy: "of an older release"}:           "",
	} {
		if got := n.shortfall(setupFields{Setup: has}); got != want {
			t.Errorf("%+v: got %q, want %q", has, got, want)
		}
	}
}
