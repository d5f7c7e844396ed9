package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// clearEnvironment takes away the variables that env is told to.
func (a *analyzer) clearEnvironment(c *command) {
	names := c.Values("-u")
	if c.Has("-i") || slices.Contains(c.Assignments, "-") {
		c.noteReplaced()
		// The others that the line has not set are unknown anyway.
		names = append(names, "HOME")
		names = slices.AppendSeq(names, maps.Keys(a.Variables))
	}
	for _, name := range names {
		c.bind(name, variable{values: unknownValue, assigned: true, withheld: true})
	}
}

// openVault names the profile whose keys aws-vault hands to its command, as aws-vault itself does.
func (*analyzer) openVault(c *command) {
	if !c.Is("aws-vault exec") {
		return
	}
	profile := effect.Unknown
	if len(c.Operands) > 0 && !c.Operands[0].MaybeValue {
		profile = c.Operands[0].Text
	}
	c.export("AWS_VAULT", profile)
	c.export("AWS_ACCESS_KEY_ID", effect.Unknown)
}

// vaultLaunch runs the command that follows the profile without a --.
func (a *analyzer) vaultLaunch(c *command) {
	if c.Is("aws-vault exec") && len(c.Operands) > 1 {
		a.launch(c.words[c.Operands[1].Index:], c.state)
	}
}

// envScript reads env -S, which splits its value and adds the rest of the line.
func envScript(c *command, argument program.Argument) string {
	return argument.Text + " " + effect.Join(c.launchWords())
}

// envLaunch takes an unknown word before a program for assignments, as in "env $(cat vars) npm start".
func (a *analyzer) envLaunch(c *command, words []string) []string {
	if len(words) < 2 || words[0] != effect.Unknown {
		return words
	}
	if !strings.Contains(words[1], "/") && !program.Listed(words[1]) {
		return words
	}
	a.Guessed = true
	c.noteReplaced()
	return words[1:]
}

// uvLaunch reads "uv run -", which gives its standard input to Python.
func (*analyzer) uvLaunch(_ *command, words []string) []string {
	if words[0] == "-" {
		return append([]string{"python"}, words...)
	}
	return words
}

// hatchLaunch takes off the environment in "hatch run test:pytest".
func (*analyzer) hatchLaunch(_ *command, words []string) []string {
	name := words[0][strings.IndexByte(words[0], ':')+1:]
	return append([]string{name}, words[1:]...)
}

// denoPackage runs the tool in "deno run npm:prisma".
func (a *analyzer) denoPackage(c *command) {
	if len(c.Operands) == 0 {
		return
	}
	if name, isPackage := strings.CutPrefix(c.Operands[0].Text, "npm:"); isPackage {
		a.launch(append([]string{name}, c.words[c.Operands[0].Index+1:]...), c.state)
	}
}

// goPackage runs the tool in "go run helm.sh/helm/v3/cmd/helm@latest".
func (a *analyzer) goPackage(c *command) {
	isRemote := func(operand program.Argument) bool {
		host, _, hasPath := strings.Cut(operand.Text, "/")
		return hasPath && strings.Contains(strings.Trim(host, "."), ".")
	}
	if !c.Is("go run") || len(c.Operands) == 0 || !isRemote(c.Operands[0]) {
		return
	}
	name, _, _ := strings.Cut(c.Operands[0].Text, "@")
	isMajorVersion := strings.TrimRight(path.Base(name), "0123456789") == "v"
	if isMajorVersion {
		name = path.Dir(name)
	}
	a.launch(append([]string{path.Base(name)}, c.words[c.Operands[0].Index+1:]...), c.state)
}

// nodePackage returns the package whose program is a file such as node_modules/prisma/build/index.js, or "".
func nodePackage(file string) string {
	const folder = "/node_modules/"
	at := strings.LastIndex(file, folder)
	if at < 0 {
		return ""
	}
	name, rest, _ := strings.Cut(file[at+len(folder):], "/")
	if name == ".bin" {
		return rest
	}
	if strings.HasPrefix(name, "@") {
		inScope, _, _ := strings.Cut(rest, "/")
		return name + "/" + inScope
	}
	return name
}

func sudoOpensShell(c *command) bool { return c.Has("-s", "-i") }

// loginOpensShell reports whether su or ssh has no more than a user or a host.
func loginOpensShell(c *command) bool { return len(c.Operands) < 2 }

// atOpensShell reports whether at or batch adds a job, and does not list, remove or show one.
func atOpensShell(c *command) bool { return !c.Has("-l", "-r", "-c") }
