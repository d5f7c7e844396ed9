package filewalk

import (
	"io/fs"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/base/git"
)

// ignoreFiles returns the names of the files that the program obeys, weakest first.
func (f *finder) ignoreFiles() []string {
	switch {
	case f.Selection.Ignoring == IgnoreBelow, f.Selection.ByGit:
		return []string{".gitignore"}
	case f.Selection.Ignoring == IgnoreAsGit && f.repository != nil:
		return []string{".gitignore", ".ignore"}
	case f.Selection.Ignoring == IgnoreAsGit:
		return []string{".ignore"}
	}
	return nil
}

// ignoresAbove gathers the patterns that hold before the root's own files are read.
func (f *finder) ignoresAbove() (ignores git.Ignores) {
	if f.Selection.Ignoring != IgnoreAsGit {
		return nil
	}
	f.repository = git.Find(f.Machine, f.Root)
	if f.repository == nil {
		return nil
	}
	files := f.Machine.FS
	top := f.repository.Top
	ignores = ignores.With(files, top, f.excludesFile())
	ignores = ignores.With(files, top, f.repository.Common()+"/info/exclude")
	var above []string
	for dir := f.Root; dir != top; {
		dir = path.Dir(dir)
		above = append(above, dir)
	}
	for _, dir := range slices.Backward(above) {
		for _, name := range f.ignoreFiles() {
			ignores = ignores.With(files, dir, join(dir, name))
		}
	}
	return ignores
}

// excludesFile returns the file of the user's own patterns. Programs such as ripgrep and fd look
// for core.excludesFile in the user's usual files alone, and follow no include.
func (f *finder) excludesFile() string {
	config := f.repository.Config()
	if !f.Selection.ByGit {
		usual := git.UserFiles(f.Machine.Home, f.Machine.Getenv)
		config.Entries = slices.DeleteFunc(config.Entries, func(entry git.Entry) bool {
			return !slices.Contains(usual, entry.File)
		})
	}
	return f.repository.ExcludesFile(&config)
}

// ignoresIn adds the patterns of one folder.
func (f *finder) ignoresIn(dir string, entries []fs.DirEntry, ignores git.Ignores) git.Ignores {
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if f.Selection.Ignoring == IgnoreAsGit && dir != f.Root && holds(".git") {
		ignores = nil // another repository, with its own patterns
	}
	for _, name := range f.ignoreFiles() {
		if holds(name) {
			ignores = ignores.With(f.Machine.FS, dir, join(dir, name))
		}
	}
	return ignores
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
		if ignores.Match(name, isDir) {
			return true
		}
		isDir = true
	}
	return false
}
