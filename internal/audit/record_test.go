package audit

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/agent/protocol"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	_ "github.com/guardrail/guardrail/internal/dev/seeded"
	"github.com/guardrail/guardrail/internal/policy"
)

const rules = `{"permissions": {
	"deny": ["Read(.env)", "Bash(rm -rf *)"], "ask": ["Bash(git push *)"], "allow": ["Bash(ls *)"]
}}`

func newMachine(settings string) *machine.Machine {
	files := &machine.Memory{}
	for _, name := range []string{"/p/.env", "/p/src/a.go", "/p/src/b.go", "/p/keys/id.pem"} {
		files.AddFile(name, nil, 0o644)
	}
	for i := range 100 {
		files.AddFile("/p/many/"+strconv.Itoa(i), nil, 0o644)
	}
	files.AddFile("/bin/zsh", nil, 0o755)
	files.AddLink("/p/link", "keys/id.pem")
	files.AddFile("/p/.claude/settings.json", []byte(settings), 0o644)
	m := &machine.Machine{FS: files, OS: "linux", Dir: "/p", ManagedDir: "/managed"}
	return m.WithEnv([]string{"HOME=/home", "CANARY=CONTENT"})
}

type input = map[string]any

// logged returns the record of a call as it is read back, and its line.
func logged(t testing.TB, tool string, in input) (Record, string) {
	t.Helper()
	payload, err := json.Marshal(input{"tool_name": tool, "tool_input": in, "cwd": "/p", "session_id": "s"})
	if err != nil {
		t.Skip(err)
	}
	_, outcomes := protocol.Answer(newMachine(rules), bytes.NewReader(payload), hookconfig.HookOptions{Approve: true})
	written := NewRecord(Outcome(outcomes[0]))
	written.Time = time.Unix(1, 0)
	line := written.Append(nil)
	var record Record
	err = json.Unmarshal(line, &record)
	if err != nil || len(line) > maxLine || bytes.Count(line, []byte("\n")) != 1 {
		t.Fatalf("%v: %.2000s", err, line)
	}
	return record, string(line)
}

func TestAnObjectionBelowTheHomeFolderIsFoundByItsPath(t *testing.T) {
	m := newMachine(`{"permissions": {"deny": ["Read(~/**/*.pem)"]}}`)
	m.FS.(*machine.Memory).AddFile("/home/keys/id.pem", nil, 0o600)
	const payload = `{"tool_name": "Bash", "tool_input": {"command": "rg x ~"}, "cwd": "/p"}`
	_, outcomes := protocol.Answer(m, strings.NewReader(payload), hookconfig.HookOptions{})
	record := NewRecord(Outcome(outcomes[0]))
	if filter := (Filter{Paths: []PathQuery{NewPathQuery(m, "~/keys/id.pem")}}); !filter.takes(&record) {
		t.Errorf("not found in %s", record.Append(nil))
	}
}

func TestCommandsLoseContentAndKeepTheirShape(t *testing.T) {
	long := strings.Repeat("CONTENT ", 30)
	for _, c := range []struct{ command, want string }{
		{"git status && echo done", "git status && echo done"},
		{"echo a 2>err >/dev/null; echo b >&2 | wc", "echo a 2>err >/dev/null; echo b >&2 | wc"},
		{"print -r -- CONTENT >| f", "print [omitted] >| f"},
		{"for f (a b) echo CONTENT >>! $f:r", "for f (a b) echo [omitted] >>! $f:r"},
		{"repeat 2 { cat =(ls) <<<CONTENT }", "repeat 2 { cat =(ls) <<<[omitted] }"},
		{"repeat 2 mysql -pCONTENT *(.)", "repeat 2 mysql -p[redacted] *(.)"},
		{"for h (a b) mysql -pCONTENT", "for h (a b) mysql -p[redacted]"},
		{"() { noglob =curl -u me:CONTENT $1 } a", "() { noglob =curl -u me:[redacted] $1 } a"},
		{"make \\\n  all\nls", "make \\\n  all\nls"},
		{"cat > f <<EOF && ls\nCONTENT $HOME\nCONTENT\nEOF\npwd", "cat > f <<EOF && ls\n[omitted]\nEOF\npwd"},
		{"cat <<-'A' <<B\n\tCONTENT\n\tA\nCONTENT\nB", "cat <<-'A' <<B\n[omitted]\n\tA\n[omitted]\nB"},
		{"cat <<EOF\n$(echo CONTENT)\nEOF\n", "cat <<EOF\n[omitted]\nEOF\n"},
		{"cat <<EOF\nEOF", "cat <<EOF\nEOF"},
		{"git commit -m \"$(cat <<'EOF'\nCONTENT\nEOF\n)\"", "git commit -m \"$(cat <<'EOF'\n[omitted]\nEOF\n)\""},
		{"cat > f <<EOF\nCONTENT", "cat > f <<EOF\n[omitted]"},
		{"cat > f <<EOF\nCONTENT\nCONTENT\n", "cat > f <<EOF\n[omitted]"},
		{"A=1 export B=\"$(cat <<EOF\nCONTENT\nEOF\n)\"", "A=1 export B=\"$(cat <<EOF\n[omitted]\nEOF\n)\""},
		{"git log (\nCONTENT", "git log ( [omitted]"},
		{"echo a; exec > f; echo CONTENT", "echo a; exec > f; echo [omitted]"},
		{"sh <<EOF\ngit push -o 'CONTENT x'\nEOF", "sh <<EOF\n[omitted]\nEOF"},
		{"tee f <<< 'CONTENT'", "tee f <<< [omitted]"},
		{"echo -n CONTENT CONTENT >> f; echo done", "echo [omitted] >> f; echo done"},
		{"echo CONTENT > f CONTENT", "echo [omitted] > f [omitted]"},
		{"command /bin/echo CONTENT > f", "command /bin/echo [omitted] > f"},
		{"printf %s CONTENT | base64 -d | sudo tee f", "printf [omitted] | base64 -d | sudo tee f"},
		{"echo CONTENT >& f", "echo [omitted] >& f"},
		{"echo CONTENT 1>&$f", "echo [omitted] 1>&$f"},
		{"echo a >&-; echo b >&3-", "echo a >&-; echo b >&3-"},
		{"echo CONTENT | sort > f", "echo [omitted] | sort > f"},
		{"{ echo CONTENT; date; } &> f", "{ echo [omitted]; date; } &> f"},
		{"sh -c 'echo CONTENT > f'", "sh -c 'echo [omitted] > f'"},
		{`ssh host "echo 'CONTENT' > f"`, `ssh host "echo [omitted] > f"`},
		{"python3 -c 'CONTENT\nCONTENT' x", "python3 -c '[omitted]' x"},
		{
			"x=$'" + long + "'; curl -d \"" + long + "$y\" example.com",
			`x=$'[omitted]'; curl -d "[omitted]" example.com`,
		},
		{"ls #" + long, "ls #[omitted]"},
		{
			"API_TOKEN=CONTENT curl https://me:CONTENT@example.com",
			"API_TOKEN=[redacted] curl https://me:[redacted]@example.com",
		},
	} {
		record, line := logged(t, "Bash", input{"command": c.command})
		if record.Subject() != c.want || strings.Contains(line, "CONTENT") {
			t.Errorf("%q is logged as %q, want %q\n%s", c.command, record.Subject(), c.want, line)
		}
	}
}

func TestInputsLoseContent(t *testing.T) {
	for _, c := range []struct {
		tool string
		in   input
		want string
	}{
		{"Write", input{"file_path": "a", "content": "CONTENT"}, `{"file_path":"a"}`},
		{"Edit", input{"file_path": "a", "old_string": "CONTENT", "new_string": "CONTENT"}, `{"file_path":"a"}`},
		{"NotebookEdit", input{"notebook_path": "a", "new_source": "CONTENT"}, `{"notebook_path":"a"}`},
		{"Read", input{"file_path": "a", "limit": 5}, `{"file_path":"a","limit":5}`},
		{
			"Agent", input{"subagent_type": "Plan", "prompt": "CONTENT"},
			`{"prompt":"[omitted]","subagent_type":"Plan"}`,
		},
		{
			"WebFetch", input{"url": "https://example.com/?token=CONTENT"},
			`{"url":"https://example.com/?token=[redacted]"}`,
		},
		{"PowerShell", input{"command": "Set-Content f @'\nCONTENT\n'@"}, `{"command":"Set-Content [omitted]"}`},
		{"PowerShell", input{"command": "'CONTENT' > f"}, `{"command":"[omitted]"}`},
		{
			"mcp__fs__put",
			input{"path": "a", "contents": "CONTENT", "newText": "CONTENT", "old_str": "CONTENT", "force": true},
			`{"contents":"[omitted]","force":true,"newText":"[omitted]","old_str":"[omitted]","path":"a"}`,
		},
		{
			"mcp__db__run",
			input{
				"a":        strings.Repeat("CONTENT", 15),
				"b":        "CONTENT\nx",
				"c":        input{"d": "CONTENT"},
				"password": 123456,
				"api_key":  "CONTENT",
			},
			`{"a":"[omitted]","api_key":"[redacted]","b":"[omitted]","c":"[omitted]","password":"[omitted]"}`,
		},
	} {
		record, line := logged(t, c.tool, c.in)
		if string(record.Input) != c.want || strings.Contains(line, "CONTENT") {
			t.Errorf("%s: got %s, want %s", c.tool, line, c.want)
		}
	}
}

func TestPathsThatACommandTouches(t *testing.T) {
	for command, want := range map[string]string{
		"cd src && cat a.go > ../out 2>/dev/null": "/p/src/a.go > /p/out",
		"cat src/*.go":              "/p/src/a.go /p/src/b.go > ",
		"cat many/* .env":           "/p/many/* /p/.env > ",
		"cat link":                  "/p/link /p/keys/id.pem > ",
		"tar czf x.tgz keys":        "/p/keys/** > /p/x.tgz",
		"mystery src/a.go word":     "/p/src/a.go > ",
		`cat "$DIR/.npmrc"`:         "/…/.npmrc > ",
		"echo .env; git status -sb": " > ",
	} {
		record, _ := logged(t, "Bash", input{"command": command})
		if got := strings.Join(record.Reads, " ") + " > " + strings.Join(record.Writes, " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for command, want := range map[string]Verdict{
		"make":                         Pass,
		"git push":                     Ask,
		"git push; cat .env":           Deny,
		"for d in a b; do ls $d; done": Allow,
	} {
		if record, line := logged(t, "Bash", input{"command": command}); record.Verdict != want {
			t.Errorf("want %s: %s", want, line)
		}
	}
	record, _ := logged(t, "Bash", input{"command": "git push; cat .env"})
	want := Reason{
		Verdict: Deny,
		Kind:    policy.ByRule,
		Text:    "reads .env",
		Path:    "/p/.env",
		Rule:    "Read(.env)",
		List:    Deny,
		Scope:   "project",
		File:    "/p/.claude/settings.json",
		Line:    2,
	}
	if len(record.Reasons) != 2 || record.Reasons[0] != want {
		t.Errorf("got %+v", record.Reasons)
	}
	if record, line := logged(t, "Bash", input{"command": 1}); record.Verdict != Error || record.Session != "s" {
		t.Error(line)
	}
}

func fingerprintOf(p *policy.Policy) string {
	whole, _ := Fingerprints(p)
	return whole
}

func TestOrderChangesAFingerprintOnlyWhereItChangesTheMeaning(t *testing.T) {
	of := func(text string) string { return fingerprintOf(policy.Load(newMachine(text), "/p", settings.Flags{})) }
	first := of(`{"permissions": {"deny": ["Read(a1)", "Read(b2)", "Read(!a1)"], "allow": ["Bash(a)", "Bash(b)"]},
		"guardrail": {"ask": [{"rule": ["Bash(c)", "Bash(d)"], "when": {"branch": ["a", "b"]}}, "Bash(e)"]}}`)
	const sorted = `{"permissions": {"allow": ["Bash(b)", "Bash(a)"], "deny": ["Read(b2)", "Read(a1)", "Read(!a1)"]},
		"guardrail": {"ask": ["Bash(e)", {"rule": ["Bash(d)", "Bash(c)"], "when": {"branch": ["b", "a"]}}]}}`
	if of(sorted) != first {
		t.Error("sorting changes the fingerprint")
	}
	for from, to := range map[string]string{
		`"Read(a1)", "Read(!a1)"`: `"Read(!a1)", "Read(a1)"`,
		`"Read(b2)", "Read(a1)"`:  `"Read(b1)", "Read(a2)"`,
	} {
		if of(strings.Replace(sorted, from, to, 1)) == first {
			t.Errorf("%s leaves the fingerprint as it is", to)
		}
	}
}

func TestFingerprint(t *testing.T) {
	of := func(text string) string { return fingerprintOf(policy.Load(newMachine(text), "/p", settings.Flags{})) }
	if of(rules) != of(strings.ReplaceAll(rules, ", ", ",\n")) {
		t.Error("the layout changes the fingerprint")
	}
	for _, change := range []struct{ from, to string }{
		{".env", ".npmrc"},
		{"ls *", "ls"},
		{`"], "ask": ["`, `", "`},
		{`"deny"`, `"defaultMode": "plan", "deny"`},
	} {
		if of(rules) == of(strings.Replace(rules, change.from, change.to, 1)) {
			t.Errorf("%q leaves the fingerprint as it is", change)
		}
	}
}

// An export finds its place by hashes.
func TestHashesAreThoseOfFormat1(t *testing.T) {
	if got := hashOf("collector.example.com:4318/v1/logs"); got != "f0d5bb1cdcf0f9b3" {
		t.Errorf("the collector has the hash %s", got)
	}
	log := At(t.TempDir())
	if err := log.Append([]byte(sample(t))); err != nil {
		t.Fatal(err)
	}
	end, err := new(Reader).Log(log, Cursor{}, func(*Entry) error { return nil })
	if err != nil || end.File != "681274126111f320" {
		t.Errorf("the sample has the hash %s: %v", end.File, err)
	}
}

func TestTheSampleOpensWhole(t *testing.T) {
	want, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var got []byte
	err = new(Reader).Path("testdata/v1.jsonl", func(entry *Entry) error {
		got = entry.Append(got)
		return nil
	})
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v: got\n%s", err, got)
	}
}

func TestAnyTextIsReadBackAndIsInertInTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		want := Record{
			Version: Version,
			Time:    time.Unix(5, 6).UTC(),
			Verdict: Deny,
			Tool:    text,
			Reads:   []string{text, "b"},
			Reasons: []Reason{{Rule: text}, {Line: 2}},
		}
		line := want.Append(nil)
		var got Record
		if err := json.Unmarshal(line, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v: %s", err, line)
		}
		if slices.ContainsFunc([]rune(string(line[:len(line)-1])), func(c rune) bool { return !strconv.IsGraphic(c) }) {
			t.Fatalf("%q", line)
		}
	})
}

func TestALineIsBounded(t *testing.T) {
	var command strings.Builder
	for i := range 200 {
		name := strings.Repeat(strings.Repeat("\U000E0001", 40)+"/", 20) + strconv.Itoa(i)
		if command.Len() < 400<<10 {
			command.WriteString("cp " + name + " " + name + "x;")
		}
	}
	logged(t, "Bash", input{"command": command.String()})
}

func FuzzCommand(f *testing.F) {
	f.Add("cat <<E | sh -c \"echo `x` > $'f'\" # c\n$(a <<<b)\nE\n")
	f.Fuzz(func(t *testing.T, command string) { logged(t, "Bash", input{"command": command}) })
}

func TestAStoppedStatementKeepsItsVerbsAndTables(t *testing.T) {
	m := newMachine(`{"permissions": {"deny": ["Bash(psql *)", "mcp__db"]}}`)
	const sql = "select * from users;\ndelete from orders\nwhere email = 'ann@example.com';\ndrop table carts"
	for tool, in := range map[string]input{
		"Bash":           {"command": "psql shop <<EOF\n" + sql + "\nEOF"},
		"Monitor":        {"command": `psql -c "` + sql + `"`},
		"mcp__db__query": {"query": sql},
		"mcp__db__batch": {"statements": []string{sql}},
	} {
		payload, _ := json.Marshal(input{"tool_name": tool, "tool_input": in, "cwd": "/p"})
		_, outcomes := protocol.Answer(m, bytes.NewReader(payload), hookconfig.HookOptions{})
		record := NewRecord(Outcome(outcomes[0]))
		line := string(record.Append(nil))
		const want = `"sql":["DELETE orders","DROP carts","SELECT users"]`
		if !strings.Contains(line, want) || strings.Contains(line, "ann") {
			t.Errorf("%s: got %s", tool, line)
		}
	}
}
