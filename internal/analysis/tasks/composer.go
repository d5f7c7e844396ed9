package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// composerRun is one call of composer.
type composerRun struct {
	*reader
	manifest document
	env      []string // what @putenv has set
}

func (r *reader) composer() {
	if r.wantsHelp() || r.Has("--list", "--no-scripts", "-V", "--version") {
		return
	}
	events := r.composerEvents()
	runsScript := r.subcommand() == "" || r.subcommand() == "run-script"
	if events == "" && (!runsScript || len(r.Operands) == 0) {
		return
	}
	file := r.within(r.dirAfter("--working-dir"), cmp.Or(r.getenv("COMPOSER"), "composer.json"))
	c := &composerRun{reader: r, manifest: r.load(file)}
	for event := range strings.FieldsSeq(events) {
		c.script(event, nil)
	}
	if runsScript {
		r.eachNamed(c.manifest.Get("scripts"), c.resolve(r.Operands[0].Text), func(name string) {
			c.script(name, r.composerArgs())
		})
	}
}

// composerArgs returns the operands after the script. Options reach it only after a --.
func (r *reader) composerArgs() (args []string) {
	for _, operand := range r.Operands[1:] {
		args = append(args, operand.Text)
	}
	return args
}

// composerEvents returns the scripts that one of composer's own commands runs.
func (r *reader) composerEvents() string {
	const autoload = " pre-autoload-dump post-autoload-dump "
	if r.Has("--dry-run") {
		return ""
	}
	switch r.subcommand() {
	case "install":
		// Without a lock file it updates.
		if r.Machine.Exists(r.within(r.dirAfter("--working-dir"), "composer.lock")) {
			return "pre-install-cmd" + autoload + "post-install-cmd"
		}
		return "pre-update-cmd" + autoload + "post-update-cmd"
	case "update", "require", "remove":
		return "pre-update-cmd" + autoload + "post-update-cmd"
	case "dump-autoload":
		return autoload
	case "status":
		return "pre-status-cmd post-status-cmd"
	case "archive":
		return "pre-archive-cmd post-archive-cmd"
	default:
		return ""
	}
}

// resolve returns the script that has a word for its alias, or else the word.
func (c *composerRun) resolve(word string) string {
	for name, aliases := range c.manifest.Get("scripts-aliases").Members() {
		if slices.Contains(aliases.Strings(), word) {
			return name
		}
	}
	return word
}

func (c *composerRun) script(name string, args []string) {
	c.once(slices.Concat([]string{name}, args, c.env), func() {
		script := c.manifest.Get("scripts", name)
		for _, entry := range oneOrMany(script) {
			c.entry(entry, args)
		}
		// Symfony Flex writes its scripts as a table.
		for command, kind := range script.Members() {
			if kind.Str() == "symfony-cmd" {
				command = "php bin/console " + command
			}
			c.add(Step{Place: c.manifest.at(kind), Script: command, Env: c.env, Dir: c.manifest.dir()})
		}
	})
}

func (c *composerRun) entry(entry *jsondoc.Value, args []string) {
	text := entry.Str()
	if strings.Contains(text, "@additional_args") || strings.Contains(text, "@no_additional_args") {
		text = strings.NewReplacer("@additional_args", effect.Join(args), "@no_additional_args", "").Replace(text)
		args = nil
	}
	first, rest, _ := strings.Cut(text, " ")
	switch {
	case first == "@putenv":
		if isAssignment(rest) {
			c.env = append(slices.Clip(c.env), rest)
		}
		return
	case first == "@php" || first == "@composer":
		text = text[1:]
	case strings.HasPrefix(first, "@"):
		c.script(first[1:], append(splitWords(rest), args...))
		return
	case rest == "" && strings.Contains(first, "::"):
		return // This names a method in PHP.
	}
	c.add(Step{Place: c.manifest.at(entry), Script: withArgs(text, args), Env: c.env, Dir: c.manifest.dir()})
}

func (r *reader) listComposer() []Task {
	return r.loadFirst(r.Dir, "composer.json").below("scripts").tasks("composer", "run-script")
}
