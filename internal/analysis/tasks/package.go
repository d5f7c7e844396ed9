package tasks

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

const manifestName = "package.json"

// The scripts that the package managers run on their own account, in order.
const (
	installScripts = "preinstall install postinstall"
	prepareScripts = "preprepare prepare postprepare"
	packScripts    = "prepack prepare postpack"
	publishScripts = "prepublishOnly " + packScripts + " publish postpublish"
	versionScripts = "preversion version postversion"
)

// manager is the way in which one call of a package manager runs scripts.
type manager struct {
	*reader
	name string
	// hooks is set when preX and postX run around a script X.
	hooks bool
	// env holds what the call's options add to the environment.
	env []string
}

// run runs the script that a word names, with its hooks.
func (m manager) run(manifest document, word string, args []string) {
	m.eachNamed(manifest.Get("scripts"), word, func(name string) {
		if !hasScript(manifest, name) {
			return
		}
		if m.hooks {
			m.script(manifest, "pre"+name, nil)
		}
		m.script(manifest, name, args)
		if m.hooks {
			m.script(manifest, "post"+name, nil)
		}
	})
}

// restart runs stop and start where there is no script for it.
func (m manager) restart(manifest document, args []string) {
	if hasScript(manifest, "restart") {
		m.run(manifest, "restart", args)
		return
	}
	m.script(manifest, "prerestart", nil)
	m.run(manifest, "stop", nil)
	m.run(manifest, "start", args)
	m.script(manifest, "postrestart", nil)
}

// lifecycle runs some blank-separated scripts of each package, without hooks.
func (m manager) lifecycle(names string, manifests ...document) {
	for _, manifest := range manifests {
		for name := range strings.FieldsSeq(names) {
			m.script(manifest, name, nil)
		}
	}
}

// publish runs some scripts, packs, and unless it is a dry run goes on with those of publishing.
func (m manager) publish(first string, manifest document) {
	m.lifecycle(first+" "+packScripts, manifest)
	if !m.Has("--dry-run") {
		m.lifecycle("publish postpublish", manifest)
	}
}

func (m manager) script(manifest document, name string, args []string) {
	if hasScript(manifest, name) {
		step := m.step(manifest, name)
		step.Script = withArgs(step.Script, args)
		m.add(step)
	}
}

func (m manager) step(manifest document, name string) Step {
	script := manifest.Get("scripts", name)
	env := []string{
		"npm_lifecycle_event=" + name,
		"npm_execpath=" + m.name,
		"npm_package_name=" + manifest.Get("name").Str(),
		"npm_package_version=" + manifest.Get("version").Str(),
		"INIT_CWD=" + m.Dir,
	}
	for _, setting := range settingsOf(nil, manifest.Get("config")) {
		env = append(env, "npm_package_config_"+setting)
	}
	return Step{Place: manifest.at(script), Script: script.Text, Env: append(env, m.env...), Dir: manifest.dir()}
}

// tool runs an installed program, as "yarn run" and "bun run" do where there is no such script.
func (m manager) tool(manifest document, name string, args []string) {
	// A name alone is more often a script that is missing, and one with a dot is a file of code.
	isProgram := len(args) > 0 && effect.Known(name) && !strings.ContainsAny(name, "./")
	if isProgram && !hasScript(manifest, name) {
		m.runIn([]document{manifest}, withArgs(effect.Quote(name), args))
	}
}

// runIn runs some shell text from the command line in the folder of each package.
func (r *reader) runIn(manifests []document, script string) {
	for _, manifest := range keep(manifests, document.exists) {
		r.add(Step{Place: manifest.at(manifest.Value), Script: script, Dir: manifest.dir()})
	}
}

func hasScript(manifest document, name string) bool { return manifest.Get("scripts", name).Str() != "" }

// startScript has the project's package manager run a script, as tools such as run-s and turbo do.
func (r *reader) startScript(manifest document, name string, args []string) {
	if !hasScript(manifest, name) {
		return
	}
	words := []string{r.runningManager(manifest), "run", name}
	if words[0] == "npm" && len(args) > 0 {
		words = append(words, "--")
	}
	r.start(manifest, name, slices.Concat(words, args))
}

// start runs a command that starts one of a package's scripts.
func (r *reader) start(manifest document, name string, words []string) {
	r.add(Step{Place: manifest.at(manifest.Get("scripts", name)), Script: effect.Join(words), Dir: manifest.dir()})
}

// runningManager returns the package manager whose script is running, or else that of the project.
func (r *reader) runningManager(manifest document) string {
	if name, _ := r.Variable("npm_execpath"); program.Lists(program.PackageManagers, name) {
		return name
	}
	return r.managerOf(manifest)
}

// managerOf returns the package manager that a package names, or else the one whose lock file is nearest.
func (r *reader) managerOf(manifest document) string {
	named, _, _ := strings.Cut(manifest.Get("packageManager").Str(), "@")
	if program.Lists(program.PackageManagers, named) {
		return named
	}
	locks := [...]struct{ file, manager string }{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
		{"package-lock.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"},
	}
	for dir := range upwards(manifest.dir()) {
		for _, lock := range locks {
			if r.Machine.Exists(path.Join(dir, lock.file)) {
				return lock.manager
			}
		}
	}
	return "npm"
}

func (r *reader) listScripts() []Task {
	manifest := r.loadFirst(r.Dir, manifestName)
	return manifest.below("scripts").tasks(r.managerOf(manifest), "run")
}

// node reads node --run, which runs no hooks.
func (r *reader) node() {
	if name, runsScript := r.Value("--run"); runsScript {
		_, args := r.aroundDashes()
		manager{reader: r, name: "npm"}.run(r.nearest(r.Dir, manifestName), name, args)
	}
}
