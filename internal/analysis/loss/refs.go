package loss

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/base/git"
)

const stashRef = "refs/stash"

// refs are the refs, the HEADs and the stashes of one repository in a world.
type refs struct {
	disk *disk
	// checkout is any one of the repository's.
	checkout *checkout

	values map[string]git.ID
	// heads are by the git folder of their checkout.
	heads map[string]head
	// stashes has the latest first.
	stashes []*stash
	// made are the commits that the line makes.
	made map[git.ID]*madeCommit
	// fetched is set once the line may have fetched refs that the disk lacks.
	fetched bool
	err     error

	// dropped are the values that the last command has taken from refs.
	dropped []tip
}

// head is a branch, or else a commit.
type head struct {
	branch   string
	detached git.ID
	// previous is the branch that "-" means.
	previous string
}

// tip is a value that a ref has had.
type tip struct {
	id      git.ID
	name    string
	perhaps bool
}

// madeCommit stands for a commit that does not exist yet. Its tree is that of its first parent.
type madeCommit struct {
	git.Commit
	works []*work
}

func (w *world) refsOf(c *checkout) *refs {
	if w.refs[c.store] == nil {
		w.refs[c.store] = readRefs(c)
	}
	r := w.refs[c.store]
	if _, isKnown := r.heads[c.Dir]; !isKnown {
		r.readHead(c.Repository)
	}
	w.disk.note(r.err)
	return r
}

func readRefs(c *checkout) *refs {
	r := &refs{
		disk:     c.disk,
		checkout: c,
		values:   map[string]git.ID{},
		heads:    map[string]head{},
		made:     map[git.ID]*madeCommit{},
	}
	reader := c.Refs()
	for _, name := range reader.List("refs/") {
		if id := reader.Value(name); id != "" && name != stashRef {
			r.values[name] = id
		}
	}
	stashes := c.Log(stashRef)
	if latest := reader.Value(stashRef); len(stashes) == 0 && latest != "" {
		stashes = []git.ID{latest}
	}
	for _, id := range stashes {
		r.stashes = append(r.stashes, &stash{id: id})
	}
	for _, each := range c.Checkouts() {
		r.readHead(each)
	}
	r.err = reader.Err
	return r
}

func (r *refs) readHead(repository *git.Repository) {
	branch, _ := repository.Head() // A HEAD that cannot be read holds nothing.
	r.heads[r.disk.machine.Resolve(repository.Dir)] = head{branch: branch, detached: repository.Pointer("HEAD")}
}

// names returns the full names that start with a prefix, sorted.
func (r *refs) names(prefix string) []string {
	lacksPrefix := func(name string) bool { return !strings.HasPrefix(name, prefix) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.values)), lacksPrefix)
}

func (r *refs) valueOf(h head) git.ID {
	if h.branch == "" {
		return h.detached
	}
	return r.values[git.Heads+h.branch]
}

// set gives a ref a value. The empty one deletes it.
func (r *refs) set(name string, id git.ID, perhaps bool) {
	if old := r.values[name]; old != id {
		r.drop(tip{id: old, name: shortName(name), perhaps: perhaps})
	}
	r.values[name] = id
	if id == "" {
		delete(r.values, name)
	}
}

func (r *refs) drop(old tip) {
	if old.id != "" {
		r.dropped = append(r.dropped, old)
	}
}

func shortName(name string) string {
	for _, prefix := range []string{git.Heads, git.Tags, git.Remotes} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

// tips returns the commits that hold others: those of the HEADs first, and those of the tags last.
func (r *refs) tips() (ids []git.ID) {
	ids = append(ids, r.valueOf(r.heads[r.checkout.Dir]))
	for _, dir := range slices.Sorted(maps.Keys(r.heads)) {
		ids = append(ids, r.valueOf(r.heads[dir]))
	}
	for _, name := range r.names("") {
		// These only mark a place for a while.
		if !strings.HasPrefix(name, "refs/bisect/") && !strings.HasPrefix(name, "refs/prefetch/") {
			ids = append(ids, r.values[name])
		}
	}
	seen := map[git.ID]bool{"": true}
	return slices.DeleteFunc(ids, func(id git.ID) bool {
		isRepeated := seen[id]
		seen[id] = true
		return isRepeated
	})
}

// anyID returns some object of the disk, which shows the repository's hash function.
func (r *refs) anyID() git.ID {
	for _, id := range r.tips() {
		if r.made[id] == nil {
			return id
		}
	}
	return ""
}

// commit returns a commit of the disk or of the line, or nil.
func (r *refs) commit(id git.ID) *git.Commit {
	if made := r.made[id]; made != nil {
		return &made.Commit
	}
	if id == "" {
		return nil
	}
	commit, err := r.checkout.store.objects.Commit(id)
	if !errors.Is(err, git.ErrNoCommit) {
		r.disk.note(err)
	}
	return commit
}

func (r *refs) treeOf(id git.ID) git.ID {
	if commit := r.commit(id); commit != nil {
		return commit.Tree
	}
	return ""
}

// makeCommit returns a new commit. Empty parents are left out.
func (r *refs) makeCommit(works []*work, parents ...git.ID) git.ID {
	made := &madeCommit{works: works}
	made.ID = git.ID("made " + strconv.Itoa(len(r.made)))
	made.Time = math.MaxInt64
	made.Parents = slices.DeleteFunc(parents, func(id git.ID) bool { return id == "" })
	if len(made.Parents) > 0 {
		made.Tree = r.treeOf(made.Parents[0])
	}
	r.made[made.ID] = made
	return made.ID
}

// changes returns the files that one commit has, and another has not or has otherwise. Either may be empty.
func (r *refs) changes(before, after git.ID) []git.Change {
	changes, err := r.checkout.store.objects.Changes(r.treeOf(before), r.treeOf(after))
	r.disk.note(err)
	r.disk.spend(len(changes) / cheap)
	return slices.DeleteFunc(changes, func(change git.Change) bool { return change.After == "" })
}

// madeBelow returns the commits of the line that some tips lead to.
func (r *refs) madeBelow(tips ...git.ID) (found []*madeCommit) {
	for waiting := slices.Clone(tips); len(waiting) > 0; waiting = waiting[1:] {
		if made := r.made[waiting[0]]; made != nil && !slices.Contains(found, made) {
			found = append(found, made)
			waiting = append(waiting, made.Parents...)
		}
	}
	return found
}
