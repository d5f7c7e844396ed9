package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// pdmRun is one call of pdm.
type pdmRun struct {
	*reader
	scripts document
	skipped []string
}

func (r *reader) pdm() {
	var name string
	var args []string
	hooks := pdmHooks(r.subcommand())
	if r.subcommand() == "" || r.subcommand() == "run" {
		name, args = r.cutTask()
	}
	if r.wantsHelp() || (name == "" && hooks == "") {
		return
	}
	p := pdmRun{reader: r, scripts: r.nearest(r.dirAfter("--project"), pyprojectName).below("tool", "pdm", "scripts")}
	p.skipped = strings.Split(strings.Join(r.Values("--skip"), ","), ",")
	for hook := range strings.FieldsSeq(hooks) {
		p.hook(hook)
	}
	if name != "" && (p.scripts.Get(name) != nil || r.subcommand() == "run") {
		p.hook("pre_run")
		r.eachNamed(p.scripts.Value, name, func(name string) { p.withHooks(name, args, nil) })
		p.hook("post_run")
	}
}

// pdmHooks returns the scripts that one of pdm's own commands runs, even in a dry run.
func pdmHooks(command string) string {
	switch command {
	case "install", "sync":
		return "pre_install post_install"
	case "add", "update", "remove":
		return "pre_lock post_lock pre_install post_install"
	case "lock":
		return "pre_lock post_lock"
	case "build":
		return "pre_build post_build"
	case "publish":
		return "pre_publish pre_build post_build post_publish"
	default:
		return ""
	}
}

func (p pdmRun) hook(name string) {
	side, _, _ := strings.Cut(name, "_")
	if !slices.Contains(p.skipped, ":all") && !slices.Contains(p.skipped, ":"+side) {
		p.script(name, nil, nil)
	}
}

func (p pdmRun) withHooks(name string, args, env []string) {
	if p.scripts.Get(name) == nil {
		return
	}
	p.hook("pre_script")
	p.hook("pre_" + name)
	p.script(name, args, env)
	p.hook("post_" + name)
	p.hook("post_script")
}

func (p pdmRun) script(name string, args, outer []string) {
	script := p.scripts.Get(name)
	if script == nil || slices.Contains(p.skipped, name) {
		return
	}
	p.once(slices.Concat([]string{name}, args, outer), func() {
		// What a composite script sets holds over what its parts do.
		own := append(settingsOf(nil, script.Get("env")), outer...)
		folder := cmp.Or(script.Get("working_dir"), p.scripts.Get("_", "working_dir")).Str()
		step := Step{
			Env: append(settingsOf(nil, p.scripts.Get("_", "env")), own...),
			Dir: p.within(p.scripts.dir(), folder),
		}
		if shell := script.Get("shell"); shell != nil {
			text, rest := placeArgs(shell.Str(), args)
			step.Place = p.scripts.at(shell)
			step.Script = withArgs(text, rest)
			p.add(step)
		} else if command := fieldOr(script, "cmd"); command != nil {
			step.Place = p.scripts.at(command)
			step.Script = pdmCommand(command, args)
			p.add(step)
		}
		p.composite(script.Get("composite"), step, args, own)
	})
}

// composite gives the arguments to each part, unless some part says where they go.
func (p pdmRun) composite(parts *jsondoc.Value, step Step, args, env []string) {
	arePlaced := slices.ContainsFunc(parts.Strings(), func(part string) bool { return strings.Contains(part, "{args") })
	for part := range parts.Elements() {
		text, rest := placeArgs(part.Str(), args)
		words := splitWords(text)
		if !arePlaced {
			words = append(words, rest...)
		}
		if len(words) > 0 && p.scripts.Get(words[0]) != nil {
			p.withHooks(words[0], words[1:], env)
		} else {
			step.Place = p.scripts.at(part)
			step.Script = joinExpanding(words)
			p.add(step)
		}
	}
}

// pdmCommand writes a command that runs without a shell.
func pdmCommand(command *jsondoc.Value, args []string) string {
	text := command.Str()
	if command.Kind() == jsondoc.List {
		words := command.Strings()
		for i, word := range words {
			if !strings.HasPrefix(word, "{args") {
				words[i] = joinExpanding(words[i : i+1])
			}
		}
		text = strings.Join(words, " ")
	}
	text, rest := placeArgs(text, args)
	return withArgs(joinExpanding(splitWords(text)), rest)
}

// placeArgs fills in {args} and {pdm}. It returns the arguments that have found no place.
func placeArgs(text string, args []string) (filled string, rest []string) {
	filled = fillBraces(text, func(field string) (string, bool) {
		if field == "pdm" {
			return field, true
		}
		return argsField(field, args)
	})
	if strings.Contains(text, "{args") {
		return filled, nil
	}
	return filled, args
}
