package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// copies records where cp, mv, ln, rsync and the like put each of their sources.
func (a *analyzer) copies(c *command, walk walk) {
	dest, isLocal := localDest(c)
	if !isLocal {
		return
	}
	sources := slices.DeleteFunc(slices.Clone(c.Operands), func(operand program.Argument) bool {
		return operand.Role == program.Dest
	})
	to := a.physical(c.dir, a.Expand(c.dir, c.word(dest))[0])
	intoFolder := a.copiesIntoFolder(c, dest, to, len(sources))
	for _, source := range sources {
		for _, from := range a.Expand(c.dir, c.word(source)) {
			target := to
			if own, isOwn := namedAfter(c.word(dest), c.word(source), from); isOwn {
				target = a.physical(c.dir, own)
			} else if intoFolder && !copiesContents(c, source.Role, from, walk) {
				withoutHost := from[strings.LastIndexByte(from, ':')+1:]
				target = path.Join(to, effect.Fill(path.Base(withoutHost), effect.Unknown))
			}
			a.copy(c, source.Role, from, target, walk)
		}
	}
}

// localDest returns the destination of a copy, and whether it has one on this machine.
func localDest(c *command) (program.Argument, bool) {
	dest, found := c.Find(program.Dest)
	isElsewhere := c.Trait(program.RemoteFiles) && isRemote(dest.Text)
	return dest, found && !isElsewhere
}

// copiesIntoFolder reports whether the sources go inside the destination, and do not become it.
func (a *analyzer) copiesIntoFolder(c *command, dest program.Argument, to string, sources int) bool {
	if c.Has("-T") {
		return false
	}
	namedByOption := c.Has("-t") && !c.Trait(program.RemoteFiles) // To rsync, -t keeps the times.
	if namedByOption || sources > 1 || strings.HasSuffix(dest.Text, "/") {
		return true
	}
	madeByLine := a.written[to] == effect.Unknown && !a.Machine.Exists(to)
	return madeByLine || a.Machine.IsDir(to)
}

// copiesContents reports whether what is inside a source is copied, without the folder itself.
func copiesContents(c *command, role program.Role, from string, walk walk) bool {
	endsInDot := path.Base(from) == "."
	endsInSlash := walk.slashMeansContents && strings.HasSuffix(from, "/")
	bySubcommand := len(c.Path) > 0 && role == program.Tree // as in "aws s3 sync"
	return endsInDot || endsInSlash || bySubcommand
}

func (a *analyzer) copy(c *command, role program.Role, from, target string, walk walk) {
	source := a.physical(c.dir, from)
	written := effect.File{Access: effect.Writes}
	isRecursive := role == program.Tree || role == program.Move
	if isRecursive && effect.Known(source) && !isRemote(from) {
		written.From = source
		written.Below = walk.reading(from).Below
	}
	if role != program.Link {
		written.Source = source
	}
	a.touch("/", target, written)
	if role == program.Move {
		// What is moved is not read, but it may get a name that no rule covers.
		moved := effect.File{Access: effect.Reads | effect.Removes, Below: everything, To: target}
		moved.SteadyName = a.steadyName(c, target)
		a.touch(c.dir, from, moved)
	}
	if c.Has("--delete") {
		extra := a.missingFrom(source, walk.reading(from).Below)
		a.touch("/", target, effect.File{Access: effect.Removes, Below: extra})
	}
	if text, ok := a.written[source]; ok {
		a.write(target, text)
	} else if a.Observer != nil && a.content(source) != effect.Unknown {
		a.write(target, a.content(source))
	}
	a.noteStored(target, a.storedAt(source))
	if role == program.Link {
		if !c.Has("-r") {
			source = a.clean(path.Dir(target), from) // The target of a link is relative to the link.
		}
		a.link(target, source)
	}
}

// missingFrom selects the files that a source folder lacks, apart from those that the copy excludes.
func (a *analyzer) missingFrom(source string, copied *filewalk.Selection) *filewalk.Selection {
	choose := func(entry filewalk.Entry) filewalk.Choice {
		switch {
		case copied.Choice(entry) == filewalk.Skip:
			return filewalk.Skip
		case entry.IsDir:
			return filewalk.Descend
		case a.Machine.Exists(source + "/" + entry.Rel):
			return filewalk.Skip
		}
		return filewalk.Take
	}
	return &filewalk.Selection{Choose: choose}
}
