package diff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// errOutside is the error for a file that a revision only points to.
var errOutside = errors.New("it is in a submodule, or behind a link that leaves the repository")

// Revision is a tree in git's object store. Files are fetched when they are read.
type Revision struct {
	// Err is the first failure of git since the revision was opened. With one, a comparison
	// may have missed a file.
	Err error

	git func(args ...string) ([]byte, error)
	// Below revisionTop, each file holds its object's name and size, and each link its object's name.
	listing machine.Memory
	paths   []string
	blobs   map[string][]byte
	outside map[string]string // the paths that were asked for and lead out of the revision, and where to
}

// revisionTop is where a revision's listing is put, so that a link can be seen to leave it.
const revisionTop = "/revision"

// runGit runs git's plumbing, which applies no filter and calls no hook. It lets git reach no
// other repository.
func runGit(ctx context.Context, m *machine.Machine, dir string, args ...string) ([]byte, error) {
	options := []string{"--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false"}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Dir = m.Native(dir)
	// A partial clone would fetch what it lacks, through commands that its configuration names.
	command.Env = append(slices.Clone(m.Env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	output, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = fmt.Errorf("git: %s", bytes.TrimSpace(failed.Stderr))
	}
	return output, err
}

// SplitRange returns the two revisions of A..B or A...B, as git diff reads them. Any other name is one revision.
func SplitRange(ctx context.Context, m *machine.Machine, dir, name string) ([]string, error) {
	from, to, isRange := strings.Cut(name, "..")
	if !isRange {
		return []string{name}, nil
	}
	to, sinceFork := strings.CutPrefix(to, ".")
	from = cmp.Or(from, "HEAD")
	to = cmp.Or(to, "HEAD")
	if !sinceFork {
		return []string{from, to}, nil
	}
	base, err := runGit(ctx, m, dir, "merge-base", "--end-of-options", from, to)
	if err != nil {
		const hint = "in a shallow clone, fetch more of their history"
		return nil, fmt.Errorf("cannot find where %s left %s (%w); %s", to, from, err, hint)
	}
	return []string{strings.TrimSpace(string(base)), to}, nil
}

// OpenRevision lists a revision of the repository around a folder.
func OpenRevision(ctx context.Context, m *machine.Machine, dir, name string) (*Revision, error) {
	r := &Revision{blobs: map[string][]byte{}, outside: map[string]string{}}
	r.git = func(args ...string) ([]byte, error) { return runGit(ctx, m, dir, args...) }
	if strings.HasPrefix(name, "-") {
		return nil, errors.New("no revision starts with -")
	}
	listing, err := r.git("ls-tree", "-r", "-z", "--long", "--full-tree", name)
	if err != nil {
		return nil, err
	}
	r.listing.AddDir(revisionTop)
	for line := range strings.SplitSeq(strings.TrimSuffix(string(listing), "\x00"), "\x00") {
		r.addListed(line)
	}
	return r, nil
}

// The modes by which git tells the entries of a tree apart.
const (
	submoduleMode  = "160000"
	linkMode       = "120000"
	executableMode = "100755"
)

// addListed takes one line of ls-tree: a mode, a type, an object, a size, and after a tab the path.
func (r *Revision) addListed(line string) {
	about, name, _ := strings.Cut(line, "\t")
	fields := strings.Fields(about)
	if len(fields) < 4 {
		return
	}
	object := fields[2]
	content := []byte(object + " " + fields[3])
	// Cleaning the path first keeps a ".." in it below the top.
	name = path.Join(revisionTop, path.Join("/", name))
	r.paths = append(r.paths, strings.TrimPrefix(name, revisionTop))
	switch fields[0] {
	case submoduleMode:
		r.listing.AddLink(name, "/submodule/"+object)
	case linkMode:
		r.listing.AddLink(name, object)
	case executableMode:
		r.listing.AddFile(name, content, 0o755)
	default:
		r.listing.AddFile(name, content, 0o644)
	}
}

// resolve returns a path's name in the listing.
func (r *Revision) resolve(name string) (string, error) {
	m := machine.Machine{FS: links{Memory: &r.listing, revision: r}}
	resolved := m.Resolve(path.Join(revisionTop, name))
	if !machine.Within(revisionTop, resolved) {
		r.outside[name] = resolved
		return "", errOutside
	}
	return resolved, nil
}

// links is a listing that fetches a link's target when it is followed.
type links struct {
	*machine.Memory
	revision *Revision
}

func (l links) Readlink(name string) (string, error) {
	object, err := l.Memory.Readlink(name)
	if err != nil || path.IsAbs(object) {
		return object, err
	}
	target, _ := l.revision.blob(object) // A failure is kept in Err.
	return string(target), nil
}

func (r *Revision) blob(object string) ([]byte, error) {
	if data := r.blobs[object]; data != nil {
		return data, nil
	}
	data, err := r.git("cat-file", "blob", object)
	r.blobs[object] = data
	r.Err = cmp.Or(r.Err, err)
	return data, err
}

// Unseen reports what a comparison has looked for in two revisions and could not read, where
// the two do not point to the same place.
func Unseen(before, after *Revision) (changes Changes) {
	either := maps.Clone(before.outside)
	maps.Copy(either, after.outside)
	lastReported := ""
	for _, name := range slices.Sorted(maps.Keys(either)) {
		insideReported := lastReported != "" && machine.Within(lastReported, name)
		if insideReported || before.outside[name] == after.outside[name] {
			continue
		}
		lastReported = name
		what := "cannot be compared: " + errOutside.Error()
		changes = append(changes, Change{Kind: File, Widens: true, Undecided: true, Subject: name[1:], What: what})
	}
	return changes
}

// object returns the name and size of a file's content.
func (r *Revision) object(name string) (object string, size int, err error) {
	name, err = r.resolve(name)
	if err != nil {
		return "", 0, err
	}
	content, err := r.listing.ReadFile(name, 1<<10)
	object, number, _ := strings.Cut(string(content), " ")
	size, _ = strconv.Atoi(number) // Git gives none for an object that it lacks, and then fails to read it.
	return object, size, err
}

// Paths implements [Tree].
func (r *Revision) Paths() ([]string, error) { return r.paths, nil }

// ReadFile implements [Tree].
func (r *Revision) ReadFile(name string, limit int) ([]byte, error) {
	object, size, err := r.object(name)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("larger than the limit of %d KiB", limit>>10)
	}
	return r.blob(object)
}

// ReadDir implements [Tree].
func (r *Revision) ReadDir(name string) ([]fs.DirEntry, error) {
	name, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	return r.listing.ReadDir(name)
}

// Stat implements [Tree].
func (r *Revision) Stat(name string) (fs.FileInfo, error) {
	resolved, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	info, err := r.listing.Stat(resolved)
	if err != nil || info.IsDir() {
		return info, err
	}
	_, size, err := r.object(name)
	return sized{FileInfo: info, size: int64(size)}, err
}

type sized struct {
	fs.FileInfo
	size int64
}

func (s sized) Size() int64 { return s.size }
