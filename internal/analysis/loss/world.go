package loss

import (
	"maps"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// world is the machine after some of a line's commands. Its paths are clean, and have no symlinks.
type world struct {
	*Line
	applied []int

	// vacated are the files of the disk that no longer hold their own work.
	vacated map[string]bool
	// placed is the work that the line has put in files.
	placed map[string][]*work
	// sent is the work that the line has put out of its own reach, as on another machine.
	sent []*work
	// made, removed and read are the paths that the line has done that to, whether or not they hold work.
	made, removed, read map[string]bool
	// thinned are the folders from which the line has removed some files.
	thinned []thinning

	refs    map[*store]*refs
	indexes map[*checkout]*index
	// hasCloned is set once the line has made a checkout.
	hasCloned bool

	saving saving
	// released is what the last command has taken from its places.
	released []release
	// doubt is set while it is not certain that the command takes what it is being applied to.
	doubt bool
	// unknown says which of the command's targets cannot be known at all.
	unknown string
}

// thinning is a removal of the files that a scope takes below a root.
type thinning struct {
	root  string
	takes scope
}

func (l *Line) newWorld() *world {
	return &world{
		Line:    l,
		vacated: map[string]bool{},
		placed:  map[string][]*work{},
		made:    map[string]bool{},
		removed: map[string]bool{},
		read:    map[string]bool{},
		refs:    map[*store]*refs{},
		indexes: map[*checkout]*index{},
	}
}

// begin forgets what belongs to the command before.
func (w *world) begin() {
	w.released = nil
	w.doubt = false
	w.unknown = ""
	w.disk.err = nil
	for _, each := range w.refs {
		each.dropped = nil
	}
}

// apply runs a command in the world.
func (w *world) apply(index int) {
	w.begin()
	w.applied = append(w.applied, index)
	run := &w.Runs[index]
	if !w.disk.spend(1) {
		return
	}
	isIdle := does.Rehearses(run) || (run.Prompts() && run.Input.Text == "")
	for _, file := range w.files[index] {
		if file.Redirected {
			w.applyFile(index, file)
		}
	}
	if isIdle || run.Elsewhere {
		return
	}
	if run.Name == "git" && w.applyGit(index) {
		return
	}
	w.saveRead(index)
	for _, file := range w.files[index] {
		if !file.Redirected {
			w.applyFile(index, file)
		}
	}
	w.finishSaving()
	if run.Extracts() && !run.Spares() {
		w.extract(index)
	}
	if removesUnknown(run) {
		w.removeUnknown(index)
	}
}

// at returns the work in a file.
func (w *world) at(name string) (spots []spot) {
	if own := w.disk.workAt(name); own != nil && !w.vacated[name] {
		spots = append(spots, spot{path: name, work: own})
	}
	for _, each := range w.placed[name] {
		spots = append(spots, spot{path: name, work: each})
	}
	return spots
}

// below returns the work that a scope takes at a path and below it.
func (w *world) below(root string, takes scope) (spots []spot) {
	d := w.disk
	keep := func(s spot) {
		if !w.vacated[s.path] {
			spots = append(spots, s)
		}
	}
	isDir := d.machine.IsDir(root) && !d.machine.IsLink(root)
	entersRoot := takes(root, true).Has(filewalk.Descend)
	if isDir && entersRoot {
		d.scan(root, takes, keep)
	} else if !isDir {
		visitIfWork(root, d.workAt(root), takes(root, false), keep)
	}
	d.spend(len(w.placed) / cheap)
	for _, name := range slices.Sorted(maps.Keys(w.placed)) {
		if name != root && !entersRoot {
			continue
		}
		for _, each := range w.placed[name] {
			visitIfWork(name, each, takes.reach(root, name), func(s spot) { spots = append(spots, s) })
		}
	}
	return spots
}

// vacate takes work from its file. It is for a command that is known to put the work elsewhere, or to edit it.
func (w *world) vacate(s spot) {
	if s.work.isOnDisk() && s.work.path == s.path {
		w.vacated[s.path] = true
	}
	w.placed[s.path] = slices.DeleteFunc(w.placed[s.path], func(each *work) bool { return each == s.work })
	if len(w.placed[s.path]) == 0 {
		delete(w.placed, s.path)
	}
}

// destroy takes work from its files, so that it is lost unless another place holds it.
func (w *world) destroy(spots []spot) {
	for _, s := range spots {
		w.vacate(s)
		w.release(release{spot: s, kind: s.work.kind})
	}
}

func (w *world) release(r release) {
	r.perhaps = r.perhaps || w.doubt
	w.released = append(w.released, r)
}

// place puts work in a file.
func (w *world) place(name string, each *work) {
	if !slices.Contains(w.placed[name], each) {
		w.placed[name] = append(w.placed[name], each)
	}
}

// replace gives a file new content.
func (w *world) replace(name string) {
	for _, s := range w.at(name) {
		switch {
		case s.work.kind == gitFolder:
			continue
		case s.work.isEditable && s.work.path == name:
			w.vacate(s)
		default:
			w.destroy([]spot{s})
		}
	}
	w.noteMade(name)
}

// noteMade notes that a path exists, with the folders above it.
func (w *world) noteMade(name string) {
	for ; !w.made[name]; name = path.Dir(name) {
		w.made[name] = true
	}
}

// noteRemoved notes that a path is gone, with all that is below it.
func (w *world) noteRemoved(name string) {
	w.removed[name] = true
	if w.made[name] {
		maps.DeleteFunc(w.made, func(made string, _ bool) bool { return machine.Within(name, made) })
	}
}

// isRemoved reports whether the line has removed a path of the disk.
func (w *world) isRemoved(name string) bool {
	for _, each := range w.thinned {
		if each.takes.reach(each.root, name).Has(filewalk.Take) && !w.disk.machine.IsDir(name) {
			return true
		}
	}
	for ; !w.removed[name]; name = path.Dir(name) {
		if name == path.Dir(name) {
			return false
		}
	}
	return true
}

func (w *world) exists(name string) bool {
	return w.made[name] || len(w.placed[name]) > 0 || (w.disk.machine.Exists(name) && !w.isRemoved(name))
}

// isIntact reports whether a file still holds what it does on the disk, as far as the world knows.
func (w *world) isIntact(name string) bool {
	return !w.vacated[name] && !w.made[name] && !w.isRemoved(name)
}
