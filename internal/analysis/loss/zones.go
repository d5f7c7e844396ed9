package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// zone is a part of the disk.
type zone uint8

const (
	elsewhere zone = iota
	project
	temporary // and the caches
)

// zones returns the folders at which a zone starts. The innermost one around a file holds for it.
func (d *disk) zones() map[string]zone {
	if d.zoneRoots != nil {
		return d.zoneRoots
	}
	m := d.machine
	d.zoneRoots = map[string]zone{}
	home := ""
	if m.Home != "" {
		home = m.Resolve(m.Home)
		d.zoneRoots[home] = elsewhere
	}
	for _, root := range d.projectRoots() {
		d.zoneRoots[root] = project
	}
	for name := range strings.FieldsSeq(temporaryFolders) {
		if rest, isInHome := strings.CutPrefix(name, "~"); isInHome {
			name = home + rest
		}
		d.zoneRoots[name] = temporary
	}
	for variable := range strings.FieldsSeq(temporaryVariables) {
		name := m.Slashed(m.Getenv(variable))
		if !path.IsAbs(name) {
			continue
		}
		name = m.Resolve(name)
		_, isTaken := d.zoneRoots[name]
		if !isTaken && !machine.Within(name, home) {
			d.zoneRoots[name] = temporary
		}
	}
	return d.zoneRoots
}

// projectRoots returns the checkout around the start folder with its worktrees, or else the folder itself.
func (d *disk) projectRoots() (roots []string) {
	start := d.machine.Resolve(d.start)
	repository := git.Find(d.machine, start)
	if repository == nil || d.holdsHome(repository) {
		return []string{start}
	}
	for _, each := range repository.Checkouts() {
		roots = append(roots, d.machine.Resolve(each.Top))
	}
	return append(roots, repository.Top)
}

// holdsHome reports whether a repository is one of dotfiles, whose ignore rules say nothing about worth.
func (d *disk) holdsHome(repository *git.Repository) bool {
	return d.machine.Home != "" && machine.Within(repository.Top, d.machine.Resolve(d.machine.Home))
}

func (d *disk) zoneOf(name string) zone {
	for ; ; name = path.Dir(name) {
		if found, isRoot := d.zones()[name]; isRoot || name == path.Dir(name) {
			return found
		}
	}
}

// IsTemporary reports whether a clean path without symlinks is in a temporary folder or a cache, and
// outside the project that a session has started in.
func IsTemporary(m *machine.Machine, start, name string) bool {
	return newDisk(m, start).zoneOf(name) == temporary
}

// isAllTemporary reports whether a path is temporary, with all that is below it.
func (d *disk) isAllTemporary(name string) bool {
	if d.zoneOf(name) != temporary {
		return false
	}
	for root, each := range d.zones() {
		if each != temporary && machine.Within(name, root) {
			return false
		}
	}
	return true
}

// folder is what holds for the files of one folder.
type folder struct {
	path   string
	parent *folder
	zone   zone
	// checkout is nil outside any.
	checkout *checkout
	// gitFolder is the .git folder that this one is, or is in.
	gitFolder string
	// isGenerated is set in a folder that a tool has made, and isIgnored in one that git ignores.
	isGenerated, isIgnored bool

	ignores     git.Ignores
	ignoresRead bool
}

// folder takes a clean path without symlinks.
func (d *disk) folder(name string) *folder {
	if known := d.folders[name]; known != nil {
		return known
	}
	f := &folder{path: name, zone: d.zoneOf(name)}
	d.folders[name] = f
	if name != "/" {
		f.parent = d.folder(path.Dir(name))
		f.checkout = f.parent.checkout
		f.gitFolder = f.parent.gitFolder
	}
	switch {
	case path.Base(name) == ".git":
		f.gitFolder = name
	case d.machine.Exists(path.Join(name, ".git")):
		f.checkout = d.checkout(git.Find(d.machine, name))
	case f.parent != nil && f.parent.zone == f.zone:
		f.isIgnored = d.isIgnored(name, true)
		f.isGenerated = f.parent.isGenerated || d.looksGenerated(f)
	}
	return f
}

func (d *disk) looksGenerated(f *folder) bool {
	name := path.Base(f.path)
	if isListed(generatedFolders, name) || (mayBeOutput(f, f.isIgnored) && isListed(outputFolders, name)) {
		return true
	}
	hasSign := func(sign string) bool { return d.machine.Exists(f.path + "/" + sign) }
	return slices.ContainsFunc(strings.Fields(generatedSigns), hasSign)
}

// mayBeOutput reports whether a name that is usual for output is to be believed.
func mayBeOutput(f *folder, isIgnored bool) bool {
	return isIgnored || (f.checkout == nil && f.zone == project)
}

// isIgnored reports whether git's patterns name a path, or a folder above it.
func (d *disk) isIgnored(name string, isDir bool) bool {
	f := d.folder(path.Dir(name))
	return f.isIgnored || d.ignoresIn(f).Match(name, isDir)
}

func (d *disk) ignoresIn(f *folder) git.Ignores {
	if f.ignoresRead || f.checkout == nil {
		return f.ignores
	}
	f.ignoresRead = true
	files := d.machine.FS
	if f.path == f.checkout.Top {
		f.ignores = f.ignores.With(files, f.path, f.checkout.ExcludesFile(f.checkout.config()))
		f.ignores = f.ignores.With(files, f.path, f.checkout.Common()+"/info/exclude")
	} else {
		f.ignores = d.ignoresIn(f.parent)
	}
	f.ignores = f.ignores.With(files, f.path, f.path+"/.gitignore")
	return f.ignores
}
