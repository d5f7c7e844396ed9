package cmdline

import (
	"iter"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// maxLayers bounds the launchers that are looked through, since each one reads all the words after it.
const maxLayers = 16

// launchers are the programs, besides the wrappers, that deny and ask rules see through.
var launchers = []string{
	"env", "sudo", "doas", "pkexec", "exec", "nocorrect", "xargs", "watch", "setsid", "ionice", "flock", "chrt",
	"taskset", "strace", "ltrace", "unshare", "nsenter", "script",
}

// layer is a command, or one that it launches at some depth.
type layer struct {
	// argv is empty when nothing more is launched.
	argv  []string
	depth int
	// rebuilt is set once a launcher has made words of its own, as `watch "ls -l"` does. Until
	// then, argv is the last words of the command.
	rebuilt bool
}

func (c *Command) outerLayer() layer { return layer{argv: c.Argv[c.Assigns:]} }

// inner returns the layer that this one launches.
func (l layer) inner() layer {
	if l.depth+1 == maxLayers {
		return layer{}
	}
	argv, rebuilt := launched(l.argv)
	return layer{argv: argv, depth: l.depth + 1, rebuilt: l.rebuilt || rebuilt}
}

// Launches yields the argv of a command and of each command behind the launchers that
// deny and ask rules see through.
func (c *Command) Launches() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for l := c.outerLayer(); len(l.argv) > 0; l = l.inner() {
			if !yield(l.argv) {
				return
			}
		}
	}
}

// launched returns the command that argv runs, if any. Unless it is rebuilt, that is the last words of argv.
func launched(argv []string) (inner []string, rebuilt bool) {
	variable, _, assigns := strings.Cut(argv[0], "=")
	if assigns && !strings.Contains(variable, "/") {
		return argv[1:], false
	}
	name := baseName(argv[0])
	if name == "script" && anyHasOption(argv, "c") && !slices.Contains(argv, "-c") {
		return nil, false // Claude Code misses a -c in a bundle, such as -qc.
	}
	if slices.Contains(launchers, name) {
		return behindLauncher(argv)
	}
	if oneOf(name, "time", "nohup") && len(argv) > 1 && oneOf(argv[1], "-p", "--") {
		return argv[2:], false
	}
	if length := wrapperLength(name, argv); length > 0 {
		return argv[length:], false
	}
	return nil, false
}

// behindLauncher is launched for one of the launchers, whose options the program table knows.
func behindLauncher(argv []string) (inner []string, rebuilt bool) {
	invocation := program.Parse(argv)
	if !oneOf(invocation.Name, "env", "xargs", "script") {
		invocation = program.ParseInFull(argv) // Claude Code knows the others' options only in full.
	}
	if invocation.Name == "chrt" && len(invocation.Launch) > 1 && strings.HasPrefix(invocation.Launch[0], "-") {
		// It also skips options after the priority.
		isWord := func(word string) bool { return !strings.HasPrefix(word, "-") }
		return invocation.Launch[max(1, slices.IndexFunc(invocation.Launch, isWord)):], false
	}
	if script, ok := invocation.Find(program.Script); ok {
		return append(strings.Fields(script.Text), invocation.Launch...), true
	}
	if words, ok := invocation.Find(program.Words); ok {
		return append(strings.Fields(words.Text), argv[words.Index+1:]...), true
	}
	if invocation.Name == "sudo" && len(invocation.Operands) > 0 {
		// To Claude Code, sudo -l and sudo -e run a command too.
		return argv[invocation.Operands[0].Index:], false
	}
	lastWords := argv[len(argv)-len(invocation.Launch):]
	return invocation.Launch, !slices.Equal(invocation.Launch, lastWords)
}

// Script returns the text that the command hands to a shell with -c.
func (c *Command) Script() (string, bool) {
	for argv := range c.Launches() {
		switch baseName(argv[0]) {
		case "xargs":
			return "", false
		case "busybox":
			if len(argv) < 2 || argv[1] != "sh" {
				return "", false
			}
			return shellScript(argv[1:])
		case "sh", "bash", "zsh", "dash", "ksh":
			return shellScript(argv)
		}
	}
	return "", false
}

func shellScript(argv []string) (string, bool) {
	script, ok := program.Parse(argv).Find(program.Script)
	return asShellText(script.Text), ok
}
