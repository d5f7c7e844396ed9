package loss

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// programOf returns the program that has an effect. The shell's own and inline code's are no program's.
func (w *world) programOf(index int, file *effect.File) *program.Invocation {
	if index == noRun || file.Redirected || file.Inferred {
		return &program.Invocation{Name: "sh"}
	}
	return w.Runs[index].Invocation
}

// applyFile has one effect on the world.
func (w *world) applyFile(index int, file *effect.File) {
	by := w.programOf(index, file)
	switch {
	case file.Access == effect.Reads:
		w.read[path.Clean(file.Path)] = true
	case file.To != "":
		w.move(by, file)
	case file.Source != "" && w.isMove(index, file):
		return // The removal of its source comes next, and says more.
	case file.Source != "":
		w.copy(by, file)
	case !isDestructive(file) || isSpared(by, file):
		if file.Access&effect.Writes != 0 && !file.IfExists {
			w.noteMade(w.resolve(file.Path, true))
		}
	case file.Access&effect.Removes != 0 || by.Erases():
		w.remove(by, file)
	case !by.Extracts():
		w.write(index, by, file)
	}
}

// isSpared reports whether content survives an access that looks destructive.
func isSpared(by *program.Invocation, file *effect.File) bool {
	if file.Access == effect.Reads|effect.Removes && by.Name == "apply_patch" {
		return true // It is the old name of a file that the patch moves.
	}
	switch by.Name {
	case "truncate":
		size, _ := by.Value("-s")
		return strings.HasPrefix(size, "+") || strings.HasPrefix(size, ">")
	case "dd":
		flags, _ := by.Value("oflag")
		conversions, _ := by.Value("conv")
		return strings.Contains(flags, "append") && strings.Contains(conversions, "notrunc")
	}
	// An archiver removes only what it has packed, and that has to leave its old place.
	isPacked := by.Archives() && file.Access&effect.Removes != 0
	return by.Spares() && !isPacked
}

func (w *world) isMove(index int, written *effect.File) bool {
	files := w.files[index]
	next := slices.Index(files, written) + 1
	return next < len(files) && files[next].To != ""
}

// resolve is [disk.resolve] for a path that may hold unknown pieces.
func (w *world) resolve(name string, followsLast bool) string {
	if !effect.Known(name) {
		return path.Clean(name)
	}
	return w.disk.resolve(name, followsLast)
}

// targets returns the paths that an access names, with what its glob matches on the disk and in the world.
func (w *world) targets(file *effect.File, followsLast bool) (names []string) {
	if file.Pattern == "" {
		return []string{w.resolve(file.Path, followsLast)}
	}
	return w.matches(file.Pattern, followsLast)
}

func (w *world) matches(pattern string, followsLast bool) (names []string) {
	for _, name := range w.Walker.Glob(pattern, w.DotGlob) {
		names = append(names, w.disk.resolve(name, followsLast))
	}
	w.disk.note(w.Walker.Err)
	for _, name := range slices.Sorted(maps.Keys(w.placed)) {
		if match := w.matchAbove(path.Clean(pattern), name); match != "" && !slices.Contains(names, match) {
			names = append(names, match)
		}
	}
	return names
}

// matchAbove returns the path, or the folder above it, that a glob matches, or else "".
func (w *world) matchAbove(pattern, name string) string {
	wanted := strings.Split(pattern, "/")
	names := strings.Split(name, "/")
	if len(names) < len(wanted) {
		return ""
	}
	for i, segment := range wanted {
		isHidden := strings.HasPrefix(names[i], ".") && !strings.HasPrefix(segment, ".") && !w.DotGlob
		if isHidden || !glob.Name(segment, names[i]) {
			return ""
		}
	}
	return strings.Join(names[:len(wanted)], "/")
}

func (w *world) remove(by *program.Invocation, file *effect.File) {
	if !effect.Known(file.Path) {
		w.removePartlyKnown(file)
		return
	}
	last := path.Base(file.Path)
	isRefused := by.Name == "rm" && (last == "." || last == "..") && !isListing(file)
	if isRefused {
		return
	}
	for _, root := range w.targets(file, by.Erases()) {
		w.removeAt(root, file)
	}
}

// isListing reports whether an access is to the files that a program such as find lists.
func isListing(file *effect.File) bool { return file.Below != nil && file.Below.Lists }

func (w *world) removeAt(root string, file *effect.File) {
	takesAll := file.Below != nil && file.Below.Choose == nil
	isWhole := takesAll || (file.Below == nil && !w.disk.machine.IsDir(root))
	if gitFolder := w.disk.vitalPart(root); gitFolder != "" && isWhole {
		w.destroy(w.below(gitFolder, everything))
		return
	}
	takes := w.selected(root, file.Below)
	w.destroy(w.below(root, w.untilEnough(takes)))
	switch {
	case w.doubt:
		return
	case isWhole && !isListing(file):
		w.noteRemoved(root)
	default:
		w.thinned = append(w.thinned, thinning{root: root, takes: takes})
	}
}

// untilEnough ends the search of a removal such as "rm -rf ~" early. Only where the line
// has saved some work can the files further on change the answer.
func (w *world) untilEnough(takes scope) scope {
	hasSaved := len(w.placed) > 0 || len(w.sent) > 0 || len(w.indexes) > 0
	if hasSaved {
		return takes
	}
	return func(name string, isDir bool) filewalk.Choice {
		if len(w.disk.works) >= enoughWork {
			w.disk.note(errTooMuch)
			return filewalk.Skip
		}
		return takes(name, isDir)
	}
}

func (w *world) write(index int, by *program.Invocation, file *effect.File) {
	if !effect.Known(file.Path) {
		w.noteMade(path.Clean(file.Path)) // A name that is computed is nearly always a new one.
		return
	}
	if index != noRun && w.isEdit(index, by, file) {
		return
	}
	for _, name := range w.targets(file, !by.Relinks()) {
		if !isListing(file) {
			w.replace(name)
			continue
		}
		for _, s := range w.below(name, w.selected(name, file.Below)) {
			w.doubt = s.perhaps
			w.replace(s.path)
		}
		w.doubt = false
	}
}

// isEdit reports whether a command gives a file text that is made from that file's own.
func (w *world) isEdit(index int, by *program.Invocation, written *effect.File) bool {
	name := path.Clean(written.Path)
	reads := func(index int, matches func(string) bool) bool {
		return slices.ContainsFunc(w.files[index], func(file *effect.File) bool {
			return file.Access == effect.Reads && matches(path.Clean(file.Path))
		})
	}
	isTarget := func(other string) bool { return other == name }
	switch {
	case by.Name == "sponge":
		return w.read[name]
	case !written.Redirected:
		return reads(index, isTarget)
	}
	// The shell empties the file before the command can read it, but after it has expanded the words.
	isSubstituted := index > 0 && w.Runs[index-1].Offset > w.Runs[index].Offset && reads(index-1, isTarget)
	return isSubstituted || (w.read[name] && !reads(index, isTarget) && reads(index, w.isNewText))
}

// isNewText reports whether the line has written a file, and not by a copy of some work.
func (w *world) isNewText(name string) bool {
	isWritten := func(file *effect.File) bool { return file.Redirected && path.Clean(file.Path) == name }
	isMade := w.made[w.resolve(name, true)] || slices.ContainsFunc(w.files[noRun], isWritten)
	return strings.Contains(name, effect.Scratch) || (isMade && len(w.placed[name]) == 0)
}

// saveRead keeps the work that a command packs, uploads, or prints into a file.
func (w *world) saveRead(index int) {
	run := &w.Runs[index]
	output := w.outputOf(index)
	_, hasDest := run.Find(program.Dest)
	isUpload := hasDest && run.Trait(program.RemoteFiles) && output == ""
	isStored := run.Passes() && output != ""
	if !isUpload && !isStored && !run.Archives() {
		return
	}
	var saved []spot
	for _, file := range w.files[index] {
		if file.Access&effect.Reads == 0 || !effect.Known(file.Path) {
			continue
		}
		for _, root := range w.targets(file, true) {
			saved = append(saved, w.sources(root, file.Below)...)
		}
	}
	w.saving = saving{spots: saved, output: output}
}

// saving is the work that a command has read, and the file that it goes to, if that is on this machine.
type saving struct {
	spots  []spot
	output string
}

// finishSaving puts the work in its file, once the command has replaced what that held.
func (w *world) finishSaving() {
	for _, s := range w.saving.spots {
		if w.saving.output == "" {
			w.sent = append(w.sent, s.work)
		} else {
			w.place(w.saving.output, s.work)
		}
	}
	w.saving = saving{}
}

// outputOf returns the file that a command writes, or "". A program's own comes before a redirection.
func (w *world) outputOf(index int) (output string) {
	for _, file := range w.files[index] {
		if file.Access == effect.Writes && (output == "" || !file.Redirected) {
			output = w.resolve(file.Path, true)
		}
	}
	return output
}
