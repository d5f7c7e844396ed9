package operation

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/owner"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// isOwner reports whether a process is an installed tool, and a path is one of that tool's own files.
func (j *Judge) isOwner(p *Process, a Access, name string, changes bool) bool {
	m := j.policy.Machine
	toolName, file := j.identify(p)
	return slices.ContainsFunc(owner.Of(toolName), func(row owner.Owner) bool {
		isThatTool := j.isInstalled(file) || (row.IsPython && m.Exists(path.Dir(path.Dir(file))+"/pyvenv.cfg"))
		isGivenAway := !changes && !row.TakesByName && p.names(m, a.Real)
		return isThatTool && !isGivenAway && row.Owns(m, name, changes)
	})
}

// identify returns the name of the tool that a process is, and the file that makes it so. For an
// interpreter those are its script's.
func (j *Judge) identify(p *Process) (name, file string) {
	run := p.run()
	switch {
	case run == nil:
		return "", ""
	case run.Language == program.Python && len(run.Launch) > 0: // python -m pip
		name, _, _ = strings.Cut(run.Launch[0], ".")
		local := path.Join(p.Dir, name) // Python looks in the current folder first.
		if j.policy.Machine.Exists(local+".py") || j.policy.Machine.Exists(local+"/__main__.py") {
			return name, local
		}
		return name, p.File
	case strings.HasPrefix(path.Base(p.File), "terraform-provider-") && p.parent != nil:
		return j.identify(p.parent) // Terraform keeps these parts of itself in the project.
	case path.Base(p.File) == "git" && len(run.Argv) > 1 && run.Argv[1] == "credential-store":
		return "git-credential-store", p.File
	}
	file = p.File
	script, hasScript := run.Find(program.ScriptFile)
	if hasScript && run.Language != program.NoLanguage && run.IsOperand(script) {
		file = j.policy.Machine.Resolve(j.policy.Machine.Join(p.Dir, script.Text))
	}
	// This makes npm of npm-cli.js, and pip of pip3.12.
	name, _, _ = strings.Cut(path.Base(file), ".")
	name = strings.TrimSuffix(name, "-cli")
	if unversioned := strings.TrimRight(name, "0123456789"); len(owner.Of(unversioned)) > 0 {
		name = unversioned
	}
	return name, file
}

// isInstalled reports whether a program is neither the project's nor a temporary one.
func (j *Judge) isInstalled(file string) bool {
	return !j.isInProject(file) && !j.isTemporary(file) && !j.made.covers(file)
}

// names reports whether a file is on a process's command line, as an operand or after an @ or an =.
func (p *Process) names(m *machine.Machine, file string) bool {
	return slices.ContainsFunc(p.Argv[1:], func(word string) bool {
		word = word[strings.LastIndexAny(word, "@=")+1:]
		return word != "" && m.Resolve(m.Join(p.Dir, strings.TrimPrefix(word, "file://"))) == file
	})
}
