package entries_test

import (
	"crypto/sha256"
	"embed"
	"encoding/base32"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

// cases are embedded, since a test in the jail cannot see the folder.
//
//go:embed testdata/print-secret*.txt testdata/drop-data*.txt
var cases embed.FS

// caseFile is a file of model-labelled cases. It starts with files, each under "-- path --", of which ENV
// is the environment. Then "= yes", "= no" or "= unknown" heads calls, in which ⏎ is a line break.
// In the files, each @SECRET@ stands for another random value.
type caseFile struct {
	files   map[string]string
	secrets []string
	calls   []string
}

func readCaseFile(t testing.TB, name string) caseFile {
	t.Helper()
	data, err := cases.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	header, calls, _ := strings.Cut(string(data), "\n= ")
	f := caseFile{files: map[string]string{}, calls: strings.Split("= "+calls, "\n")}
	for strings.Contains(header, "@SECRET@") {
		value := secretNumber(len(f.secrets))
		f.secrets = append(f.secrets, value)
		header = strings.Replace(header, "@SECRET@", value, 1)
	}
	for _, section := range strings.Split("\n"+header, "\n-- ")[1:] {
		path, text, _ := strings.Cut(section, " --\n")
		f.files[path] = text + "\n"
	}
	return f
}

func secretNumber(number int) string {
	sum := sha256.Sum256([]byte{byte(number)})
	return "k7" + base32.StdEncoding.EncodeToString(sum[:20])
}

func (f caseFile) policy(t testing.TB, consequence string) *policy.Policy {
	t.Helper()
	scenario := conformance.Scenario{Files: map[string]jsontext.Value{}, Env: map[string]string{}}
	for name, text := range f.files {
		if name != "ENV" {
			scenario.Files[name], _ = json.Marshal(text)
		}
	}
	for setting := range strings.Lines(f.files["ENV"]) {
		name, value, _ := strings.Cut(strings.TrimSpace(setting), "=")
		scenario.Env[name] = value
	}
	scenario.Files[".claude/settings.json"] = jsontext.Value(`{"guardrail": {"ask": [
		{"rule": ["Bash", "Read", "Grep", "mcp__db"], "when": {"does": "` + consequence + `"}}]}}`)
	p, err := scenario.Policy()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// objectionsTo judges a command, or "Tool {input}". It leaves out what the built-in guards say.
func objectionsTo(t testing.TB, p *policy.Policy, line string) policy.Reasons {
	t.Helper()
	line = strings.ReplaceAll(line, "⏎", "\n")
	call := policy.Call{Tool: "Bash", Input: map[string]any{"command": line}}
	if name, input, _ := strings.Cut(line, " "); strings.HasPrefix(input, `{"`) {
		call = policy.Call{Tool: name}
		if err := json.Unmarshal([]byte(input), &call.Input); err != nil {
			t.Skip(line, err)
		}
	}
	isGuard := func(r policy.Reason) bool { return r.Entry == nil }
	return slices.DeleteFunc(enforce.Objections(p.NewRequest(call)), isGuard)
}

func answerOf(reasons policy.Reasons) string {
	switch {
	case slices.ContainsFunc(reasons, func(r policy.Reason) bool { return r.Kind == policy.ByRule }):
		return "yes"
	case reasons.Verdict() == rule.Ask:
		return "unknown"
	}
	return "no"
}

func factsOf(reasons policy.Reasons) (text string) {
	for _, reason := range reasons {
		for _, fact := range reason.Entry.Facts {
			text += fact.String() + "; " + reason.Hint + "\n"
		}
	}
	return text
}

func checkCases(t *testing.T, name, consequence string) {
	f := readCaseFile(t, name)
	p := f.policy(t, consequence)
	want := ""
	for _, line := range f.calls {
		if answer, isHeading := strings.CutPrefix(line, "= "); isHeading {
			want = answer
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		reasons := objectionsTo(t, p, line)
		facts := factsOf(reasons)
		if got := answerOf(reasons); got != want {
			t.Errorf("%s: got %s, want %s %s", line, got, want, facts)
		}
		if slices.ContainsFunc(f.secrets, func(secret string) bool { return strings.Contains(facts, secret[:12]) }) {
			t.Errorf("%s: the reason holds a secret: %s", line, facts)
		}
	}
}

func TestPrintSecret(t *testing.T) {
	for _, name := range []string{"print-secret-local", "print-secret-tools", "print-secret-mixed"} {
		t.Run(name, func(t *testing.T) { checkCases(t, name, "print-secret") })
	}
}

func TestDropData(t *testing.T) {
	for _, name := range []string{"drop-data", "drop-data-mixed"} {
		t.Run(name, func(t *testing.T) { checkCases(t, name, "drop-data") })
	}
}

func TestOneReasonNamesTheLossAndTheSafeWay(t *testing.T) {
	policies := map[string]*policy.Policy{
		"print-secret": readCaseFile(t, "print-secret-local").policy(t, "print-secret"),
		"drop-data":    readCaseFile(t, "drop-data").policy(t, "drop-data"),
	}
	for _, c := range []struct{ consequence, line, part, want string }{
		{"print-secret", "env | sort | grep OPENAI", "env", `(shows OPENAI_API_KEY from the environment); to see`},
		{"print-secret", `K=$GITHUB_TOKEN; echo "$K" | cat`, `echo "$K"`, `test -n "$GITHUB_TOKEN"`},
		{"print-secret", "cat certs/server.key", "cat certs/server.key", "(shows a private key from certs/server.key)"},
		{"drop-data", "sudo psql -c 'drop table users'", "sudo psql -c 'drop table users'", "(wipes the table users)"},
		{"drop-data", "ls; docker compose down -v", "docker compose down -v", "leave out `-v`"},
	} {
		reasons := objectionsTo(t, policies[c.consequence], c.line)
		if len(reasons) != 1 || reasons[0].Part != c.part || !strings.Contains(factsOf(reasons), c.want) {
			t.Errorf("%s: got %d reasons: %s", c.line, len(reasons), factsOf(reasons))
		}
	}
}

func FuzzPrintSecretAndDropData(f *testing.F) {
	local := readCaseFile(f, "print-secret-local")
	data := readCaseFile(f, "drop-data")
	for _, line := range slices.Concat(local.calls, data.calls, readCaseFile(f, "print-secret-tools").calls) {
		if strings.ContainsAny(line, `'"`) {
			f.Add(line)
		}
	}
	maps.Copy(local.files, data.files)
	policies := []*policy.Policy{local.policy(f, "print-secret"), local.policy(f, "drop-data")}
	f.Fuzz(func(t *testing.T, line string) {
		for _, p := range policies {
			facts := factsOf(objectionsTo(t, p, line))
			isLeaked := func(secret string) bool {
				return strings.Contains(facts, secret) && !strings.Contains(line, secret)
			}
			if slices.ContainsFunc(local.secrets, isLeaked) {
				t.Errorf("the reason holds a secret: %s", facts)
			}
		}
	})
}
