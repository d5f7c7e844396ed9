package tasks

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// These programs are all that a script says. They find what to run by that script's name.

// runningScript returns the script of package.json that has started the command.
func (r *reader) runningScript() (manifest document, name string) {
	name, isRunning := r.Variable("npm_lifecycle_event")
	if !isRunning {
		return document{}, ""
	}
	return r.nearest(r.Dir, manifestName), name
}

func (r *reader) wireit() {
	manifest, name := r.runningScript()
	r.wireitScript(manifest, name, r.Words[1:])
}

// wireitScript runs a script after its dependencies. One that may be up to date counts as one that runs.
func (r *reader) wireitScript(manifest document, name string, args []string) {
	r.once([]string{manifest.file, name}, func() {
		config := manifest.Get("wireit", name)
		if config == nil {
			manager{reader: r, name: "npm"}.script(manifest, name, args)
			return
		}
		for dependency := range config.Get("dependencies").Elements() {
			script := fieldOr(dependency, "script").Str()
			owner := manifest
			if folder, inFolder, hasFolder := strings.Cut(script, ":"); hasFolder && strings.HasPrefix(folder, ".") {
				owner = r.load(path.Join(manifest.dir(), folder, manifestName))
				script = inFolder
			}
			r.wireitScript(owner, script, nil)
		}
		if command := config.Get("command"); command != nil {
			script := withArgs(command.Str(), args)
			r.add(Step{Place: manifest.at(command), Script: script, Dir: manifest.dir()})
		}
	})
}

// variant reads per-env, which runs build:$NODE_ENV for build, and run-script-os, which runs build:linux.
func (r *reader) variant() {
	manifest, name := r.runningScript()
	if r.Name == "per-env" {
		r.startScript(manifest, name+":"+cmp.Or(r.getenv("NODE_ENV"), "development"), nil)
		return
	}
	for tag := range strings.FieldsSeq(platformTags(r.Machine.OS)) {
		for script := range manifest.Get("scripts").Members() {
			tags, isVariant := strings.CutPrefix(script, name+":")
			if isVariant && slices.Contains(strings.Split(tags, ":"), tag) {
				r.startScript(manifest, script, r.Words[1:])
				return
			}
		}
	}
}

// platformTags returns the words by which run-script-os knows a system, in its order of preference.
func platformTags(system string) string {
	switch system {
	case "windows":
		return "win32 windows default"
	case "darwin":
		return "darwin macos nix default"
	}
	return system + " nix default"
}
