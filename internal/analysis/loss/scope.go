package loss

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// scope says whether a command takes a file, or descends into a folder. It is asked about a path
// only if it descends into the folders above it.
type scope func(name string, isDir bool) filewalk.Choice

func everything(string, bool) filewalk.Choice { return filewalk.Take | filewalk.Descend }

// reach returns a scope's choice for any file below a root.
func (s scope) reach(root, name string) filewalk.Choice {
	rest, isBelow := machine.Below(root, name)
	if !isBelow {
		return filewalk.Skip
	}
	for at := root; strings.Contains(rest, "/"); {
		var first string
		first, rest, _ = strings.Cut(rest, "/")
		at = path.Join(at, first)
		if !s(at, true).Has(filewalk.Descend) {
			return filewalk.Skip
		}
	}
	return s(name, false)
}

// selected returns the scope of what a program selects below a root. Nil selects the root alone.
func (w *world) selected(root string, selection *filewalk.Selection) scope {
	if selection == nil {
		return func(name string, isDir bool) filewalk.Choice {
			if name == root && !isDir {
				return filewalk.Take
			}
			return filewalk.Skip
		}
	}
	// whole holds the choices for the folders that are taken with all that is in them.
	whole := map[string]filewalk.Choice{}
	return func(name string, isDir bool) filewalk.Choice {
		choice := whole[path.Dir(name)]
		if choice == filewalk.Skip || name == root {
			choice = w.choose(selection, root, name, isDir)
		}
		isTakenWhole := selection.Whole || whole[path.Dir(name)] != filewalk.Skip
		if isDir && choice.Has(filewalk.Take) && isTakenWhole {
			whole[name] = choice
			return choice | filewalk.Descend
		}
		return choice
	}
}

func (w *world) choose(selection *filewalk.Selection, root, name string, isDir bool) filewalk.Choice {
	rest, _ := machine.Below(root, name)
	entry := filewalk.Entry{Path: name, Rel: rest, Name: path.Base(name), IsDir: isDir}
	if rest == "" && !selection.Lists {
		if isDir {
			return filewalk.Descend
		}
		return filewalk.Take
	}
	if rest == "" {
		return selection.Choice(entry)
	}
	entry.Depth = strings.Count(rest, "/") + 1
	choice := selection.Choice(entry)
	isHidden := selection.SkipHidden && entry.Name[0] == '.' && !choice.Has(filewalk.Unhidden)
	isIgnored := selection.Ignoring != filewalk.IgnoreNothing && w.disk.isIgnored(name, isDir)
	if (isHidden || isIgnored) && !choice.Has(filewalk.Unignored) {
		return filewalk.Skip
	}
	if selection.Tracked && !isDir && !w.isTracked(w.disk.folder(path.Dir(name)).checkout, name) {
		return filewalk.Skip
	}
	return choice
}
