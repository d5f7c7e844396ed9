package loss

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/base/git"
)

// The bounds on the search for other copies of some work.
const (
	maxSearched = 20 // Once so many files are lost, the others are taken to be.
	maxTips     = 64
	maxStashes  = 32
	// historyTips is of how many tips the last historyDepth commits are looked at too.
	historyTips  = 4
	historyDepth = 50
	maxSiblings  = 500
)

// judge says what the last command has lost.
func (w *world) judge() does.Finding {
	held := w.heldWork()
	for _, r := range slices.Clone(w.released) {
		if r.kind == gitFolder && !held[r.work] {
			w.loseGitFolder(r)
		}
	}
	byFolder := func(a, b *store) int { return strings.Compare(a.common, b.common) }
	for _, each := range slices.SortedFunc(maps.Keys(w.refs), byFolder) {
		w.releaseDropped(w.refs[each])
	}
	s := search{world: w, versions: map[*refs][]git.ID{}, blobs: map[git.ID]map[git.ID]bool{}}
	held = w.heldWork()
	// An error so far has hidden some work or some holder, which changes what each release means.
	readErr := w.disk.err
	var lost []release
	for _, r := range w.released {
		if r.kind == gitFolder || held[r.work] {
			continue
		}
		held[r.work] = true // It is named once.
		if r.isCertain || len(lost) >= maxSearched || !s.findsCopy(r.work) {
			r.perhaps = r.perhaps || (readErr != nil && !errors.Is(readErr, errTooMuch))
			lost = append(lost, r)
		}
	}
	w.disk.err = readErr
	return w.describe(lost)
}

// heldWork returns the released work that some place of the world still holds.
func (w *world) heldWork() map[*work]bool {
	held := map[*work]bool{}
	if len(w.released) == 0 {
		return held
	}
	hold := func(works []*work) {
		for _, each := range works {
			held[each] = true
		}
	}
	hold(w.sent)
	for _, works := range w.placed {
		hold(works)
	}
	for _, each := range w.indexes {
		for _, works := range each.staged {
			hold(works)
		}
	}
	for _, r := range w.refs {
		for _, each := range r.stashes {
			hold(worksOf(slices.Concat(each.tracked, each.untracked)))
		}
		for _, made := range r.madeBelow(r.tips()...) {
			hold(made.works)
		}
	}
	for _, r := range w.released {
		if r.work.isOnDisk() && !w.vacated[r.work.path] {
			held[r.work] = true
		}
	}
	return held
}

// search looks for the text of some work in the places that held it before the line began.
type search struct {
	*world
	// versions are the trees that a repository keeps.
	versions map[*refs][]git.ID
	// blobs are all those of a tree.
	blobs map[git.ID]map[git.ID]bool
}

func (s *search) findsCopy(lost *work) bool {
	if !s.disk.spend(1) {
		return false
	}
	if lost.isOnDisk() && s.hasTwin(lost) {
		return true
	}
	if lost.checkout == nil {
		return false
	}
	r := s.refsOf(lost.checkout)
	id := lost.blob
	if lost.isOnDisk() {
		id = s.disk.blobOf(lost.path, r.anyID())
	}
	versions := s.versionsOf(r, lost)
	isNewFile := lost.kind != changed || (!lost.isOnDisk() && lost.base == "")
	if id != "" && (slices.Contains(versions, id) || (isNewFile && s.isUnderAnotherName(r, id))) {
		return true
	}
	return !lost.isOnDisk() && s.findsLines(lost, versions)
}

// hasTwin reports whether a file's folder keeps an equal one, such as a backup.
func (s *search) hasTwin(lost *work) bool {
	dir := path.Dir(lost.path)
	entries := s.disk.machine.List(dir)
	for _, entry := range entries[:min(len(entries), maxSiblings)] {
		name := path.Join(dir, entry.Name())
		if !entry.Type().IsRegular() || name == lost.path || !s.isIntact(name) {
			continue
		}
		info, err := entry.Info()
		if err == nil && info.Size() == lost.size && s.disk.areEqual(name, lost.path) {
			return true
		}
	}
	return false
}

// versionsOf returns the blobs that a repository keeps for the file of some work.
func (s *search) versionsOf(r *refs, lost *work) (versions []git.ID) {
	name := lost.checkout.relative(lost.path)
	for _, tree := range s.keptTrees(r) {
		id, _ := lost.checkout.store.objects.File(tree, name) // A tree that cannot be read keeps nothing.
		if id != "" && !slices.Contains(versions, id) {
			versions = append(versions, id)
		}
	}
	for _, each := range r.stashes[:min(len(r.stashes), maxStashes)] {
		for _, kept := range r.contents(each) {
			if r.checkout.relative(kept.path) == name && !kept.work.isOnDisk() {
				versions = append(versions, kept.work.blob)
			}
		}
	}
	return versions
}

func (s *search) keptTrees(r *refs) []git.ID {
	trees, isKnown := s.versions[r]
	if isKnown {
		return trees
	}
	tips := r.tips()
	for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"} {
		if tree := r.treeOf(r.checkout.Pointer(name)); tree != "" && r.checkout.IsBusy() {
			trees = append(trees, tree) // The files that it has brought in can be had again.
		}
	}
	for i, id := range tips[:min(len(tips), maxTips)] {
		commit := r.commit(id)
		for depth := 0; commit != nil && depth < historyDepth && (depth == 0 || i < historyTips); depth++ {
			trees = append(trees, commit.Tree)
			commit = r.commit(itemAt(commit.Parents, 0))
		}
	}
	s.versions[r] = trees
	return trees
}

// isUnderAnotherName reports whether the first tree that a repository keeps has a blob anywhere.
func (s *search) isUnderAnotherName(r *refs, id git.ID) bool {
	tree := r.treeOf(itemAt(r.tips(), 0))
	if s.blobs[tree] == nil {
		s.blobs[tree] = map[git.ID]bool{}
		files, _ := r.checkout.store.objects.Changes("", tree) // A tree that cannot be read keeps nothing.
		for _, file := range files {
			s.blobs[tree][file.After] = true
		}
	}
	return s.blobs[tree][id]
}

// findsLines reports whether all the lines that a change adds are in another version of its file.
// So it is after a squash, a rebase, or a stash that has been applied.
func (s *search) findsLines(lost *work, versions []git.ID) bool {
	c := lost.checkout
	entry := c.entry(lost.path)
	// A file that is as the index has it goes with the index, or with the commit.
	isOwnText := s.isIntact(lost.path) && (entry == nil || s.disk.workAt(lost.path) != nil)
	if isOwnText && s.disk.hasBlob(lost.path, lost.blob) {
		return true
	}
	read := func(id git.ID) []byte {
		data, _ := c.store.objects.Blob(id) // A blob that cannot be read has no lines.
		return data
	}
	added := linesAdded(read(lost.base), read(lost.blob))
	if len(added) == 0 {
		return false
	}
	holds := func(id git.ID) bool { return id != lost.base && s.disk.spend(1) && holdsLines(read(id), added) }
	return (isOwnText && holdsLines(s.disk.text(lost.path), added)) || slices.ContainsFunc(versions, holds)
}

// linesAdded returns the lines of a text that an older one lacks.
func linesAdded(old, text []byte) map[string]bool {
	added := map[string]bool{}
	for line := range bytes.Lines(text) {
		added[string(bytes.TrimSpace(line))] = true
	}
	for line := range bytes.Lines(old) {
		delete(added, string(bytes.TrimSpace(line)))
	}
	delete(added, "")
	return added
}

func holdsLines(text []byte, lines map[string]bool) bool {
	missing := maps.Clone(lines)
	for line := range bytes.Lines(text) {
		delete(missing, string(bytes.TrimSpace(line)))
	}
	return len(missing) == 0
}
