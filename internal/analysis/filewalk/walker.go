package filewalk

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// The bounds on all that one [Walker] does. The count gives the same call on the same disk
// the same verdict. The clock is the last resort, for a disk that hangs.
const (
	maxEntries = 500_000
	maxTime    = 4 * time.Second
	pathUnit   = 128  // a path counts as one more entry for each so many bytes
	textUnit   = 1024 // and so does a file that is read
	openCost   = 8    // in entries
)

// ErrTooLarge is the error of a walk that passed a bound.
var ErrTooLarge = errors.New("there are too many files to check")

// Walker reads folders for one call.
type Walker struct {
	Machine *machine.Machine
	// Err is set once a bound is passed. From then on every folder looks empty.
	Err error

	entries int
	started time.Time
	globs   map[globKey][]string
	indexes map[string]indexReader
}

type globKey struct {
	pattern string
	dots    bool
}

// list returns a folder's entries. What cannot be listed, the program cannot list either.
func (w *Walker) list(dir string) []fs.DirEntry {
	if !w.InBounds() {
		return nil
	}
	entries, _ := w.Machine.FS.ReadDir(dir)
	w.count(dir, entries)
	return entries
}

func (w *Walker) count(dir string, entries []fs.DirEntry) {
	w.entries += 1 + len(entries)*(1+len(dir)/pathUnit)
}

// listAll reads several folders, side by side once the walk is large enough to gain by it.
// It counts nothing: the caller does, in an order that is the same each time.
func (w *Walker) listAll(dirs []string) [][]fs.DirEntry {
	const largeWalk, maxWorkers = 2000, 8
	lists := make([][]fs.DirEntry, len(dirs))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(dirs)); i = next.Add(1) - 1 {
			lists[i], _ = w.Machine.FS.ReadDir(dirs[i])
		}
	}
	var workers sync.WaitGroup
	if w.entries > largeWalk {
		for range min(runtime.GOMAXPROCS(0), maxWorkers, len(dirs)) - 1 {
			workers.Go(work)
		}
	}
	work()
	workers.Wait()
	return lists
}

// ReadFile reads a file within the walker's bounds.
func (w *Walker) ReadFile(name string, limit int) ([]byte, error) {
	inBounds := w.spend(openCost)
	if !inBounds {
		return nil, w.Err
	}
	data, err := w.Machine.FS.ReadFile(name, limit)
	w.entries += len(data) / textUnit
	return data, err
}

// InBounds reports whether there is still time to work on what the walker finds.
func (w *Walker) InBounds() bool { return w.spend(0) }

func (w *Walker) spend(entries int) bool {
	if w.started.IsZero() {
		w.started = time.Now()
	}
	w.entries += entries
	if w.entries > maxEntries || time.Since(w.started) > maxTime {
		w.Err = ErrTooLarge
	}
	return w.Err == nil
}

// Glob returns the paths that an absolute shell pattern matches, sorted. A wildcard
// matches a leading dot only with dots set. ** crosses folders, as it does in zsh.
func (w *Walker) Glob(pattern string, dots bool) []string {
	key := globKey{pattern: pattern, dots: dots}
	if _, known := w.globs[key]; !known {
		if w.globs == nil {
			w.globs = map[globKey][]string{}
		}
		w.globs[key] = w.expand(pattern, dots)
	}
	return slices.Clone(w.globs[key])
}

func (w *Walker) expand(pattern string, dots bool) []string {
	paths := []string{""}
	segments := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	for i, segment := range segments {
		last := i == len(segments)-1
		name, literal := glob.Literal(segment)
		var next []string
		for _, dir := range paths {
			inBounds := w.spend(1 + (len(dir)+len(segment))/pathUnit)
			switch {
			case !inBounds:
				return nil
			case !literal:
				next = w.appendMatches(next, dir, segment, dots, last)
			case !last || w.holds(dir, name):
				next = append(next, dir+"/"+name)
			}
		}
		paths = next
	}
	slices.Sort(paths)
	return paths
}

// holds reports whether a folder has an entry. The empty name, after a final slash, asks for a folder.
func (w *Walker) holds(dir, name string) bool {
	return w.Machine.Exists(dir+"/"+name) && (name != "" || w.Machine.IsDir(dir))
}

// appendMatches adds the paths in a folder that one segment of a glob matches.
func (w *Walker) appendMatches(paths []string, dir, segment string, dots, last bool) []string {
	deep := segment == "**" && !last
	if deep {
		paths = append(paths, dir)
	}
	dots = dots || strings.HasPrefix(segment, ".")
	for _, entry := range w.list(dir + "/") {
		name := entry.Name()
		isHidden := name[0] == '.' && !dots
		outOfTime := len(segment) > pathUnit && !w.InBounds() // Only a long pattern is slow to match.
		if isHidden || outOfTime {
			continue
		}
		fitsPlace := last || !entry.Type().IsRegular() // A file has nothing below it.
		switch {
		case deep && entry.IsDir():
			paths = w.appendMatches(paths, dir+"/"+name, segment, dots, last)
		case !deep && fitsPlace && glob.Name(segment, name):
			paths = append(paths, dir+"/"+name)
		}
	}
	return paths
}

func join(dir, name string) string {
	switch {
	case dir == "" || name == "":
		return dir + name
	case dir == "/":
		return "/" + name
	}
	return dir + "/" + name
}

func rootEntry(root string, isDir bool) Entry {
	return Entry{Path: root, Name: path.Base(root), IsDir: isDir}
}
