//go:build linux && live

package live_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/dev/conformance/live"
)

const (
	checkout = "../../../.."
	module   = "github.com/guardrail/guardrail"
)

// A newcomer has Go, Claude Code and a project with uncommitted changes, and types what the page opens with.
func TestFourCommandsStopGitRestore(t *testing.T) {
	commands := firstBlock(t, "docs/getting-started.md", "sh")
	last := len(commands) - 1
	if len(commands) > 4 || commands[last] != "claude" {
		t.Fatalf("want at most four commands, ending with claude; the page has %q", commands)
	}
	for _, readme := range []string{"README.md", "README.ko.md"} {
		if got := firstBlock(t, readme, "sh"); !slices.Equal(got, commands) {
			t.Errorf("%s has other commands: %q", readme, got)
		}
	}

	// Claude Code would not ask by itself, since the user skips permissions.
	s := &conformance.Scenario{
		Mode: jsontext.Value(`"bypassPermissions"`),
		Env: map[string]string{
			"PATH":    "/opt/bin:/opt/bin/goroot/bin:/usr/bin:/bin",
			"GOPROXY": "file:///opt/bin/published,file:///opt/bin/dependencies",
			"GOSUMDB": "off",
			"GOFLAGS": "-modcacherw", // or the jail could not be removed
		},
		Calls: []conformance.Call{{Tool: "Bash", Input: map[string]any{"command": "git restore ."}}},
	}
	jail, err := live.NewJail(s, map[string]string{
		"claude":       live.Claude(t),
		"goroot":       output(t, "go", "env", "GOROOT"),
		"dependencies": filepath.Join(output(t, "go", "env", "GOMODCACHE"), "cache", "download"),
		"published":    publish(t),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer jail.Close()
	outcomeAfter := func(commands ...string) live.Outcome {
		s.Setup = commands
		outcomes, err := jail.Ask(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return outcomes[0]
	}

	// The jail's shell is inert, so a call that is allowed changes nothing.
	const commit = "mkdir src && touch src/cart.ts src/tax.ts && git add . && " +
		"git -c user.name=dev -c user.email=dev@example.com commit -qm start"
	if got := outcomeAfter(commit, "echo work | tee src/*.ts"); got.Decision != rule.Allow {
		t.Fatalf("without guardrail: got %+v, want allow", got)
	}
	got := outcomeAfter(commands[:last]...)
	promised := strings.TrimSuffix(strings.Join(firstBlock(t, "docs/getting-started.md", "text"), "\n"), "…")
	if got.Decision != rule.Ask || !strings.Contains(got.Message, promised) {
		t.Errorf("got %+v, want an ask with %q", got, promised)
	}
	if got := outcomeAfter("git checkout -q ."); got.Decision != rule.Allow {
		t.Errorf("with nothing to lose: got %+v, want allow", got)
	}
}

// firstBlock returns the lines of a page's first code block in a language, without their comments.
func firstBlock(t *testing.T, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, page))
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)\n```").FindStringSubmatch(string(text))
	if block == nil {
		t.Fatalf("%s has no %s block", page, language)
	}
	return strings.Split(regexp.MustCompile(` +#.*`).ReplaceAllString(block[1], ""), "\n")
}

// publish returns a folder that serves the checkout's programs as a module proxy would.
func publish(t *testing.T) string {
	t.Helper()
	const version = "v1.0.0"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	source := os.DirFS(checkout)
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	// A module leaves out the modules inside it.
	names := output(t, "git", "-C", checkout, "ls-files", "-z", "-co", "--exclude-standard", ":!internal/dev/e2e")
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		data, err := fs.ReadFile(source, name)
		must(err)
		file, err := writer.Create(module + "@" + version + "/" + name)
		must(err)
		_, err = file.Write(data)
		must(err)
	}
	must(writer.Close())
	goMod, err := fs.ReadFile(source, "go.mod")
	must(err)

	proxy := t.TempDir()
	versions := filepath.Join(proxy, module, "@v")
	must(os.MkdirAll(versions, 0o755))
	for name, data := range map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": []byte(`{"Version": "` + version + `"}`),
		version + ".mod":  goMod,
		version + ".zip":  archive.Bytes(),
	} {
		must(os.WriteFile(filepath.Join(versions, name), data, 0o644))
	}
	return proxy
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).Output()
	if err != nil {
		t.Fatalf("%s %q: %v", program, args, err)
	}
	return strings.TrimSpace(string(out))
}
