package loss

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
)

const (
	// recent is how long a file that git lacks is taken for the agent's own.
	recent = 24 * time.Hour
	// The bounds on all that is read for one line. The clock is the last resort, for a slow disk.
	maxCost = 300_000 // in files, folders and commits
	maxTime = 3 * time.Second
	// enoughWork is after how many files with work a removal is not searched further.
	enoughWork = 10_000
	// cheap is how many steps in memory cost as much as one read.
	cheap = 16
	// maxTextSize bounds a file whose lines are compared.
	maxTextSize = 4 << 20
)

var errTooMuch = errors.New("there is too much to check in time")

// disk is the machine as it is before the line runs. It reads each thing once.
type disk struct {
	machine *machine.Machine
	start   string
	started time.Time
	cost    int
	// err is the first error since the command that is being applied began.
	err error

	realPaths map[string]string
	zoneRoots map[string]zone
	folders   map[string]*folder
	checkouts map[checkoutKey]*checkout
	stores    map[string]*store
	// works are those that have been found, by path. Each has to keep its identity.
	works map[string]*work
}

func newDisk(m *machine.Machine, start string) *disk {
	return &disk{
		machine:   m,
		start:     start,
		started:   time.Now(),
		realPaths: map[string]string{},
		folders:   map[string]*folder{},
		checkouts: map[checkoutKey]*checkout{},
		stores:    map[string]*store{},
		works:     map[string]*work{},
	}
}

func (d *disk) close() {
	for _, each := range d.stores {
		each.objects.Close()
	}
}

// note keeps the first error, which may be nil.
func (d *disk) note(err error) {
	if d.err == nil {
		d.err = err
	}
}

// spend counts some work, and reports whether it is within the bounds.
func (d *disk) spend(cost int) bool {
	d.cost += cost
	if d.cost > maxCost || d.isLate() {
		d.note(errTooMuch)
		return false
	}
	return true
}

func (d *disk) isLate() bool { return time.Since(d.started) > maxTime }

// resolve follows the symlinks of a path. The last name is followed only if asked for, or if a slash comes after it.
func (d *disk) resolve(name string, followsLast bool) string {
	dir, last := path.Split(name)
	if followsLast || last == "" || last == "." || last == ".." {
		return d.realPath(name)
	}
	return path.Join(d.realPath(dir), last)
}

func (d *disk) realPath(name string) string {
	if d.realPaths[name] == "" {
		d.realPaths[name] = d.machine.Resolve(name)
	}
	return d.realPaths[name]
}

// workAt returns the work in a file, or nil. The folders of its path are no symlinks.
func (d *disk) workAt(name string) *work {
	if known := d.works[name]; known != nil {
		return known
	}
	// Most writes make a new file, and are spared the look at git's state.
	_, err := d.machine.FS.Stat(name)
	if machine.Absent(err) || d.machine.IsLink(name) {
		return nil
	}
	return d.examine(name)
}

// examine is workAt for what is known to be no symlink.
func (d *disk) examine(name string) *work {
	if d.zoneOf(name) == temporary {
		return nil
	}
	f := d.folder(path.Dir(name))
	if f.gitFolder != "" {
		return nil
	}
	if path.Base(name) == ".git" {
		return d.gitFolderWork(name, d.folder(path.Dir(name)).checkout)
	}
	if f.checkout != nil {
		if entry := f.checkout.entry(name); entry != nil {
			return d.keepChange(f.checkout, name, d.compare(f.checkout, entry))
		}
	}
	kind, counts := d.kindOfUntracked(f, name)
	if !counts {
		return nil
	}
	info, err := d.machine.FS.Stat(name)
	if !machine.Absent(err) {
		d.note(err)
	}
	if err != nil || !hasContent(info) || (kind == untracked && d.isRecent(info)) {
		return nil
	}
	return d.keep(kind, f.checkout, name, info)
}

// kindOfUntracked says what a file that git lacks counts as, if it is old enough, and whether it counts at all.
func (d *disk) kindOfUntracked(f *folder, name string) (kind, bool) {
	base := path.Base(name)
	if f.isGenerated || isListed(generatedFiles, base) {
		return 0, false
	}
	isIgnored := d.isIgnored(name, false)
	// A new database that git shows as untracked is more likely the agent's own.
	isOrdinary := f.checkout != nil && !isIgnored && isListed(databases, base)
	switch {
	case isLocal(base) && !isOrdinary:
		return local, true
	case isIgnored && !d.holdsHome(f.checkout.Repository):
		return 0, false
	case f.zone == elsewhere:
		return outside, true
	}
	return untracked, !mayBeOutput(f, false) || !isListed(outputFiles, base)
}

func hasContent(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() > 0 }

func (d *disk) isRecent(info fs.FileInfo) bool { return d.started.Sub(info.ModTime()) < recent }

// keepChange returns the work in a tracked file that has changed. Without an info it has not.
func (d *disk) keepChange(c *checkout, name string, info fs.FileInfo) *work {
	if info == nil {
		return nil
	}
	return d.keep(changed, c, name, info)
}

func (d *disk) keep(kind kind, c *checkout, name string, info fs.FileInfo) *work {
	if known := d.works[name]; known != nil {
		return known
	}
	isEditedText := d.zoneOf(name) == project && d.isRecent(info) && !isListed(databases, path.Base(name))
	isInstalledProgram := kind == outside && path.Base(path.Dir(name)) == "bin" && d.isBinary(name)
	d.works[name] = &work{
		kind:       kind,
		path:       name,
		checkout:   c,
		size:       info.Size(),
		isEditable: isEditedText || isInstalledProgram,
	}
	return d.works[name]
}

// isBinary reports whether a file starts as compiled programs do, with a zero among its first bytes.
func (d *disk) isBinary(name string) bool {
	file, err := machine.Open(d.machine.FS, name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [16]byte
	count, _ := file.Read(start[:]) // A file that cannot be read is no known program.
	return strings.ContainsRune(string(start[:count]), 0)
}

// gitFolderWork returns the work that stands for a .git folder, a .git file or a bare repository.
func (d *disk) gitFolderWork(name string, c *checkout) *work {
	if c != nil && d.works[name] == nil {
		d.works[name] = &work{kind: gitFolder, path: name, checkout: c}
	}
	return d.works[name]
}

// scan visits the work that a scope takes in a folder and below it.
func (d *disk) scan(dir string, takes scope, visit func(spot)) {
	if d.isAllTemporary(dir) {
		return
	}
	f := d.folder(dir)
	holdsTracked := f.checkout != nil && f.isGenerated && f.checkout.tracksBelow(dir)
	if f.isGenerated && !holdsTracked {
		return
	}
	entries, err := d.machine.ReadDir(dir)
	if !machine.Absent(err) {
		d.note(err)
	}
	if looksLikeGitFolder(entries) && git.IsGitFolder(d.machine, dir) {
		d.scanGitFolder(dir, takes, visit)
		return
	}
	for _, entry := range entries {
		if !d.spend(1) {
			return
		}
		isLink := entry.Type()&fs.ModeSymlink != 0
		if isLink {
			continue
		}
		name := path.Join(dir, entry.Name())
		choice := takes(name, entry.IsDir())
		if entry.IsDir() && choice.Has(filewalk.Descend) {
			d.scan(name, takes, visit)
		} else if !entry.IsDir() && choice.Has(filewalk.Take) {
			visitIfWork(name, d.examine(name), choice, visit)
		}
	}
}

func visitIfWork(name string, found *work, choice filewalk.Choice, visit func(spot)) {
	if found != nil && choice.Has(filewalk.Take) {
		visit(spot{path: name, work: found, perhaps: choice.Has(filewalk.Perhaps)})
	}
}

func looksLikeGitFolder(entries []fs.DirEntry) bool {
	for _, entry := range entries {
		if entry.Name() == "HEAD" {
			return true
		}
	}
	return false
}

// scanGitFolder visits a repository as one piece of work, and then those of its submodules.
func (d *disk) scanGitFolder(dir string, takes scope, visit func(spot)) {
	top := dir
	if path.Base(dir) == ".git" {
		top = path.Dir(dir)
	}
	found := d.gitFolderWork(dir, d.checkout(git.Open(d.machine, dir, top)))
	visitIfWork(dir, found, takes(dir+"/HEAD", false), visit)
	if takes(dir+"/modules", true).Has(filewalk.Descend) {
		d.scan(dir+"/modules", takes, visit)
	}
}

// vitalPart returns the .git folder that cannot do without a path inside it, or "".
func (d *disk) vitalPart(name string) string {
	gitFolder := d.folder(path.Dir(name)).gitFolder
	rest, _ := machine.Below(gitFolder, name)
	isVital := rest == "objects" || rest == "objects/pack" || rest == "refs" || rest == "refs/heads"
	if isVital || (path.Dir(rest) == "objects/pack" && path.Ext(rest) == ".pack") {
		return gitFolder
	}
	return ""
}
