package history

import (
	"bufio"
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf16"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/machine"
)

const extension = ".jsonl"

// Transcripts is a [Source] that reads the files in which Claude Code keeps its sessions.
// They are read from the disk, since a [machine.FS] does not stream.
type Transcripts struct {
	// Project, if set, leaves out the sessions that started outside this folder.
	Project string
	// Since leaves out earlier calls.
	Since time.Time
	// OnWatched, if set, is given the watch's lines of an audit log. They are about processes, and are no calls.
	OnWatched func(*audit.Record)

	machine          *machine.Machine
	files            []string
	total            int64
	done, unreadable atomic.Int64

	skipping sync.Mutex
	skipped  []string
}

// FindTranscripts lists the transcripts at some paths: files, or folders to search.
func FindTranscripts(m *machine.Machine, paths []string) (*Transcripts, error) {
	t := &Transcripts{machine: m}
	sizes := map[string]int64{}
	for _, name := range paths {
		top := m.Native(m.Resolve(name))
		err := filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
			wanted := file == top || strings.HasSuffix(file, extension) // A file that is named may have any name.
			if err != nil || entry.IsDir() || !wanted {
				return err
			}
			info, err := os.Stat(file)
			if err == nil && info.Mode().IsRegular() {
				sizes[m.Abs("/", file)] = info.Size()
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for file, size := range sizes {
		t.files = append(t.files, file)
		t.total += size
	}
	// A session's file sorts just before those of its subagents.
	slices.SortFunc(t.files, func(a, b string) int {
		return cmp.Or(cmp.Compare(sessionOf(a), sessionOf(b)), cmp.Compare(a, b))
	})
	return t, nil
}

// sessionOf returns the main file of the session that a file belongs to, without its extension.
func sessionOf(file string) string {
	if i := strings.LastIndex(file, "/subagents/"); i >= 0 {
		return file[:i]
	}
	return strings.TrimSuffix(file, extension)
}

// FoldersOf returns the folders in which Claude Code may keep the sessions that started in
// or below dir. Their names are ambiguous, so set [Transcripts.Project] too.
func FoldersOf(m *machine.Machine, config, dir string) (folders []string, err error) {
	prefix := slugOf(m.Native(dir))
	projects := path.Join(config, "projects")
	entries, err := m.FS.ReadDir(projects)
	if machine.Absent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			folders = append(folders, path.Join(projects, entry.Name()))
		}
	}
	return folders, err
}

// slugOf returns how Claude Code starts the name of a project's folder. It writes a dash for
// each UTF-16 unit that is not an ASCII letter or digit, and cuts a long name short.
func slugOf(dir string) string {
	const maxSlug = 200
	slug := utf16.Encode([]rune(dir))
	for i, c := range slug {
		isDigit := '0' <= c && c <= '9'
		isLower := 'a' <= c && c <= 'z'
		isUpper := 'A' <= c && c <= 'Z'
		if !isDigit && !isLower && !isUpper {
			slug[i] = '-'
		}
	}
	return string(utf16.Decode(slug[:min(len(slug), maxSlug)]))
}

// Progress implements [Source].
func (t *Transcripts) Progress() Progress {
	t.skipping.Lock()
	defer t.skipping.Unlock()
	skipped := slices.Sorted(slices.Values(t.skipped))
	return Progress{Done: t.done.Load(), Total: t.total, Unreadable: t.unreadable.Load(), Skipped: skipped}
}

// skip records a file that is not JSON lines.
func (t *Transcripts) skip(file string) {
	t.skipping.Lock()
	defer t.skipping.Unlock()
	t.skipped = append(t.skipped, file)
}

// Read implements [Source]. Each core takes one session at a time.
func (t *Transcripts) Read(visit func(Call)) error {
	const bufferSize = 256 << 10
	sessions := make(chan []string)
	ids := &seen{}
	errs := make([]error, runtime.GOMAXPROCS(0))
	var readers sync.WaitGroup
	for i := range errs {
		readers.Go(func() {
			rows := &rowReader{buffered: bufio.NewReaderSize(nil, bufferSize), counts: t}
			for files := range sessions {
				s := session{Transcripts: t, rows: rows, ids: ids, visit: visit}
				for _, file := range files {
					errs[i] = cmp.Or(errs[i], s.read(file))
				}
			}
		})
	}
	for rest := t.files; len(rest) > 0; {
		n := 1
		for n < len(rest) && sessionOf(rest[n]) == sessionOf(rest[0]) {
			n++
		}
		sessions <- rest[:n]
		rest = rest[n:]
	}
	close(sessions)
	readers.Wait()
	return cmp.Or(errs...)
}
