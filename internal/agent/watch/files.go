//go:build linux && (amd64 || arm64)

package watch

import (
	"cmp"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/base/seccomp"
	"github.com/guardrail/guardrail/internal/decide/operation"
)

// The functions in this file say what each system call does to its paths. A call that the kernel will
// refuse, because a file is there or is missing, is left to the kernel, so that it gets its usual error.

// lstat takes what cannot be looked at for an ordinary file, which is then judged as one.
func lstat(t *seccomp.Thread, place seccomp.Place) (mode fs.FileMode, exists bool) {
	mode, exists, err := t.Lstat(place)
	return mode, exists || err != nil
}

func isThroughProc(place seccomp.Place) bool {
	return machine.Within("/proc", place.Given) || machine.Within("/dev/fd", place.Given)
}

func accessTo(place seccomp.Place, kind effect.Access) operation.Access {
	return operation.Access{Kind: kind, Given: place.Given, Real: place.Real}
}

// touch judges the accesses of one call.
func (s *supervisor) touch(t *seccomp.Thread, accesses ...operation.Access) error {
	for _, access := range accesses {
		if !s.judge.MayObject(access) {
			continue
		}
		program, programErr := s.processes.of(t)
		files, filesErr := t.Files()
		if err := cmp.Or(programErr, filesErr); err != nil {
			return err
		}
		if err := s.settle(t, s.judge.Touch(program, files, access)); err != nil {
			return err
		}
	}
	return nil
}

func (s *supervisor) checkOpen(t *seccomp.Thread) error {
	flags, err := t.OpenFlags()
	if err != nil || flags&seccomp.OpensNoFile != 0 {
		return err
	}
	creates := flags&unix.O_CREAT != 0
	mustBeNew := creates && flags&unix.O_EXCL != 0
	place, err := t.Locate(t.Name(), flags&unix.O_NOFOLLOW == 0 && !mustBeNew)
	if err != nil {
		return err
	}
	access := accessTo(place, openedFor(flags))
	mayMakeNew := creates && !s.judge.HasMade(place.Real)
	if !mayMakeNew && !s.judge.MayObject(access) {
		return nil
	}
	mode, exists := lstat(t, place)
	switch {
	case !exists && creates:
		return s.makeNew(t, accessTo(place, effect.Writes))
	case !exists || mustBeNew || mode.IsDir():
		return nil
	}
	access.Exists = true
	access.Kind = openedFor(flags &^ unix.O_CREAT)
	return s.touch(t, access)
}

func openedFor(flags int) (kind effect.Access) {
	empties := flags&unix.O_TRUNC != 0
	if flags&unix.O_ACCMODE != unix.O_WRONLY && !empties {
		kind |= effect.Reads
	}
	if flags&unix.O_ACCMODE != unix.O_RDONLY || empties || flags&unix.O_CREAT != 0 {
		kind |= effect.Writes
	}
	return kind
}

// makeNew judges the making of a path where there is nothing.
func (s *supervisor) makeNew(t *seccomp.Thread, access operation.Access) error {
	err := s.touch(t, access)
	if err == nil && !s.judge.HasMade(access.Real) {
		s.judge.NoteMade(access.Real)
	}
	return err
}

func (s *supervisor) checkMake(t *seccomp.Thread) error {
	place, err := t.Locate(t.Name(), false)
	if err != nil {
		return err
	}
	if _, exists := lstat(t, place); exists {
		return nil
	}
	access := accessTo(place, effect.Writes)
	access.IsLink = t.Kind() == seccomp.Symlink
	return s.makeNew(t, access)
}

func (s *supervisor) checkChange(t *seccomp.Thread) error {
	removes := t.Kind() == seccomp.Remove
	place, err := t.Locate(t.Name(), !removes && t.Flags()&unix.AT_SYMLINK_NOFOLLOW == 0)
	if err != nil {
		return err
	}
	access := accessTo(place, effect.Writes)
	if removes {
		access.Kind = effect.Removes
	}
	access.OnlyMode = t.Kind() == seccomp.Chmod
	if !s.judge.MayObject(access) {
		return nil
	}
	_, access.Exists = lstat(t, place)
	if !access.Exists {
		return nil
	}
	return s.touch(t, access)
}

// entry is one of the two paths of a rename or a hard link.
type entry struct {
	seccomp.Place
	mode   fs.FileMode
	exists bool
}

func locateBoth(t *seccomp.Thread, followsFirst bool) (from, to entry, err error) {
	from.Place, err = t.Locate(t.Name(), followsFirst)
	if err != nil {
		return entry{}, entry{}, err
	}
	to.Place, err = t.Locate(t.OtherName(), false)
	if err != nil {
		return entry{}, entry{}, err
	}
	from.mode, from.exists = lstat(t, from.Place)
	to.mode, to.exists = lstat(t, to.Place)
	return from, to, nil
}

func (s *supervisor) checkRename(t *seccomp.Thread) error {
	from, to, err := locateBoth(t, false)
	if err != nil || !from.exists {
		return err
	}
	accesses := moving(from, to)
	if t.Flags()&unix.RENAME_EXCHANGE != 0 {
		accesses = append(accesses, moving(to, from)...)
	}
	err = s.touch(t, accesses...)
	if err == nil {
		s.judge.NoteMoved(accesses[0], to.exists)
	}
	return err
}

// moving returns the accesses of a rename. It reads a file, since the new name may be one that can be read.
func moving(from, to entry) []operation.Access {
	source := accessTo(from.Place, effect.Reads|effect.Removes)
	source.Exists = true
	source.To = to.Real
	source.IsFolder = from.mode.IsDir()
	target := arriving(from, to)
	if source.IsFolder {
		target.IsFolder = true
		target.From = from.Real
	}
	return []operation.Access{source, target}
}

func arriving(from, to entry) operation.Access {
	target := accessTo(to.Place, effect.Writes)
	target.Exists = to.exists
	target.IsLink = from.mode&fs.ModeSymlink != 0
	return target
}

// checkLink takes a hard link for a read and a write, since the new name allows both.
func (s *supervisor) checkLink(t *seccomp.Thread) error {
	from, to, err := locateBoth(t, t.Flags()&unix.AT_SYMLINK_FOLLOW != 0)
	if err != nil || to.exists {
		return err
	}
	source := accessTo(from.Place, effect.Reads|effect.Writes)
	source.Exists = true
	if !from.exists { // It may be a file without a name, which gets its first.
		return s.makeNew(t, arriving(from, to))
	}
	return s.touch(t, source, arriving(from, to))
}
