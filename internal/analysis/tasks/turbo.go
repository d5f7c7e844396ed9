package tasks

import (
	"cmp"
	"slices"
	"strings"
)

const turboFiles = "turbo.json turbo.jsonc"

// turboRun is one call of turbo, which runs package scripts in the order that turbo.json gives.
type turboRun struct {
	*reader
	root, config document
	members      []document
	names, args  []string // the tasks on the command line, and what they get
}

func (r *reader) turbo() {
	runs := r.subcommand() == "" || r.subcommand() == "run" || r.subcommand() == "watch"
	if !runs || r.wantsHelp() || r.Has("--dry-run", "--graph") {
		return
	}
	dir := r.dirAfter("--cwd")
	w := r.anyWorkspace(dir)
	if len(w.patterns) == 0 {
		w.root = r.nearest(dir, manifestName)
	}
	t := turboRun{reader: r, root: w.root, config: r.loadFirst(w.root.dir(), turboFiles), members: r.members(w)}
	t.names, t.args = r.aroundDashes()
	r.conditional = r.Has("--affected")
	all := append(slices.Clip(t.members), t.root)
	picked := r.filtered(all, dir, r.Values("--filter"))
	if current := enclosingPackage(t.members, dir); current.exists() && !r.Has("--filter") {
		picked = []document{current}
	}
	for _, name := range t.names {
		t.task(picked, name)
	}
}

// task runs a task in some packages, or in the one that its name gives before a #.
func (t turboRun) task(manifests []document, name string) {
	if owner, task, isQualified := strings.Cut(name, "#"); isQualified {
		name = task
		manifests = keep(t.members, func(each document) bool { return t.isNamed(each, owner) })
		if owner == "//" {
			manifests = []document{t.root}
		}
	}
	for _, manifest := range manifests {
		t.once([]string{manifest.file, name}, func() { t.taskOf(manifest, name) })
	}
}

func (t turboRun) taskOf(manifest document, name string) {
	table := cmp.Or(t.config.Get("tasks"), t.config.Get("pipeline"))
	definition := cmp.Or(table.Get(manifest.Get("name").Str()+"#"+name), table.Get(name))
	if manifest == t.root && len(t.members) > 0 {
		// The root's scripts mostly start turbo, so they count only where they are listed.
		definition = table.Get("//#" + name)
		if definition == nil {
			return
		}
	}
	own := t.loadFirst(manifest.dir(), turboFiles).Get("tasks", name)
	before := cmp.Or(own.Get("dependsOn"), definition.Get("dependsOn")).Strings()
	if t.Has("--only") {
		before = nil
	}
	for _, other := range slices.Concat(before, definition.Get("with").Strings()) {
		manifests := []document{manifest}
		other, isUpstream := strings.CutPrefix(other, "^")
		if isUpstream {
			manifests = keep(t.members, func(each document) bool { return dependsOn(manifest, each) })
		}
		t.task(manifests, other)
	}
	var args []string
	if slices.Contains(t.names, name) {
		args = t.args
	}
	t.startScript(manifest, name, args)
}
