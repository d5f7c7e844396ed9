package filewalk

import (
	"io/fs"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// ignores are the patterns that hold in one folder. They are kept by their kind of file, because a
// stronger kind decides however far up its file is.
type ignores struct {
	kinds [kindCount]git.Ignores
	// inRepository is set below a folder that has .git.
	inRepository bool
}

// The kinds of ignore file, strongest first.
const (
	ownKind = iota
	dotKind
	gitKind
	excludeKind
	globalKind
	givenKind
	kindCount
)

// folderFiles are the ignore files that any folder may have.
var folderFiles = [...]struct {
	name     string
	obeyedIf Ignoring
	kind     int
}{
	{".rgignore", RipgrepFiles, ownKind},
	{".fdignore", FdFiles, ownKind},
	{".ignore", DotFiles, dotKind},
	{".gitignore", GitFiles, gitKind},
}

// decide reports whether a path is ignored, and whether any pattern names it.
func (i *ignores) decide(name string, isDir bool) (ignored, named bool) {
	for _, list := range i.kinds {
		if ignored, named := list.Decide(name, isDir); named {
			return ignored, true
		}
	}
	return false, false
}

func (f *finder) obeys(files Ignoring) bool {
	if f.Selection.ByGit && files == DotFiles {
		return false
	}
	return f.Selection.Ignoring&files != 0
}

// ignoresAbove gathers the patterns that hold before the root's own files are read.
func (f *finder) ignoresAbove() (found ignores) {
	for _, file := range f.Selection.IgnoreFiles {
		found.kinds[givenKind] = found.kinds[givenKind].With(f.Machine.FS, f.anchor(f.Root), file)
	}
	if f.Selection.Ignoring == IgnoreNothing || f.Selection.Ignoring == IgnoreBelow {
		return found
	}
	f.repository = git.Find(f.Machine, f.Root)
	var above []string
	for dir := f.Root; dir != "/"; {
		dir = path.Dir(dir)
		above = append(above, dir)
	}
	if !f.obeys(OnlyInRepository) {
		f.addGlobal(&found, git.Open(f.Machine, f.Root+"/.git", f.Root))
	}
	for _, dir := range slices.Backward(above) {
		isTop := f.repository != nil && dir == f.repository.Top
		f.addFolder(&found, dir, func(name string) bool { return name != ".git" || isTop })
	}
	if !f.obeys(ParentFiles) {
		clear(found.kinds[:globalKind])
	}
	return found
}

// ignoresIn adds the patterns of one folder of the walk.
func (f *finder) ignoresIn(dir string, entries []fs.DirEntry, found ignores) ignores {
	if f.Selection.Ignoring != IgnoreNothing {
		f.addFolder(&found, dir, func(name string) bool {
			return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
		})
	}
	return found
}

func (f *finder) addFolder(found *ignores, dir string, mayHold func(name string) bool) {
	if f.Selection.Ignoring != IgnoreBelow && mayHold(".git") {
		f.enterRepository(found, dir)
	}
	lacksRepository := f.obeys(OnlyInRepository) && !found.inRepository
	for _, file := range folderFiles {
		isOff := file.kind == gitKind && lacksRepository
		if f.obeys(file.obeyedIf) && !isOff && mayHold(file.name) {
			found.kinds[file.kind] = found.kinds[file.kind].With(f.Machine.FS, dir, join(dir, file.name))
		}
	}
}

// enterRepository puts a repository's own patterns in the place of those of any repository around it.
func (f *finder) enterRepository(found *ignores, top string) {
	repository := git.Find(f.Machine, top)
	if repository == nil {
		return
	}
	if f.obeys(OnlyInRepository) {
		found.kinds[gitKind] = nil
		found.kinds[excludeKind] = nil
		f.addGlobal(found, repository)
	}
	if f.obeys(ExcludeFile) {
		file := repository.Common() + "/info/exclude"
		found.kinds[excludeKind] = found.kinds[excludeKind].With(f.Machine.FS, top, file)
	}
	found.inRepository = true
}

// addGlobal reads the user's own patterns. Programs such as ripgrep and fd look for
// core.excludesFile in the user's usual files alone, and follow no include.
func (f *finder) addGlobal(found *ignores, repository *git.Repository) {
	if !f.obeys(GlobalFile) {
		return
	}
	config := repository.Config()
	if !f.Selection.ByGit {
		usual := git.UserFiles(f.Machine.Home, f.Machine.Getenv)
		config.Entries = slices.DeleteFunc(config.Entries, func(entry git.Entry) bool {
			return !slices.Contains(usual, entry.File)
		})
	}
	file := repository.ExcludesFile(&config)
	found.kinds[globalKind] = git.Ignores{}.With(f.Machine.FS, f.anchor(repository.Top), file)
}

// anchor returns the folder that the patterns of a file outside the walk are relative to.
func (f *finder) anchor(usual string) string {
	switch {
	case f.Selection.Dir == "":
		return usual
	case machine.Within(f.Selection.Dir, f.Root):
		return f.Selection.Dir
	}
	return "/"
}

// IsIgnored reports whether git ignores a clean path, or a folder above it.
func (w *Walker) IsIgnored(name string) bool {
	f := finder{Walker: w, Search: Search{Root: name, Selection: &Selection{Ignoring: IgnoreAsGit, ByGit: true}}}
	ignores := f.ignoresAbove()
	if f.repository == nil {
		return false
	}
	isDir := w.Machine.IsDir(name)
	for ; name != f.repository.Top && name != "/"; name = path.Dir(name) {
		if ignored, _ := ignores.decide(name, isDir); ignored {
			return true
		}
		isDir = true
	}
	return false
}
