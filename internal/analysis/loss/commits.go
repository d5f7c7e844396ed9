package loss

import (
	"cmp"
	"slices"

	"github.com/guardrail/guardrail/internal/base/git"
)

// ancestry tells the commits that some tips hold from those that only others do. It goes from the
// latest commit back, as git does, so it reads little more than the commits since the two parted.
type ancestry struct {
	refs *refs
	// isHeld has each commit that has been met.
	isHeld map[git.ID]bool
	// waiting is sorted by time, with the latest last.
	waiting []*git.Commit
	// open counts the commits that wait and are not held.
	open    int
	visited map[git.ID]*git.Commit
}

func (r *refs) ancestry(held, others []git.ID) *ancestry {
	a := &ancestry{refs: r, isHeld: map[git.ID]bool{}, visited: map[git.ID]*git.Commit{}}
	for _, id := range held {
		a.meet(id, true)
	}
	for _, id := range others {
		a.meet(id, false)
	}
	// A held commit that is no older than one which is not held may still lead to it.
	var oldest *git.Commit
	for len(a.waiting) > 0 && r.disk.spend(1) {
		latest := a.waiting[len(a.waiting)-1]
		if a.open == 0 && (oldest == nil || latest.Time < oldest.Time) {
			break
		}
		a.waiting = a.waiting[:len(a.waiting)-1]
		a.visited[latest.ID] = latest
		if !a.isHeld[latest.ID] {
			a.open--
			oldest = latest
		}
		for _, parent := range latest.Parents {
			a.meet(parent, a.isHeld[latest.ID])
		}
	}
	return a
}

func (a *ancestry) meet(id git.ID, isHeld bool) {
	commit := a.refs.commit(id)
	if commit == nil {
		return
	}
	if _, isMet := a.isHeld[commit.ID]; isMet {
		if isHeld {
			a.hold(commit.ID)
		}
		return
	}
	a.isHeld[commit.ID] = isHeld
	if !isHeld {
		a.open++
	}
	byTime := func(other *git.Commit, time int64) int { return cmp.Compare(other.Time, time) }
	place, _ := slices.BinarySearchFunc(a.waiting, commit.Time, byTime)
	a.waiting = slices.Insert(a.waiting, place, commit)
}

// hold marks a commit that has been met as held, and those behind it.
func (a *ancestry) hold(id git.ID) {
	for ids := []git.ID{id}; len(ids) > 0; ids = ids[1:] {
		if isHeld, isMet := a.isHeld[ids[0]]; isHeld || !isMet {
			continue
		}
		a.isHeld[ids[0]] = true
		if commit := a.visited[ids[0]]; commit != nil {
			ids = append(ids, commit.Parents...)
		} else {
			a.open--
		}
	}
}

// unheld returns the commits behind a tip that are not held, and a held one that they start from, if any.
func (a *ancestry) unheld(id git.ID) (commits []*git.Commit, base git.ID) {
	seen := map[git.ID]bool{}
	var latestBase *git.Commit
	for ids := []git.ID{id}; len(ids) > 0; ids = ids[1:] {
		commit := a.refs.commit(ids[0])
		if commit == nil || seen[commit.ID] || !a.refs.disk.spend(1) {
			continue
		}
		seen[commit.ID] = true
		if !a.isHeld[commit.ID] {
			commits = append(commits, commit)
			ids = append(ids, commit.Parents...)
		} else if latestBase == nil || commit.Time > latestBase.Time {
			latestBase = commit
			base = commit.ID
		}
	}
	return commits, base
}

// isRewritten reports whether a held commit is a later version of one, as after a rebase or an amend.
func (a *ancestry) isRewritten(old *git.Commit) bool {
	if len(old.Parents) > 1 {
		return true // A rebase leaves merges out.
	}
	for id, commit := range a.visited {
		if a.isHeld[id] && commit.Author == old.Author && commit.Time > old.Time {
			return true
		}
	}
	return false
}

// holds reports whether one commit leads to another.
func (r *refs) holds(tip, id git.ID) bool {
	return r.ancestry([]git.ID{tip}, []git.ID{id}).isHeld[id]
}

// releaseDropped releases the work of the commits that the last command has left without a ref.
func (w *world) releaseDropped(r *refs) {
	tips := r.tips()
	var ids []git.ID
	for _, each := range r.dropped {
		if !slices.Contains(tips, each.id) {
			ids = append(ids, each.id)
		}
	}
	if len(ids) == 0 {
		return
	}
	a := r.ancestry(tips, ids)
	if w.disk.err != nil {
		return // What has not been read may hold them.
	}
	for _, each := range r.dropped {
		commits, base := a.unheld(each.id)
		isLost := func(commit *git.Commit) bool { return !a.isRewritten(commit) }
		if !slices.ContainsFunc(commits, isLost) {
			continue
		}
		spots := r.spotsOf(r.changes(base, each.id))
		for _, commit := range commits {
			if made := r.made[commit.ID]; made != nil {
				spots = append(spots, spotsOfWorks(made.works)...)
			}
		}
		for _, s := range spots {
			s.perhaps = each.perhaps
			holder := counted(len(commits), "commit") + " of " + each.name
			// A whole history is more than its last text.
			isHistory := base == "" && len(commits) > 1
			w.released = append(w.released, release{spot: s, kind: committed, holder: holder, isCertain: isHistory})
		}
	}
}

func spotsOfWorks(works []*work) (spots []spot) {
	for _, each := range works {
		spots = append(spots, spot{path: each.path, work: each})
	}
	return spots
}
