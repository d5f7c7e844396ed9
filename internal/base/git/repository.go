// Package git reads what guardrail needs to know of a repository from its files.
// It never runs git, whose configuration in a stranger's checkout can run code.
package git

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Repository is a checkout.
type Repository struct {
	Top  string // the top of the working tree
	Main string // the top of the main checkout; Top unless this is a linked worktree
	Dir  string // the git folder, which holds the index

	machine *machine.Machine
}

// Find returns the repository that dir is in, or nil.
func Find(m *machine.Machine, dir string) *Repository {
	for {
		marker := path.Join(dir, ".git")
		if info, err := m.FS.Stat(marker); err == nil {
			r := &Repository{Top: dir, Main: dir, Dir: marker, machine: m}
			if !info.IsDir() {
				r.followGitFile()
			}
			return r
		}
		if dir == "/" {
			return nil
		}
		dir = path.Dir(dir)
	}
}

// Discover returns the repository that git itself would use in dir, or nil. Unlike [Find] it follows
// symlinks first, and also finds a bare repository.
func Discover(m *machine.Machine, dir string) *Repository {
	dir = m.Resolve(dir)
	checkout := Find(m, dir)
	for ; checkout == nil || dir != checkout.Top; dir = path.Dir(dir) {
		if IsGitFolder(m, dir) {
			return Open(m, dir, dir)
		}
		if dir == "/" {
			break
		}
	}
	return checkout
}

// Open returns the repository with a given git folder, as --git-dir names it, and a given working tree.
func Open(m *machine.Machine, gitDir, top string) *Repository {
	r := &Repository{Top: top, Main: top, Dir: gitDir, machine: m}
	if target, ok := strings.CutPrefix(r.line(gitDir), "gitdir:"); ok {
		r.Dir = m.Abs(path.Dir(gitDir), strings.TrimSpace(target))
	}
	return r
}

// Common returns the git folder that holds the refs and the configuration, which worktrees share.
func (r *Repository) Common() string { return r.machine.Abs(r.Dir, r.line(r.Dir+"/commondir")) }

// followGitFile reads the .git file of a linked worktree or a submodule.
func (r *Repository) followGitFile() {
	marker := r.Dir
	target, ok := strings.CutPrefix(r.line(marker), "gitdir:")
	if !ok {
		return
	}
	r.Dir = r.machine.Abs(r.Top, strings.TrimSpace(target))
	common := r.Common()
	isWorktree := path.Base(common) == ".git" && path.Dir(r.Dir) == common+"/worktrees"
	if !isWorktree {
		return
	}
	// The main checkout must point back, or any folder could borrow its trust.
	linkBack := r.machine.Abs(r.Dir, r.line(r.Dir+"/gitdir"))
	if r.machine.Resolve(linkBack) == marker {
		r.Main = path.Dir(common)
	}
}

func (r *Repository) line(file string) string {
	data, _ := r.machine.FS.ReadFile(file, machine.MaxPath) // An unreadable file counts as empty.
	return strings.TrimSpace(string(data))
}

// text returns a file that lists something. One that cannot be read lists nothing.
func (r *Repository) text(file string) string {
	data, _ := r.machine.FS.ReadFile(file, maxListSize)
	return string(data)
}

// Checkouts returns the main checkout, which may be a bare repository, and then the linked worktrees.
func (r *Repository) Checkouts() []*Repository {
	m := r.machine
	common := r.Common()
	top := common
	if path.Base(common) == ".git" {
		top = path.Dir(common)
	}
	if common == r.Dir {
		top = r.Top
	}
	all := []*Repository{{Top: top, Main: top, Dir: common, machine: m}}
	for _, entry := range m.List(common + "/worktrees") {
		dir := common + "/worktrees/" + entry.Name()
		if marker := r.line(dir + "/gitdir"); marker != "" {
			all = append(all, &Repository{Top: path.Dir(m.Abs(dir, marker)), Main: top, Dir: dir, machine: m})
		}
	}
	return all
}

// IsGitFolder reports whether a folder is a repository's own: a .git folder, or a bare repository.
func IsGitFolder(m *machine.Machine, dir string) bool {
	return m.Exists(dir+"/HEAD") && m.IsDir(dir+"/objects") && m.IsDir(dir+"/refs")
}
