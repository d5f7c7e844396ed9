// Package fileplan works out changes to files before it makes them, so that they can be shown
// first, and made all together or not at all.
package fileplan

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// Plan is what a command would change. With no changes its work is already done.
type Plan struct {
	Changes []Change
	// Notes are what the user should know about the result.
	Notes []string
	// Top is the folder below which a removal also removes the folders that it empties.
	Top string
}

// Change is a file's content before and after. Nil is a file that does not exist.
type Change struct {
	File          string
	Before, After []byte

	isProgram bool
	// top, if it is set, takes the place of the plan's.
	top string
}

// Edit plans a change to one file, unless the edit leaves it as it is. It builds on an earlier edit of the file.
func (p *Plan) Edit(m *machine.Machine, file string, edit func(before []byte) ([]byte, error)) error {
	before, err := m.FS.ReadFile(file, jsondoc.MaxFileSize)
	if err != nil && !machine.Absent(err) {
		return jsondoc.Unreadable(file, err)
	}
	current := before
	if i := slices.IndexFunc(p.Changes, func(c Change) bool { return c.File == file }); i >= 0 {
		before = p.Changes[i].Before
		current = p.Changes[i].After
		p.Changes = slices.Delete(p.Changes, i, i+1)
	}
	after, err := edit(current)
	if err != nil {
		return err
	}
	removes := before != nil && after == nil
	if removes && m.IsLink(file) {
		after = []byte("{}\n") // The link and its target are somebody's own, so both stay.
	}
	createsOrRemoves := (before == nil) != (after == nil)
	if createsOrRemoves || !bytes.Equal(before, after) {
		p.Changes = append(p.Changes, Change{File: file, Before: before, After: after})
	}
	return nil
}

// SetProgram plans an executable file, or with nil its removal. top is as [Plan.Top], for this file.
func (p *Plan) SetProgram(m *machine.Machine, file, top string, content []byte) error {
	planned := len(p.Changes)
	err := p.Edit(m, file, func([]byte) ([]byte, error) { return content, nil })
	if len(p.Changes) > planned {
		p.Changes[planned].isProgram = true
		p.Changes[planned].top = top
	}
	return err
}

func (c Change) perm() fs.FileMode {
	if c.isProgram {
		return 0o755
	}
	return 0o644
}

// Apply makes the changes of all the plans, or none, through any symlink. If a file has
// changed since its plan was made, it fails with [atomicfile.ErrChanged].
func Apply(m *machine.Machine, plans ...*Plan) error {
	var changes []atomicfile.Change
	for _, plan := range plans {
		for _, change := range plan.Changes {
			changes = append(changes, atomicfile.Change{
				Path:   m.Native(m.Resolve(change.File)),
				Before: change.Before,
				After:  change.After,
				Perm:   change.perm(),
			})
		}
	}
	if err := atomicfile.Apply(changes...); err != nil {
		return err
	}
	for _, plan := range plans {
		for _, change := range plan.Changes {
			if change.After == nil {
				removeEmptied(m, cmp.Or(change.top, plan.Top), path.Dir(change.File))
			}
		}
	}
	return nil
}

func removeEmptied(m *machine.Machine, top, dir string) {
	for dir != top && machine.Within(top, dir) && !m.IsLink(dir) {
		if err := os.Remove(m.Native(dir)); err != nil {
			return // It holds something else.
		}
		dir = path.Dir(dir)
	}
}
