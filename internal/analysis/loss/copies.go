package loss

import (
	"path"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// transfer is a copy or a move of one source.
type transfer struct {
	by             *program.Invocation
	source, target string
	// selection is nil unless folders are taken too.
	selection *filewalk.Selection
	isMove    bool
}

func (w *world) copy(by *program.Invocation, written *effect.File) {
	t := transfer{
		by:        by,
		source:    w.resolve(written.Source, true),
		target:    w.resolve(written.Path, !by.Relinks()),
		selection: written.Below,
	}
	if written.Inferred {
		t = w.ofInlineCode(t)
	}
	w.transfer(t)
}

// ofInlineCode returns a transfer as functions such as shutil.move make it, which take a folder on either side.
func (w *world) ofInlineCode(t transfer) transfer {
	t.selection = &filewalk.Selection{}
	isNewFolder := w.made[t.target] && len(w.at(t.target)) == 0 && !w.disk.machine.Exists(t.target)
	if isNewFolder || w.disk.machine.IsDir(t.target) {
		t.target = path.Join(t.target, path.Base(t.source))
	}
	return t
}

func (w *world) move(by *program.Invocation, removed *effect.File) {
	t := transfer{by: by, target: w.resolve(removed.To, false), selection: removed.Below, isMove: true}
	if removed.SteadyName != "" {
		t.target = path.Join(path.Dir(t.target), removed.SteadyName)
	}
	for _, source := range w.targets(removed, false) {
		t.source = source
		if removed.Inferred && removed.Below == nil {
			w.transfer(w.ofInlineCode(t))
			continue
		}
		if !isListing(removed) {
			w.transfer(t)
			continue
		}
		// Each listed file goes into the folder under its own name.
		for _, s := range w.below(source, w.selected(source, removed.Below)) {
			each := transfer{by: by, source: s.path, target: t.target, isMove: true}
			if !effect.Known(path.Base(t.target)) {
				each.target = path.Join(path.Dir(t.target), path.Base(s.path))
			}
			w.transfer(each)
		}
	}
}

func (w *world) transfer(t transfer) {
	if w.fails(t) {
		return
	}
	if effect.Known(t.target) {
		w.overwrite(t)
	}
	w.noteMade(t.target)
	if !effect.Known(t.source) {
		return
	}
	if t.target == "/dev/null" && t.isMove {
		w.destroy(w.at(t.source))
	}
	for _, s := range w.sources(t.source, t.selection) {
		rest, _ := machine.Below(t.source, s.path)
		w.place(path.Join(t.target, rest), s.work)
		if t.isMove {
			w.vacate(s)
		}
	}
	if t.isMove {
		w.noteRemoved(t.source)
	}
}

// sources returns the work that a command reads or moves. What cannot be found there is not destroyed.
func (w *world) sources(root string, selection *filewalk.Selection) []spot {
	err := w.disk.err
	spots := w.below(root, w.selected(root, selection))
	w.disk.err = err
	return spots
}

// fails reports whether a copy or a move surely leaves both sides as they are.
func (w *world) fails(t transfer) bool {
	m := w.disk.machine
	// An earlier program may have made the source unseen, and another machine may have it.
	mayBeUnseen := len(w.applied) == 0 || w.applied[len(w.applied)-1] > 0 || t.by.Trait(program.RemoteFiles)
	lacksSource := effect.Known(t.source) && !w.exists(t.source) && (w.isRemoved(t.source) || !mayBeUnseen)
	if lacksSource || t.source == t.target {
		return true
	}
	if !effect.Known(t.target) {
		return false
	}
	makesFolders := t.by.Trait(program.RemoteFiles) || t.by.Has("-D", "--parents")
	lacksFolder := !makesFolders && !w.exists(path.Dir(t.target))
	isFolderInTheWay := t.by.Name == "mv" && len(m.List(t.target)) > 0 && !w.isRemoved(t.target)
	needsRecursion := t.selection == nil && m.IsDir(t.source)
	isRefused := t.by.Spares() && w.exists(t.target) && !m.IsDir(t.target)
	return lacksFolder || isFolderInTheWay || needsRecursion || isRefused
}

// overwrite replaces the files at the target that the source has too.
func (w *world) overwrite(t transfer) {
	if t.by.Spares() {
		return
	}
	taken := w.selected(t.source, t.selection)
	taken(t.source, true)
	inSource := func(name string, isDir bool) filewalk.Choice {
		rest, _ := machine.Below(t.target, name)
		source := path.Join(t.source, rest)
		if rest == "" {
			return filewalk.Take | filewalk.Descend
		}
		if !w.exists(source) {
			return filewalk.Skip
		}
		return taken(source, isDir)
	}
	for _, s := range w.below(t.target, inSource) {
		rest, _ := machine.Below(t.target, s.path)
		if !w.survives(t, path.Join(t.source, rest), s) {
			w.replace(s.path)
		}
	}
}

// survives reports whether some work is still there after a file is copied over it.
func (w *world) survives(t transfer, source string, s spot) bool {
	// As in "jq … a > b && mv b a", the line has made the new text from the old.
	if w.isNewText(source) && w.read[s.path] {
		return true
	}
	if !w.isIntact(source) || !s.work.isOnDisk() {
		return false
	}
	from, err := w.disk.machine.FS.Stat(source)
	if err != nil {
		return false
	}
	to, err := w.disk.machine.FS.Stat(s.work.path)
	if err != nil {
		return false
	}
	isNewer := t.by.Updates() && !from.ModTime().After(to.ModTime())
	return isNewer || (from.Size() == to.Size() && w.disk.areEqual(source, s.work.path))
}

// areEqual reports whether two files have the same content.
func (d *disk) areEqual(first, second string) bool {
	id := d.blobOf(first, "")
	return id != "" && id == d.blobOf(second, id)
}
