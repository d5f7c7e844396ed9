package approve

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// This file checks each name that a program may list for another to open.

// anyName is the test for names that reach a program whole.
func anyName(name string) bool { return !strings.HasPrefix(name, "-") }

// foundMayBeRead reports whether all that find may pick may be read, and has a name that fits.
func (l *line) foundMayBeRead(dir string, bounds *shell.FindBounds, fits func(string) bool) bool {
	for _, root := range bounds.Roots {
		choose := func(entry filewalk.Entry) filewalk.Choice { return bounds.Choose(root, entry) }
		if !fits(root) || !l.treeMayBeRead(l.Policy.Machine.Join(dir, root), choose, fits) {
			return false
		}
	}
	return true
}

// matchesMayBeRead is [line.foundMayBeRead] for a search that prints the names of files.
func (l *line) matchesMayBeRead(run *effect.Run, dir string, inv *program.Invocation) bool {
	if !printsNamesOfMatches(inv) {
		return false
	}
	for _, operand := range inv.Operands {
		isFile := operand.Role != program.Pattern
		if isFile && (!isPlainName(operand.Text) || !l.mayRead(l.Policy.Machine.Join(dir, operand.Text))) {
			return false
		}
	}
	opensFiles := false
	for _, file := range l.effects.Files {
		if file.Runs != run.Runs || file.Redirected {
			continue
		}
		opensFiles = true
		if file.Below == nil {
			continue
		}
		for _, root := range append(l.effects.Matches(&file), file.Path) {
			if !l.treeMayBeRead(root, file.Below.Choice, isPlainName) {
				return false
			}
		}
	}
	return opensFiles
}

// trackedMayBeRead is [line.foundMayBeRead] for a git command that prints some of the names in the index.
func (l *line) trackedMayBeRead(at int, dir string, inv *program.Invocation, fits func(string) bool) bool {
	m := l.Policy.Machine
	repository := l.repositoryAt(dir)
	if repository == nil || at >= l.settled {
		return false
	}
	var pathspecs []string
	for _, operand := range inv.Operands {
		pathspecs = append(pathspecs, operand.Text)
	}
	picks, ok := l.pathspecFilter(repository, dir, pathspecs)
	tracked, err := repository.Tracked()
	if !ok || err != nil {
		return false
	}
	l.listed = true
	dir = m.Resolve(dir)
	for _, name := range tracked {
		rel, isBelow := machine.Below(dir, repository.Top+"/"+name)
		if !isBelow || !picks(name) {
			continue
		}
		if !fits(rel) || !l.mayRead(dir+"/"+rel) || !l.hasTime() {
			return false
		}
	}
	return true
}

// listsTracked reports whether a git command prints only names from the index, below the folder where it runs.
func (l *line) listsTracked(dir string, inv *program.Invocation) bool {
	if inv.Is("git diff") {
		top, _ := l.checkoutOf(dir)
		comparesIndex := len(inv.Operands) == 0 && hasOnly(inv, "--name-only --diff-filter -z")
		return comparesIndex && inv.Has("--name-only") && top == dir // Its names start at the top.
	}
	leavesFolder := func(operand program.Argument) bool {
		return path.IsAbs(operand.Text) || strings.Contains(operand.Text, "..")
	}
	staysBelow := !slices.ContainsFunc(inv.Operands, leavesFolder)
	return inv.Is("git ls-files") && hasOnly(inv, "-z -c -m --cached --modified --no-pager") && staysBelow
}

// listsFiles reports whether ls is given nothing but files that may be read, whose names it then prints.
func (l *line) listsFiles(ls command) bool {
	l.listed = true
	names := ls.argv[1:]
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		return !isPlainName(name) || !isFile(l.Request, ls.dir, name) || !l.mayRead(l.Policy.Machine.Join(ls.dir, name))
	})
}

// tree is a folder whose entries are checked.
type tree struct {
	*line
	forms  []string // of its root
	choose func(filewalk.Entry) filewalk.Choice
	fits   func(string) bool
}

// treeMayBeRead reports whether a root may be read, with all that a program picks below it.
func (l *line) treeMayBeRead(root string, choose func(filewalk.Entry) filewalk.Choice, fits func(string) bool) bool {
	m := l.Policy.Machine
	l.listed = true
	t := tree{line: l, forms: l.formsOf(root), choose: choose, fits: fits}
	isOutside := func(form string) bool { return !l.Policy.Inside(form) }
	if !l.mayRead(root) || slices.ContainsFunc(t.forms, isOutside) {
		return false
	}
	return !m.IsDir(root) || t.folderMayBeRead(filewalk.Entry{Path: m.Resolve(root), IsDir: true})
}

func (t *tree) folderMayBeRead(folder filewalk.Entry) bool {
	entries, err := t.Policy.Machine.ReadDir(folder.Path)
	if err != nil || !t.hasTime() {
		return false
	}
	for _, found := range entries {
		entry := filewalk.Entry{
			Path:   path.Join(folder.Path, found.Name()),
			Rel:    path.Join(folder.Rel, found.Name()),
			Name:   found.Name(),
			Depth:  folder.Depth + 1,
			IsDir:  found.IsDir(),
			IsLink: found.Type()&fs.ModeSymlink != 0,
		}
		choice := t.choose(entry)
		// The programs' tests take a pipe or a device for a regular file, which it is not.
		isSpecial := !entry.IsDir && !entry.IsLink && !found.Type().IsRegular()
		isPicked := choice.Has(filewalk.Take) || isSpecial
		if isPicked && !t.entryMayBeRead(entry) {
			return false
		}
		if entry.IsDir && choice.Has(filewalk.Descend) && !t.folderMayBeRead(entry) {
			return false
		}
	}
	return true
}

func (t *tree) entryMayBeRead(entry filewalk.Entry) bool {
	if !t.fits(entry.Rel) || (entry.IsLink && !t.mayRead(entry.Path)) {
		return false
	}
	return !slices.ContainsFunc(t.forms, func(root string) bool { return t.isCovered(path.Join(root, entry.Rel)) })
}

func (l *line) hasTime() bool { return time.Now().Before(l.deadline) }
