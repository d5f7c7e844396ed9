package tasks

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// bun passes the words after the name of a script on to it. Its own test and build are no scripts.
func (r *reader) bun() {
	m := manager{reader: r, name: "bun", hooks: true}
	operands, _ := r.aroundDashes()
	var name string
	var args []string
	switch {
	case r.subcommand() == "" || r.subcommand() == "run":
		name, args = r.cutTask()
	case slices.ContainsFunc(r.Options, r.hidesSubcommand):
		name = r.Words[r.PathEnd]
		args = r.cutAfter(r.PathEnd)
	default:
		m.bunLifecycle()
		return
	}
	if name == "" || r.wantsHelp() {
		return
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	dir := r.dirAfter("--cwd")
	if strings.HasSuffix(name, ".sh") {
		r.bunShellScript(dir, name, args)
		return
	}
	for _, manifest := range r.bunPackages(dir) {
		if !r.Has("--parallel", "--sequential") {
			m.run(manifest, name, args)
			continue
		}
		for _, pattern := range operands {
			for script := range namesLike(manifest.Get("scripts"), pattern) {
				m.run(manifest, script, nil)
			}
		}
	}
	if r.subcommand() == "run" && len(r.steps) == 0 && !r.Has("--filter", "--workspaces") {
		m.tool(r.nearest(dir, manifestName), name, args)
	}
}

// hidesSubcommand reports whether an option's value is a word of its own before the subcommand. Bun looks for its
// command only in the first word without a dash, so "bun --filter api test" runs the script named test.
func (r *reader) hidesSubcommand(option program.Option) bool {
	return option.Index < r.PathEnd && option.Role != "" && r.Words[option.Index] == option.Text
}

// bunShellScript reads a file that Bun runs in a shell of its own.
func (r *reader) bunShellScript(dir, name string, args []string) {
	file := r.within(dir, name)
	if text, found := r.Read(file); found && effect.Known(file) {
		r.add(Step{Place: Place{File: file, Line: 1}, Script: text, Args: args, Dir: dir})
	}
}

func (r *reader) bunPackages(dir string) []document {
	if !r.Has("--filter", "--workspaces") {
		return []document{r.nearest(dir, manifestName)}
	}
	return r.filtered(r.members(r.enclosingWorkspace(dir)), dir, r.Values("--filter"))
}

func (m manager) bunLifecycle() {
	words := m.Positionals()
	command := words[0]
	if command == "pm" && len(words) > 1 {
		command = words[1]
	}
	isListed := program.Lists("install add remove pack publish version", command)
	if !isListed || m.wantsHelp() || m.Has("--ignore-scripts", "--global") {
		return
	}
	manifest := m.nearest(m.dirAfter("--cwd"), manifestName)
	switch command {
	case "pack":
		m.lifecycle(packScripts, manifest)
	case "publish":
		m.publish("prepublishOnly", manifest)
	case "version":
		if len(words) > 2 {
			m.lifecycle(versionScripts, manifest)
		}
	default:
		if !m.Has("--dry-run", "--lockfile-only") {
			m.lifecycle(installScripts+" "+prepareScripts, append(m.members(packageWorkspace(manifest)), manifest)...)
		}
	}
}
