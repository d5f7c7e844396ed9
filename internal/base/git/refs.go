package git

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// The prefixes of full ref names.
const (
	Heads   = "refs/heads/"
	Tags    = "refs/tags/"
	Remotes = "refs/remotes/"
)

const (
	maxListSize   = 32 << 20 // of packed-refs, and of a reflog
	maxLooseRefs  = 10_000
	maxSymbolicTo = 5 // git follows no longer chain of symbolic refs
)

// reftableHead is what the file HEAD holds where the real one is in a reftable.
const reftableHead = "ref: refs/heads/.invalid"

// The errors of reading refs.
var (
	ErrReftable    = errors.New("the repository's reftable cannot be read")
	errBadHead     = errors.New("HEAD names neither a branch nor a commit")
	errTooManyRefs = errors.New("the repository has too many loose refs")
)

// Refs reads the refs of a repository. It reads packed-refs once at most, and is not for concurrent use.
type Refs struct {
	repository *Repository
	common     string
	packed     map[string]ID
	table      *reftable // nil where the refs are files
	// Err is the first error. After one, a ref that was not found may still exist.
	Err error
}

// Refs returns a reader of the repository's refs.
func (r *Repository) Refs() *Refs {
	refs := &Refs{repository: r, common: r.Common()}
	refs.table, refs.Err = r.reftableIn(refs.common)
	return refs
}

// Head returns the branch that is checked out, or "" where HEAD is detached.
func (r *Repository) Head() (string, error) {
	data, err := r.machine.FS.ReadFile(r.Dir+"/HEAD", machine.MaxPath)
	if target, linkErr := r.machine.FS.Readlink(r.Dir + "/HEAD"); linkErr == nil {
		data = []byte("ref: " + target) // Early versions of git made HEAD a symlink.
	} else if err != nil {
		return "", err
	}
	text := strings.TrimSpace(string(data))
	if text == reftableHead {
		text = r.inReftable("HEAD")
	}
	target, isSymbolic := strings.CutPrefix(text, "ref:")
	branch, isBranch := strings.CutPrefix(strings.TrimSpace(target), Heads)
	switch {
	case isSymbolic && isBranch && IsValidRef(branch):
		return branch, nil
	case IsHash(text):
		return "", nil
	}
	return "", errBadHead
}

// Pointer returns the first object that a file such as HEAD, ORIG_HEAD or MERGE_HEAD names, or the empty ID.
func (r *Repository) Pointer(name string) ID {
	for word := range strings.FieldsSeq(cmp.Or(r.inReftable(name), r.text(r.Dir+"/"+name))) {
		return ParseID(word)
	}
	return ""
}

// inReftable returns a ref that the checkout keeps in a reftable of its own, or "".
func (r *Repository) inReftable(name string) string {
	table, err := r.reftableIn(r.Dir)
	if table == nil || err != nil {
		return ""
	}
	return table.refs[name]
}

// Log returns the values that HEAD or a ref with a full name has had, the latest first.
func (r *Repository) Log(name string) (values []ID) {
	folder := r.Common()
	if name == "HEAD" {
		folder = r.Dir
	}
	if table, _ := r.reftableIn(folder); table != nil { // Refs reports one that cannot be read.
		return table.log(name)
	}
	for line := range strings.Lines(r.text(folder + "/logs/" + name)) {
		_, rest, _ := strings.Cut(line, " ")
		value, _, _ := strings.Cut(rest, " ")
		values = append(values, ParseID(value))
	}
	slices.Reverse(values)
	return values
}

// Previous returns what was checked out before, by the reflog: a branch, a hash or "".
func (r *Repository) Previous() string {
	const marker = "\tcheckout: moving from "
	log := r.text(r.Dir + "/logs/HEAD")
	start := strings.LastIndex(log, marker)
	if start < 0 {
		return ""
	}
	name, _, _ := strings.Cut(log[start+len(marker):], " ")
	return name
}

// Rebasing returns the branch that an unfinished rebase will move, or "".
func (r *Repository) Rebasing() string {
	for _, folder := range []string{"rebase-merge", "rebase-apply"} {
		if branch, ok := strings.CutPrefix(r.line(r.Dir+"/"+folder+"/head-name"), Heads); ok {
			return branch
		}
	}
	return ""
}

// IsBusy reports whether a lock or an unfinished operation could stop a switch of branches.
func (r *Repository) IsBusy() bool {
	signs := []string{
		"index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply",
	}
	return slices.ContainsFunc(signs, func(name string) bool { return r.machine.Exists(r.Dir + "/" + name) })
}

// Resolve follows symbolic refs from a full name. It returns the last name, and whether that ref exists.
func (r *Refs) Resolve(name string) (string, bool) {
	name, _, exists := r.follow(name)
	return name, exists
}

// Value returns the object of the ref with a full name. A symbolic ref has none of its own.
func (r *Refs) Value(name string) ID {
	last, id, _ := r.follow(name)
	if last != name {
		return ""
	}
	return id
}

func (r *Refs) follow(name string) (last string, id ID, exists bool) {
	for range maxSymbolicTo {
		if !IsValidRef(name) {
			break
		}
		text, err := r.loose(name)
		if err != nil {
			r.note(err)
			id, exists = r.packedRefs()[name]
			return name, id, exists
		}
		target, isSymbolic := strings.CutPrefix(text, "ref:")
		if !isSymbolic {
			return name, ParseID(strings.TrimSpace(target)), true
		}
		name = strings.TrimSpace(target)
	}
	return name, "", false
}

// loose returns what a ref's own file holds, or its record in a reftable.
func (r *Refs) loose(name string) (string, error) {
	if r.table == nil {
		data, err := r.repository.machine.FS.ReadFile(r.common+"/"+name, machine.MaxPath)
		return string(data), err
	}
	if text, exists := r.table.refs[name]; exists {
		return text, nil
	}
	return "", fs.ErrNotExist
}

// List returns the full names that start with a prefix, sorted.
func (r *Refs) List(prefix string) []string {
	found := map[string]bool{}
	folder, _ := path.Split(prefix)
	if !strings.HasPrefix(folder, "refs/") || strings.Contains(folder, "..") {
		folder = "refs/"
	}
	r.addLoose(folder, found)
	for name := range r.packedRefs() {
		found[name] = true
	}
	maps.DeleteFunc(found, func(name string, _ bool) bool {
		return !strings.HasPrefix(name, prefix) || !IsValidRef(name)
	})
	return slices.Sorted(maps.Keys(found))
}

func (r *Refs) addLoose(folder string, found map[string]bool) {
	if r.table != nil {
		for name := range r.table.refs {
			found[name] = true
		}
		return
	}
	entries, err := r.repository.machine.FS.ReadDir(r.common + "/" + folder)
	r.note(err)
	for _, entry := range entries {
		switch {
		case len(found) == maxLooseRefs:
			r.note(errTooManyRefs)
			return
		case entry.IsDir():
			r.addLoose(folder+entry.Name()+"/", found)
		default:
			found[folder+entry.Name()] = true
		}
	}
}

func (r *Refs) packedRefs() map[string]ID {
	if r.packed != nil {
		return r.packed
	}
	r.packed = map[string]ID{}
	data, err := r.repository.machine.FS.ReadFile(r.common+"/packed-refs", maxListSize)
	r.note(err)
	for line := range strings.Lines(string(data)) {
		if hash, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "refs/") {
			r.packed[name] = ParseID(hash)
		}
	}
	return r.packed
}

// note keeps an error, unless it only says that there is no ref of some name.
func (r *Refs) note(err error) {
	if r.Err == nil && !machine.Absent(err) && !errors.Is(err, machine.ErrNotRegular) {
		r.Err = err
	}
}

// FullNames returns the refs that a short name may mean, in git's order of preference.
func FullNames(short string) []string {
	if strings.HasPrefix(short, "refs/") {
		return []string{short}
	}
	return []string{"refs/" + short, Tags + short, Heads + short, Remotes + short, Remotes + short + "/HEAD"}
}

// IsHash reports whether a word is the full name of an object.
func IsHash(word string) bool {
	const sha1, sha256 = 40, 64
	hasLength := len(word) == sha1 || len(word) == sha256
	return hasLength && strings.Trim(word, "0123456789abcdef") == ""
}

// IsValidRef reports whether git allows a name for a ref.
func IsValidRef(name string) bool {
	isForbidden := func(c rune) bool { return c <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", c) }
	hasForbidden := strings.ContainsFunc(name, isForbidden) || strings.Contains(name, "..")
	if hasForbidden || strings.Contains(name, "@{") || name == "@" || strings.HasSuffix(name, ".") {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}
