// Package justfile works out the commands that just would run. It runs nothing, and writes nothing.
package justfile

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// Options is just's command line. Its paths are absolute.
type Options struct {
	// Dir is the folder that just is started in.
	Dir        string
	File       string // --justfile
	Global     bool   // --global-justfile
	WorkingDir string
	Ceiling    string
	Shell      []string
	// Operands are NAME=value, and then recipes with their arguments.
	Operands []string

	DryRun         bool
	NoDependencies bool
	Confirmed      bool // --yes
	AllowMissing   bool
	// Evaluate and Command are the options of those names. Both work out the variables, and run no recipe.
	Evaluate, Command bool
}

// runner is one run of just.
type runner struct {
	*recipe.Run
	Options
	root      *module
	overrides map[string]string
	// ran holds each recipe that has run, with its arguments.
	ran map[ranKey]bool
	// incomplete is set if some of the files could not be read, so that a recipe may be missing only here.
	incomplete bool
	// stopped is set once just has surely ended with an error.
	stopped bool
	// unconfirmed is set once just has asked a question that may end it.
	unconfirmed bool
}

// Follow adds the commands that just would run.
func Follow(run *recipe.Run, options Options) {
	r := &runner{Run: run, Options: options, overrides: map[string]string{}, ran: map[ranKey]bool{}}
	searchDir, words := r.splitOperands()
	r.root = r.locate(searchDir)
	if r.root != nil && r.Evaluate {
		r.WithOutput(recipe.Shown, func() { r.evaluateOnly(words) })
		return
	}
	if r.root != nil && r.Command {
		r.evaluateModule(r.root)
		return
	}
	for r.root != nil {
		invocations, problem := r.invocations(words)
		if problem == noProblem {
			r.runAll(invocations)
			return
		}
		fallsBack := problem == unknownRecipe && r.root.isOn("fallback") && r.File == ""
		if !fallsBack || path.Dir(r.root.file) == "/" {
			return
		}
		r.root = r.search(path.Dir(path.Dir(r.root.file)))
	}
}

// Targets returns the public recipes of a folder's justfile.
func Targets(run *recipe.Run, dir string) []recipe.Target {
	r := &runner{Run: run, Options: Options{Dir: dir}}
	if root := r.loadIn(dir, nil); root != nil {
		return root.targets("")
	}
	return nil
}

// splitOperands takes up the overrides. It returns the folder to search from, and the recipes with their arguments.
func (r *runner) splitOperands() (dir string, words []string) {
	words = r.Operands
	for len(words) > 0 {
		name, value, isOverride := strings.Cut(words[0], "=")
		bare := strings.ReplaceAll(name, "::", "")
		if !isOverride || nameLength(bare) != len(bare) {
			break
		}
		r.overrides[name] = value
		words = words[1:]
	}
	if len(words) == 0 {
		return r.Dir, nil
	}
	folder, name := path.Split(words[0])
	if words[0] == "." || words[0] == ".." {
		folder = words[0]
		name = ""
	}
	if name == "" {
		return r.path(r.Dir, folder+"/."), words[1:]
	}
	return r.path(r.Dir, folder+"."), append([]string{name}, words[1:]...)
}

func (r *runner) locate(searchDir string) *module {
	if r.File != "" {
		return r.load(r.File, nil)
	}
	if !r.Global {
		return r.search(searchDir)
	}
	home := r.Machine.Home
	for _, dir := range [...]string{r.configDir() + "/just", home + "/.config/just", home} {
		if m := r.loadIn(dir, nil); m != nil {
			return m
		}
	}
	return nil
}

func (r *runner) configDir() string {
	if dir, _ := r.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return dir
	}
	return r.Machine.Home + "/.config"
}

// evaluateOnly works out all variables, or the one that is named.
func (r *runner) evaluateOnly(words []string) {
	if len(words) == 1 && r.root.variables[words[0]] != nil {
		r.variable(words[0], &scope{module: r.root})
		return
	}
	r.evaluateModule(r.root)
}

func (r *runner) runAll(invocations []invocation) {
	r.evaluateModule(r.root)
	for _, each := range invocations {
		r.run(each, false)
	}
}

func (r *runner) path(dir, name string) string {
	if effect.StartsUnknown(name) {
		return name
	}
	return r.Machine.Abs(dir, name)
}

// system names the operating system as just does.
func (r *runner) system() string {
	if r.Machine.OS == "darwin" {
		return "macos"
	}
	return r.Machine.OS
}
