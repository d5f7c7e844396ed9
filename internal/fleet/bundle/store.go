package bundle

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
)

// Each bundle is unpacked into a folder of its own below storeDir: a release. Claude Code reaches it by
// symlinks that all lead through one link, currentLink. So a single rename changes the settings, the
// scripts, the subagents and the serial together.
//
// A link dangles if the current bundle lacks its target, and Claude Code skips it. The link to the
// settings never dangles, since the hook would then ask about every call.
const (
	storeDir    = settings.BundleStore
	currentLink = settings.BundleLink
	lockName    = "lock"
	receiptName = settings.ReceiptFile

	releasePrefix = "serial-"
	nextPrefix    = "next-"

	// noSettings is used as the settings until the first bundle is in force.
	noSettings = "{}\n"
)

// store is the managed folder, locked against other syncs.
type store struct {
	root *os.Root
	lock *lockedfile.File
	// step is called before each change to the disk, so that tests can end the process there.
	step func()
	// previous is the release that was current when the lock was taken.
	previous string
}

func openStore(dir string, step func()) (*store, error) {
	if err := atomicfile.MakeDir(filepath.Join(dir, storeDir), 0o755); err != nil {
		return nil, err
	}
	// Whoever could open the lock could hold it, and so block updates.
	lock, err := lockedfile.OpenFile(filepath.Join(dir, storeDir, lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s := &store{root: root, lock: lock, step: step}
	s.previous, _ = root.Readlink(currentLink)
	if err := root.Chmod(storeDir, 0o755); err != nil { // A killed sync may have left the umask's mode.
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *store) close() {
	s.root.Close()
	s.lock.Close()
}

// holds reports whether exactly these files are in force.
func (s *store) holds(files Files) bool {
	for name, file := range files {
		if !s.holdsFile(name, file) {
			return false
		}
	}
	found := 0
	err := fs.WalkDir(s.root.FS(), currentLink, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != path.Join(currentLink, receiptName) {
			found++
		}
		return err
	})
	return err == nil && found == len(files)
}

func (s *store) holdsFile(name string, file File) bool {
	info, err := s.root.Stat(name)
	if err != nil {
		return false
	}
	const hasUnixModes = filepath.Separator == '/'
	if hasUnixModes && info.Mode().Perm() != file.Mode() {
		return false
	}
	data, _ := s.root.ReadFile(name) // A file that cannot be read has no data to match.
	return bytes.Equal(data, file.Data)
}

// replace puts a bundle in force. It cleans up after a failure too.
func (s *store) replace(b *Bundle, receipt []byte) error {
	err := s.activate(b, receipt)
	return errors.Join(err, s.cleanUp())
}

func (s *store) activate(b *Bundle, receipt []byte) error {
	release := releaseName(b.Serial)
	files := maps.Clone(b.Files)
	files[receiptName] = File{Data: receipt}
	if err := s.unpack(path.Join(storeDir, release), files); err != nil {
		return err
	}
	if s.previous == "" {
		if err := s.startEmpty(); err != nil {
			return err
		}
	}
	if err := s.link(b.Files); err != nil {
		return err
	}
	return s.switchTo(release)
}

func releaseName(serial int64) string {
	return releasePrefix + strconv.FormatInt(serial, 10) + "-" + strings.ToLower(rand.Text()[:8])
}

// startEmpty gives the link to the settings something to lead to before the first switch.
func (s *store) startEmpty() error {
	empty := releaseName(0)
	if err := s.unpack(path.Join(storeDir, empty), Files{DropIn: {Data: []byte(noSettings)}}); err != nil {
		return err
	}
	s.previous = empty
	return s.switchTo(empty)
}

func (s *store) unpack(dir string, files Files) error {
	dirs := map[string]bool{}
	for _, name := range files.Names() {
		s.step()
		file := path.Join(dir, name)
		if err := atomicfile.Write(s.native(file), files[name].Data, files[name].Mode()); err != nil {
			return err
		}
		for above := path.Dir(file); above != "."; above = path.Dir(above) {
			dirs[above] = true
		}
	}
	var err error
	for dir := range dirs {
		err = errors.Join(err, flushDir(s.root, dir))
	}
	return err
}

func (s *store) native(name string) string {
	return filepath.Join(s.root.Name(), filepath.FromSlash(name))
}

// linkTarget is what the link for an entry of a shared folder holds.
func linkTarget(entry string) string {
	up := strings.Repeat("../", strings.Count(entry, "/"))
	return filepath.FromSlash(up + currentLink + "/" + entry)
}

// owns reports whether an entry of a shared folder is a link that a sync has made.
func (s *store) owns(entry string) bool {
	to, _ := s.root.Readlink(entry)
	return to == linkTarget(entry)
}

func (s *store) link(files Files) error {
	for _, name := range files.Names() {
		entry := entryOf(name)
		if s.owns(entry) {
			continue
		}
		s.step()
		if err := atomicfile.MakeDir(s.native(path.Dir(entry)), 0o755); err != nil {
			return err
		}
		err := s.root.Symlink(linkTarget(entry), entry)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s is in the way, and sync did not put it there; move it away", s.native(entry))
		}
		err = errors.Join(err, flushDir(s.root, path.Dir(entry)))
		if err != nil {
			return err
		}
	}
	return nil
}

// switchTo is the moment at which the policy changes.
func (s *store) switchTo(release string) error {
	next := path.Join(storeDir, nextPrefix+release)
	s.step()
	if err := s.root.Symlink(release, next); err != nil {
		return err
	}
	s.step()
	if err := s.root.Rename(next, currentLink); err != nil {
		return err
	}
	return flushDir(s.root, storeDir)
}

// cleanUp removes the links that dangle, and whatever else earlier syncs have left.
func (s *store) cleanUp() (err error) {
	for _, name := range append(s.danglingLinks(), s.oldReleases()...) {
		s.step()
		err = errors.Join(err, s.root.RemoveAll(name))
	}
	return err
}

func (s *store) danglingLinks() (names []string) {
	for _, dir := range sharedDirs {
		entries, _ := fs.ReadDir(s.root.FS(), dir) // The folder may be absent.
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			_, err := s.root.Stat(name)
			if machine.Absent(err) && s.owns(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// oldReleases leaves out the release that was in force a moment ago, since Claude Code may be reading it.
// The next sync removes that one.
func (s *store) oldReleases() (names []string) {
	inForce, _ := s.root.Readlink(currentLink)
	entries, _ := fs.ReadDir(s.root.FS(), storeDir)
	for _, entry := range entries {
		name := entry.Name()
		if isRelease(name) && name != inForce && name != s.previous {
			names = append(names, path.Join(storeDir, name))
		}
	}
	return names
}

// isRelease reports whether a name in the store is an unpacked bundle, or a link that was to switch to one.
func isRelease(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, nextPrefix), releasePrefix)
}
