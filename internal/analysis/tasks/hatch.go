package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// hatchRun is one call of hatch run.
type hatchRun struct {
	*reader
	name string
	// chain holds the environment, and then those that it inherits from.
	chain []document
	env   []string
	args  []string
}

func (r *reader) hatch() {
	runs := r.subcommand() == "run" || r.subcommand() == "env run"
	// Words such as +py=3.12 pick from a matrix.
	at := slices.IndexFunc(r.Launch, func(word string) bool { return !strings.HasPrefix(word, "+") })
	if !runs || at < 0 || r.wantsHelp() {
		return
	}
	h := &hatchRun{reader: r, name: cmp.Or(r.option("--env"), r.getenv("HATCH_ENV"), "default"), args: r.Launch[at+1:]}
	command := r.Launch[at]
	if name, rest, namesEnv := strings.Cut(command, ":"); namesEnv && r.subcommand() == "run" {
		h.name = cmp.Or(name, h.name)
		command = rest
	}
	project := r.nearest(r.Dir, "hatch.toml "+pyprojectName)
	if !project.exists() {
		return
	}
	h.inherit(toolTable(project, "hatch").below("envs"))
	if h.script(command).exists() {
		h.expand(command, "")
	} else if command != r.Launch[0] {
		// The table has not seen this command, because of what stands before it.
		r.add(Step{Place: project.at(project.Value), Script: withArgs(command, h.args), Env: h.env, Dir: r.Dir})
	}
}

func (h *hatchRun) inherit(envs document) {
	name := h.name
	if envs.Get(name) == nil {
		name, _, _ = strings.Cut(name, ".") // as in test.py3.12
	}
	for range maxDepth {
		env := envs.below(name)
		h.chain = append(h.chain, env)
		h.env = append(settingsOf(nil, env.Get("env-vars")), h.env...)
		parent := cmp.Or(env.Get("template").Str(), "default")
		if parent == name || env.Get("detached").True() {
			break
		}
		name = parent
	}
	for i, setting := range h.env {
		h.env[i] = h.format(setting)
	}
}

func (h *hatchRun) script(name string) document {
	for _, env := range h.chain {
		if script := cmp.Or(env.Get("scripts", name), env.Get("extra-scripts", name)); script != nil {
			return document{Value: script, file: env.file}
		}
	}
	return document{}
}

// expand runs a script, with some text after each command. A command that starts with a script's name is that script.
func (h *hatchRun) expand(name, suffix string) {
	h.once([]string{name, suffix}, func() {
		script := h.script(name)
		for _, command := range oneOrMany(script.Value) {
			text := strings.TrimPrefix(command.Str(), "- ") + suffix
			first, _, _ := strings.Cut(text, " ")
			if first != name && h.script(first).exists() {
				h.expand(first, text[len(first):])
			} else {
				h.add(Step{Place: script.at(command), Script: h.format(text), Env: h.env, Dir: h.Dir})
			}
		}
	})
}

// format fills in hatch's fields. A doubled brace is a brace.
func (h *hatchRun) format(text string) string {
	pieces := strings.Split(text, "{{")
	for i, piece := range pieces {
		pieces[i] = strings.ReplaceAll(fillBraces(piece, h.field), "}}", "}")
	}
	return strings.Join(pieces, "{")
}

func (h *hatchRun) field(field string) (string, bool) {
	name, modifier, _ := strings.Cut(field, ":")
	switch name {
	case "args":
		return argsField(field, h.args)
	case "root":
		return h.chain[0].dir(), true
	case "home":
		return h.Machine.Home, true
	case "/":
		return name, true
	case "env_name":
		return h.name, true
	case "env":
		variable, fallback, hasFallback := strings.Cut(modifier, ":")
		if value, isSet := settingIn(h.env, variable); isSet && !strings.Contains(value, "{") {
			return value, true
		}
		if value, isSet := h.lookupEnv(variable); isSet || hasFallback {
			return cmp.Or(value, fallback), true
		}
	}
	return effect.Unknown, true
}
