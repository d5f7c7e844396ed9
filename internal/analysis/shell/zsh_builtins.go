package shell

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// commonSpelling returns the command that does in any shell what one of zsh's own does. It
// returns other words as they are.
func (a *analyzer) commonSpelling(words []string, s *state) []string {
	if a.functions[words[0]] != nil {
		return words
	}
	args := words[1:]
	switch words[0] {
	case "-", "nocorrect":
		return append([]string{"command"}, withoutAssignments(args)...)
	case "noglob":
		return transformAll(words, effect.Plain)
	case "print":
		return printCommand(args)
	case "integer", "float":
		return append([]string{"typeset", "-i"}, args...)
	case "whence", "where":
		return append([]string{"type"}, args...)
	case "cd", "chdir":
		return append([]string{"cd"}, cdArguments(args, s.dir)...)
	case "read":
		return transformAll(words, readArgument)
	case "zargs":
		return zargsCommand(words)
	case "zf_chgrp", "zf_chmod", "zf_chown", "zf_ln", "zf_mkdir", "zf_mv", "zf_rm", "zf_rmdir":
		return append([]string{strings.TrimPrefix(words[0], "zf_")}, args...)
	}
	return words
}

func transformAll(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}

func withoutAssignments(words []string) []string {
	for len(words) > 0 && isAssignment(words[0]) {
		words = words[1:]
	}
	return words
}

// cdArguments knows "cd old new", which replaces some text in the name of the current folder.
func cdArguments(args []string, dir string) []string {
	if len(args) != 2 || strings.HasPrefix(args[0], "-") {
		return args
	}
	return []string{strings.Replace(dir, args[0], args[1], 1)}
}

// readArgument knows -A for an array, and "name?prompt".
func readArgument(word string) string {
	if strings.HasPrefix(word, "-") {
		return strings.ReplaceAll(word, "A", "a")
	}
	name, _, _ := strings.Cut(effect.Plain(word), "?")
	return name
}

// zargsCommand returns what "zargs options -- items -- command" runs.
func zargsCommand(words []string) []string {
	items := words[1:]
	hasOptions := len(items) > 0 && strings.HasPrefix(items[0], "-")
	if hasOptions {
		items = items[slices.Index(items, "--")+1:]
	}
	end := slices.Index(items, "--")
	if end < 0 || end == len(items)-1 {
		return words
	}
	return slices.Concat([]string{"command"}, items[end+1:], items[:end])
}

// printCommand returns the printf that prints what print does.
func printCommand(args []string) []string {
	const takeValue = "CfuvxX"
	var switches []string
	values := map[byte]string{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0][1:]
		args = args[1:]
		if option == "" || option == "-" {
			break
		}
		at := strings.IndexAny(option, takeValue)
		if at < 0 {
			switches = append(switches, option)
			continue
		}
		switches = append(switches, option[:at])
		value := option[at+1:]
		if value == "" && len(args) > 0 {
			value = args[0]
			args = args[1:]
		}
		values[option[at]] = value
	}
	letters := strings.Join(switches, "")
	command := []string{"printf"}
	if name, assigns := values['v']; assigns {
		command = append(command, "-v", name)
		letters += "n"
	}
	if format, isGiven := values['f']; isGiven {
		return slices.Concat(command, []string{format}, args)
	}
	if !strings.ContainsAny(letters, "rR") {
		args = transformAll(args, unescape)
	}
	switch {
	case strings.ContainsAny(letters, "lN"):
		return slices.Concat(command, []string{`%s\n`}, args)
	case strings.Contains(letters, "n"):
		return append(command, "%s", strings.Join(args, " "))
	}
	return append(command, `%s\n`, strings.Join(args, " "))
}

// zshSettings runs a builtin with which only zsh sets variables or options, and reports whether it is one.
func (a *analyzer) zshSettings(c *command, s *state) bool {
	args := c.words[1:]
	switch c.words[0] {
	case "setopt", "unsetopt":
		for _, name := range args {
			a.setZshOption(name, c.words[0] == "setopt", s)
		}
		return true
	case "zmv":
		a.renameMatches(args, s)
		return true
	case "emulate":
		a.emulate(args, s)
		return true
	case "set":
		if len(args) > 1 && args[0] == "-A" {
			s.bind(args[1], variable{values: args[2:], assigned: true, isArray: true})
			return true
		}
		a.takeZshOptions(args, s)
	}
	return false
}

// renameMatches runs "zmv pattern name". What the files are renamed to is not worked out.
func (a *analyzer) renameMatches(args []string, s *state) {
	isDryRun := func(word string) bool { return strings.HasPrefix(word, "-") && strings.Contains(word, "n") }
	if len(args) < 2 || slices.ContainsFunc(args, isDryRun) {
		return
	}
	for _, pattern := range a.groupTexts(args[len(args)-2]) {
		a.touch(s.dir, effect.MarkWildcards(pattern), effect.File{Access: effect.Reads | effect.Writes, Adds: true})
	}
}

// emulate runs "emulate sh", which holds from here on, or "emulate sh -c text".
func (a *analyzer) emulate(args []string, s *state) {
	own := *s
	if i := slices.IndexFunc(args, func(word string) bool { return !strings.HasPrefix(word, "-") }); i >= 0 {
		isOtherShell := args[i] != "zsh"
		a.setZshOption(splitsWords, isOtherShell, &own)
		a.setZshOption(globsValues, isOtherShell, &own)
		a.takeZshOptions(args[i+1:], &own)
	}
	if i := slices.Index(args, "-c"); i >= 0 && i+1 < len(args) {
		a.nested(args[i+1], own)
		return
	}
	*s = own
}
