package loss

import (
	"bytes"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// maxHashedSize bounds a file that is read to compare it. A larger one is taken to differ.
const maxHashedSize = 256 << 20

// checkout is a working tree with its index, as they are on the disk.
type checkout struct {
	*git.Repository
	disk  *disk
	store *store

	entries   []git.IndexEntry
	indexErr  error
	indexRead bool
	// indexTime is in nanoseconds. A file that is no older may have changed without a new time.
	indexTime int64
	settings  *git.Config
}

// store is what the checkouts of one repository share.
type store struct {
	common  string
	objects *git.Objects
	// blobs are the works that are blobs. Each has to keep its identity.
	blobs map[blobKey]*work
}

type checkoutKey struct{ dir, top string }

type blobKey struct {
	path string
	id   git.ID
}

// checkout returns nil for nil.
func (d *disk) checkout(repository *git.Repository) *checkout {
	if repository == nil {
		return nil
	}
	m := d.machine
	key := checkoutKey{dir: m.Resolve(repository.Dir), top: m.Resolve(repository.Top)}
	if known := d.checkouts[key]; known != nil {
		return known
	}
	repository = git.Open(m, key.dir, key.top)
	common := m.Resolve(repository.Common())
	if d.stores[common] == nil {
		d.stores[common] = &store{
			common:  common,
			objects: repository.Objects(),
			blobs:   map[blobKey]*work{},
		}
	}
	d.checkouts[key] = &checkout{Repository: repository, disk: d, store: d.stores[common]}
	return d.checkouts[key]
}

func (c *checkout) config() *git.Config {
	if c.settings == nil {
		config := c.Config()
		c.settings = &config
	}
	return c.settings
}

func (c *checkout) index() []git.IndexEntry {
	if !c.indexRead {
		c.indexRead = true
		c.entries, c.indexErr = c.Index()
		if info, err := c.disk.machine.FS.Stat(c.Dir + "/index"); err == nil {
			c.indexTime = info.ModTime().UnixNano()
		}
	}
	c.disk.note(c.indexErr)
	return c.entries
}

// headTree returns the tree of HEAD, which is empty before the first commit.
func (c *checkout) headTree() git.ID {
	branch, err := c.Head()
	c.disk.note(err)
	id := c.Pointer("HEAD")
	if branch != "" {
		id = c.Refs().Value(git.Heads + branch)
	}
	if id == "" {
		return ""
	}
	commit, err := c.store.objects.Commit(id)
	if err != nil {
		c.disk.note(err)
		return ""
	}
	return commit.Tree
}

// relative returns a path from the top of the checkout.
func (c *checkout) relative(name string) string {
	rest, _ := machine.Below(c.Top, name)
	return rest
}

func (c *checkout) absolute(name string) string { return path.Join(c.Top, name) }

// firstFrom returns the first entry whose path is not before one, or nil.
func (c *checkout) firstFrom(relative string) *git.IndexEntry {
	entries := c.index()
	compare := func(entry git.IndexEntry, name string) int { return strings.Compare(entry.Path, name) }
	if i, _ := slices.BinarySearchFunc(entries, relative, compare); i < len(entries) {
		return &entries[i]
	}
	return nil
}

// entry returns a file's entry of the index, or nil.
func (c *checkout) entry(name string) *git.IndexEntry {
	relative := c.relative(name)
	if entry := c.firstFrom(relative); entry != nil && entry.Path == relative {
		return entry
	}
	return nil
}

func (c *checkout) tracksBelow(dir string) bool {
	prefix := c.relative(dir) + "/"
	entry := c.firstFrom(prefix)
	return entry != nil && strings.HasPrefix(entry.Path, prefix)
}

// blobWork returns the work that a change in a tree or in the index is.
func (c *checkout) blobWork(change git.Change) *work {
	key := blobKey{path: change.Path, id: change.After}
	if c.store.blobs[key] == nil {
		c.store.blobs[key] = &work{
			kind:       changed,
			path:       c.absolute(change.Path),
			checkout:   c,
			blob:       change.After,
			base:       change.Before,
			isEditable: true,
		}
	}
	return c.store.blobs[key]
}

// changedFiles returns the work in those tracked files that some pathspecs pick.
func (d *disk) changedFiles(c *checkout, specs git.Pathspecs) (found []*work) {
	const batch, maxWorkers = 256, 8
	entries := c.index()
	infos := make([]fs.FileInfo, len(entries))
	var next atomic.Int64
	compareBatches := func() {
		for start := int(next.Add(batch)) - batch; start < len(entries); start = int(next.Add(batch)) - batch {
			for i := start; i < min(start+batch, len(entries)); i++ {
				if !entries[i].Skipped && specs.Match(entries[i].Path) && !d.isLate() {
					infos[i] = d.compare(c, &entries[i])
				}
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, maxWorkers, len(entries)/batch) {
		workers.Go(compareBatches)
	}
	compareBatches()
	workers.Wait()
	d.spend(0)
	for i, info := range infos {
		if info != nil {
			found = append(found, d.keepChange(c, c.absolute(entries[i].Path), info))
		}
	}
	return found
}

// compare returns a tracked file's info if it holds something that the index lacks, or else nil.
// It is safe for concurrent use.
func (d *disk) compare(c *checkout, entry *git.IndexEntry) fs.FileInfo {
	if !entry.IsFile() {
		return nil
	}
	name := strings.TrimSuffix(c.Top, "/") + "/" + entry.Path
	info, err := d.machine.FS.Stat(name)
	if err != nil || !hasContent(info) {
		return nil
	}
	modTime := info.ModTime().UnixNano()
	if entry.ModTime%1e9 == 0 {
		modTime -= modTime % 1e9 // Some builds of git keep whole seconds.
	}
	looksSame := uint32(info.Size()) == entry.Size && modTime == entry.ModTime && !entry.Intended
	if looksSame && entry.ModTime < c.indexTime {
		return nil
	}
	if d.hasBlob(name, entry.ID) || (entry.Unmerged && d.hasConflict(name)) {
		return nil
	}
	return info
}

// blobOf returns the name that a file would have as a blob, or the empty ID.
func (d *disk) blobOf(name string, like git.ID) git.ID {
	file, err := machine.Open(d.machine.FS, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	if file.Size() > maxHashedSize {
		return ""
	}
	id, err := git.BlobID(file, file.Size(), like)
	if err != nil {
		return ""
	}
	return id
}

// hasBlob reports whether a file is a blob, as it is or as git stores its line ends.
func (d *disk) hasBlob(name string, id git.ID) bool {
	if d.blobOf(name, id) == id {
		return true
	}
	data := d.text(name)
	if !bytes.Contains(data, []byte("\r\n")) {
		return false
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	stored, _ := git.BlobID(bytes.NewReader(data), int64(len(data)), id) // Memory cannot fail to be read.
	return stored == id
}

// hasConflict reports whether a file is as a merge has left it, which git can make again.
func (d *disk) hasConflict(name string) bool {
	data := d.text(name)
	return bytes.HasPrefix(data, []byte("<<<<<<< ")) || bytes.Contains(data, []byte("\n<<<<<<< "))
}

// text returns a file's content. One that is too large or cannot be read holds nothing that is looked for.
func (d *disk) text(name string) []byte {
	data, _ := d.machine.FS.ReadFile(name, maxTextSize)
	return data
}
