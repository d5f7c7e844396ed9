package tasks

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// yarn reads both Yarn 1 and the later ones, which run no hooks.
func (r *reader) yarn() {
	var name string
	var args []string
	switch r.subcommand() {
	case "", "run", "workspaces run":
		name, args = r.cutTask()
	case "exec":
		if !r.Has("workspace") && !r.isForeach() {
			return
		}
	default:
		if !program.Lists("install add pack publish version", r.subcommand()) {
			return
		}
	}
	if r.wantsHelp() || r.Has("global") || (len(r.Path) == 0 && r.Has("-v", "--version")) {
		return
	}
	manifest := r.nearest(r.dirAfter("--cwd"), manifestName)
	m := manager{reader: r, name: "yarn", hooks: r.isYarn1(manifest)}
	for _, each := range m.yarnPackages(manifest) {
		switch {
		case r.subcommand() == "exec":
			r.runIn([]document{each}, effect.Join(r.Launch))
		case name == "" && m.hooks:
			m.yarn1Lifecycle(each)
		case name == "":
			m.modernYarnLifecycle(each)
		case m.hooks:
			m.run(each, name, withoutDashes(args))
		default:
			m.modernYarnRun(each, name, args)
		}
		if r.subcommand() == "run" && !r.isForeach() {
			m.tool(each, name, args)
		}
	}
}

func (r *reader) isYarn1(manifest document) bool {
	if version, isNamed := strings.CutPrefix(manifest.Get("packageManager").Str(), "yarn@"); isNamed {
		return strings.HasPrefix(version, "1.")
	}
	for dir := range upwards(manifest.dir()) {
		// The one in the home folder holds the user's settings, and says nothing of a project.
		if dir != r.Machine.Home && r.Machine.Exists(path.Join(dir, ".yarnrc.yml")) {
			return false
		}
	}
	return !r.isForeach()
}

// isForeach looks at the words, since the table reads "yarn workspaces foreach run" as "yarn run".
func (r *reader) isForeach() bool { return slices.Contains(r.Words[:r.PathEnd+1], "foreach") }

func (m manager) yarn1Lifecycle(manifest document) {
	if m.Has("--ignore-scripts") {
		return
	}
	switch m.subcommand() {
	case "", "install", "add":
		m.lifecycle(installScripts, append(m.members(packageWorkspace(manifest)), manifest)...)
		if !m.Has("--production", "--prod") {
			m.lifecycle("prepublish prepare", manifest)
		}
	case "pack":
		m.lifecycle("prepack postpack", manifest)
	case "publish":
		m.lifecycle("prepublish "+publishScripts, m.packed(manifest, m.npmOperands()))
	case "version":
		m.lifecycle(versionScripts, manifest)
	}
}

func (m manager) modernYarnLifecycle(manifest document) {
	switch m.subcommand() {
	case "", "install", "add":
		// Either mode leaves the build out.
		if !m.Has("--mode", "--ignore-scripts") {
			m.lifecycle(installScripts, append(m.members(packageWorkspace(manifest)), manifest)...)
		}
	case "pack":
		m.lifecycle("prepack postpack", manifest)
	case "publish":
		m.lifecycle("prepublish prepack postpack", manifest)
	}
}

func (m manager) modernYarnRun(manifest document, name string, args []string) {
	if !hasScript(manifest, name) && strings.Contains(name, "/") && len(args) > 0 {
		inFolder := m.loadFirst(m.within(m.Dir, name), manifestName)
		if args[0] == "run" && len(args) > 1 {
			args = args[1:]
		}
		m.run(inFolder, args[0], args[1:])
		return
	}
	// A script with a colon in its name can be run from anywhere, if only one package has it.
	if !hasScript(manifest, name) && strings.Contains(name, ":") && !m.isForeach() {
		w := m.enclosingWorkspace(manifest.dir())
		owners := keep(append(m.members(w), w.root), func(each document) bool { return hasScript(each, name) })
		if len(owners) == 1 {
			manifest = owners[0]
		}
	}
	// The arguments start at $0. A script that uses any gets none at its end.
	text := manifest.Get("scripts", name).Str()
	shifted := strings.NewReplacer("$0", "$1", "$1", "$2", "$2", "$3", "${0", "${1", "${1", "${2").Replace(text)
	if shifted == text && !strings.Contains(text, "$@") && !strings.Contains(text, "$*") {
		m.run(manifest, name, args)
		return
	}
	step := m.step(manifest, name)
	step.Script = shifted
	step.Args = args
	m.add(step)
}

// yarnPackages returns the packages that the command is about.
func (m manager) yarnPackages(manifest document) []document {
	wanted, namesOne := m.Value("workspace")
	isForAll := m.subcommand() == "workspaces run"
	if !namesOne && !isForAll && !m.isForeach() && !m.Has("--top-level") {
		return []document{manifest}
	}
	w := m.enclosingWorkspace(manifest.dir())
	if m.hooks {
		// Yarn 1 does not know patterns that take folders out.
		w.patterns = slices.DeleteFunc(w.patterns, func(pattern string) bool { return strings.HasPrefix(pattern, "!") })
	}
	all := m.members(w)
	switch {
	case namesOne:
		return keep(append(all, w.root), func(each document) bool { return m.isNamed(each, wanted) })
	case isForAll:
		return all
	case m.isForeach():
		return m.foreachPackages(append(all, w.root), manifest, w.root)
	default:
		return []document{w.root}
	}
}

func (r *reader) foreachPackages(all []document, current, root document) []document {
	if r.Has("--dry-run") {
		return nil
	}
	r.conditional = r.Has("--since")
	isListed := func(each document, patterns []string) bool {
		inFolder := func(pattern string) bool { return folderMatches(root.dir(), pattern, each.dir()) }
		return r.isNamedByAny(each, patterns) || slices.ContainsFunc(patterns, inFolder)
	}
	from := keep(all, func(each document) bool { return each.file == current.file })
	if r.Has("--from") {
		from = keep(all, func(each document) bool { return isListed(each, r.Values("--from")) })
	}
	picked := all
	if r.Has("--recursive") {
		picked = slices.Concat(from, reachable(all, from, dependsOn))
	} else if r.Has("--worktree") && current.file != root.file {
		picked = from
	}
	// A script that starts its namesakes is not started again.
	isCaller := len(r.Operands) > 0 && r.getenv("npm_lifecycle_event") == r.Operands[0].Text
	return keep(picked, func(each document) bool {
		isIncluded := !r.Has("--include") || isListed(each, r.Values("--include"))
		isPrivate := r.Has("--no-private") && each.Get("private").True()
		isRunning := isCaller && each.file == current.file
		return isIncluded && !isListed(each, r.exclusions(r.Values("--exclude"))) && !isPrivate && !isRunning
	})
}
