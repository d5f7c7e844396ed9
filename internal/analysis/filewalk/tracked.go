package filewalk

import (
	"path"
	"strings"
	"sync"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// indexReader returns the same entries, or the same error, each time.
type indexReader func() ([]git.IndexEntry, error)

// Index returns the entries of a repository's index, which it reads once.
func (w *Walker) Index(repository *git.Repository) ([]git.IndexEntry, error) {
	if w.indexes == nil {
		w.indexes = map[string]indexReader{}
	}
	if w.indexes[repository.Dir] == nil {
		w.indexes[repository.Dir] = sync.OnceValues(repository.Index)
	}
	return w.indexes[repository.Dir]()
}

// trackedFolder is a folder of the index, with the rules that may apply in it.
type trackedFolder struct {
	rel       string // empty, or with a slash at its end
	isCovered bool
	rules     []rule.Folder
}

func (f *finder) trackedFolder(rel string) trackedFolder {
	dir := Entry{Rel: strings.TrimSuffix(rel, "/")}
	return trackedFolder{rel: rel, isCovered: f.hit(dir, join(f.As, dir.Rel)) != nil, rules: f.folders(dir)}
}

// findTracked searches the index, and reports whether it could be read.
func (f *finder) findTracked() bool {
	repository := git.Find(f.Machine, f.Root)
	if repository == nil {
		return true
	}
	tracked, err := f.Index(repository)
	if err != nil {
		return false
	}
	below, _ := machine.Below(repository.Top, f.Root)
	folder := f.trackedFolder("")
	for i := range tracked {
		rel, ok := machine.Below("/"+below, "/"+tracked[i].Path)
		if !ok {
			continue
		}
		dir, name := path.Split(rel)
		if dir != folder.rel {
			folder = f.trackedFolder(dir)
		}
		if !folder.isCovered && !mayCover(folder.rules, name) {
			continue
		}
		if f.settled(nil) || !f.InBounds() {
			break
		}
		f.visitTracked(rel, path.Base(tracked[i].Path))
	}
	return true
}

func (f *finder) visitTracked(rel, name string) {
	entry := Entry{Path: join(f.Root, rel), Rel: rel, Name: name, Depth: strings.Count(rel, "/") + 1}
	hit := f.hit(entry, join(f.As, rel))
	if hit == nil {
		return
	}
	if choice := f.Selection.Choice(entry); choice.Has(Take) {
		f.report(hit, choice)
	}
}
