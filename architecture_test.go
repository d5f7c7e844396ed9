package guardrail_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/guardrail/guardrail"

// layers are the folders of internal/, lowest first, with the public package among them.
// A package imports only from its own layer and those before it.
var layers = []string{
	"base", "catalog", "config", "analysis", "policy", "decide",
	"guardrail", "audit", "agent", "author", "fleet", "cli", "dev",
}

// layerOf names the layer of a folder of the module.
func layerOf(dir string) string {
	if rest, ok := strings.CutPrefix(dir, "internal/"); ok {
		name, _, _ := strings.Cut(rest, "/")
		return name
	}
	return "guardrail"
}

// eachGoFile parses the module's Go files, apart from test data.
func eachGoFile(t *testing.T, visit func(name string, positions *token.FileSet, file *ast.File)) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.Contains(name, "testdata/") {
			return err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		if err == nil {
			visit(name, positions, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsPointDown(t *testing.T) {
	eachGoFile(t, func(name string, _ *token.FileSet, file *ast.File) {
		dir := path.Dir(name)
		isLibrary := dir == "." || strings.HasPrefix(dir, "internal/")
		if !isLibrary || strings.HasSuffix(name, "_test.go") {
			return
		}
		rank := slices.Index(layers, layerOf(dir))
		if rank < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if ours && slices.Index(layers, layerOf(strings.TrimPrefix(imported, "/"))) > rank {
				t.Errorf("%s imports %s, which is in a higher layer", name, spec.Path.Value)
			}
		}
	})
}

// The hook runs before every tool call. Each package that it links is code to audit, and time to start.
func TestTheHookLinksOnlyWhatItNeeds(t *testing.T) {
	forbidden := []string{
		"net/http",
		"html/template",
		"text/template",
		"github.com/spf13/cobra",
		"github.com/spf13/pflag",
		"aead.dev/minisign",
		"github.com/pelletier/go-toml/v2",
		module + "/internal/agent/install",
		module + "/internal/agent/watch",
		module + "/internal/base/seccomp",
		module + "/internal/decide/hookrun",
	}
	hook := dependencies(t, "./cmd/guardrail-hook")
	for _, name := range forbidden {
		if slices.Contains(hook, name) {
			t.Errorf("guardrail-hook links %s", name)
		}
	}
	// A name that the full program lacks too is wrong or out of date, and would forbid nothing.
	full := dependencies(t, "./cmd/guardrail")
	for _, name := range forbidden {
		if !slices.Contains(full, name) {
			t.Errorf("guardrail does not link %s", name)
		}
	}
}

// dependencies returns the packages that a program links.
func dependencies(t *testing.T, program string) []string {
	t.Helper()
	list, err := exec.Command("go", "list", "-deps", program).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(list))
}
