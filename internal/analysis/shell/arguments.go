package shell

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// everything selects all that is below a folder.
var everything = &filewalk.Selection{Whole: true}

// arguments records the files and hosts that a command's arguments name.
func (a *analyzer) arguments(c *command) {
	handler := c.handler()
	walk := a.walkOf(c)
	if handler.arguments != nil {
		handler.arguments(a, c, walk)
		return
	}
	if handler.implied != nil {
		handler.implied(a, c)
	}
	for argument := range c.Arguments() {
		if walk.takes(argument) {
			a.argument(c, argument, walk)
		}
	}
	if walk.here {
		a.touch(c.dir, ".", walk.reading("."))
	}
	a.copies(c, walk)
}

func (a *analyzer) argument(c *command, argument program.Argument, walk walk) {
	word, isLocal := a.reachHostOf(c, argument)
	if !isLocal {
		return
	}
	file := accessOf(c, argument, walk)
	word = a.pathIn(c, argument.Role, word)
	if correct := c.handler().access; correct != nil {
		corrected := file // The copy keeps file itself off the heap for the other programs.
		word = correct(a, c, argument, word, &corrected)
		file = corrected
	}
	if file.Access != 0 && word != "-" {
		file.Superficial = c.Trait(program.Superficial)
		first := len(a.Files)
		a.touch(c.dir, word, file)
		if a.inFile() && loadsArgument(c, argument) {
			a.noteLoaded(first, len(a.Files))
		}
	}
}

// reachHostOf records the host that an argument names. If the argument is about this machine
// instead, it returns its word.
func (a *analyzer) reachHostOf(c *command, argument program.Argument) (word string, isLocal bool) {
	word = c.word(argument)
	isRemoteFile := c.Trait(program.RemoteFiles) && argument.Role != program.Text && isRemote(word)
	if argument.Role == program.Remote && effect.StartsUnknown(word) && c.Is("git clone") {
		a.reach(word) // Elsewhere such a word is more often the name of a remote or of a package.
	}
	if isRemoteFile || argument.Role == program.Remote {
		a.reachRemote(word)
		return "", false
	}
	switch argument.Role {
	case program.URL, program.Host:
		if name, isFile := fileOfURL(word); isFile {
			return name, true
		}
	case program.Tunnel:
		a.reachTunnel(word)
		return "", false
	case program.Unsure:
		if !strings.HasPrefix(word, "http://") && !strings.HasPrefix(word, "https://") {
			return presumedPath(word), true
		}
	default:
		return word, true
	}
	a.reach(word)
	return "", false
}

// accessOf returns what an argument's role does to the file that it names.
func accessOf(c *command, argument program.Argument, walk walk) effect.File {
	switch argument.Role {
	case program.Read:
		if walk.recursive && c.IsOperand(argument) {
			return walk.reading(argument.Text)
		}
		return effect.File{Access: effect.Reads}
	case program.Tree:
		return walk.reading(argument.Text)
	case program.ScriptFile, program.Upload, program.Keyfile, program.URL, program.Host:
		return effect.File{Access: effect.Reads}
	case program.Peek:
		return effect.File{Access: effect.Reads, IfExists: true}
	case program.Unsure:
		return effect.File{Access: effect.Reads, IfExists: true, Presumed: true}
	case program.Object:
		// Unless it is marked as a path, git takes a word for one only if there is such a file.
		markedAsPath := strings.Contains(argument.Text, ":") || argument.Index >= c.Dashes
		return effect.File{Access: effect.Reads, IfExists: !markedAsPath}
	case program.Write, program.Fill:
		return effect.File{Access: effect.Writes}
	case program.Edit:
		return effect.File{Access: effect.Reads | effect.Writes}
	case program.Overwrite:
		return effect.File{Access: effect.Writes, IfExists: true}
	case program.Alter:
		return effect.File{Access: effect.Writes, Below: everything}
	case program.Remove:
		return effect.File{Access: effect.Removes}
	case program.Purge:
		return effect.File{Access: effect.Removes, Below: everything}
	case program.Move:
		// A move within this machine is recorded with its destination, by copies.
		if _, isLocal := localDest(c); !isLocal {
			return effect.File{Access: effect.Reads | effect.Removes, Below: everything}
		}
	}
	return effect.File{}
}

// pathIn returns the path in a word, for the roles whose words hold more or less than a path.
func (a *analyzer) pathIn(c *command, role program.Role, word string) string {
	switch role {
	case program.Fill:
		return word + "/" + effect.Unknown
	case program.Upload:
		return uploaded(word)
	case program.Keyfile:
		return word[strings.IndexByte(word, '=')+1:]
	case program.Object:
		return a.gitObject(c.dir, word)
	}
	return word
}

// uploaded returns the file of @file, name=@file;type=… or name=<file, or "".
func uploaded(value string) string {
	name, rest, _ := strings.Cut(value, "=")
	if at := strings.IndexByte(name, '@'); at >= 0 && !strings.ContainsAny(name[:at], ` "{:`) {
		rest = value[at:]
	}
	if !strings.HasPrefix(rest, "@") && !strings.HasPrefix(rest, "<") {
		return ""
	}
	file, _, _ := strings.Cut(rest[1:], ";")
	return strings.Trim(file, `"`)
}
