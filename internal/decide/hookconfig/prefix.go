package hookconfig

import (
	"errors"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
)

const (
	// PrefixVariable names a program to which Claude Code gives each command line, as its one argument.
	PrefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	// PrefixName starts the name of each file that guardrail writes for that variable.
	PrefixName = "guardrail-shell"
	// PrefixCommand is the first argument with which such a file starts guardrail.
	PrefixCommand = "watch-shell"
)

// Prefix is the short script by which an agent's commands enter the watch. The variable takes no arguments,
// so the script holds them. It lies in a guarded folder, where no project's file or variable reaches them.
type Prefix struct {
	// Program is the path of guardrail.
	Program string
	HookOptions
	// IsHooked is set if the agent's hook asks about what a line's scripts show. Claude Code's hook says so itself.
	IsHooked bool
	// Chain is the prefix that was in force before, which still gets every command.
	Chain string
	// Replaces is what the variable was in the settings file that now names this script.
	Replaces string

	// The other fields are set by "guardrail run".

	// Start is the agent's folder.
	Start string
	// Shell is the shell whose place the script takes.
	Shell string
}

const hookedFlag = "--hooked"

type prefixValue struct {
	flag  string
	field *string
}

func (p *Prefix) values() [4]prefixValue {
	return [...]prefixValue{
		{flag: "--chain=", field: &p.Chain},
		{flag: "--replaces=", field: &p.Replaces},
		{flag: "--start=", field: &p.Start},
		{flag: "--shell=", field: &p.Shell},
	}
}

// Script returns the text of the file.
func (p Prefix) Script() []byte {
	argv := append([]string{p.Program, PrefixCommand}, p.Args()...)
	if p.IsHooked {
		argv = append(argv, hookedFlag)
	}
	for _, value := range p.values() {
		if *value.field != "" {
			argv = append(argv, value.flag+*value.field)
		}
	}
	program := effect.Quote(p.Program)
	ifMissing := "{ echo " + program + " 'is missing, so no command runs. Install it again.' >&2; exit 127; }"
	if p.Observe {
		ifMissing = "exec " + p.withoutWatch()
	}
	return []byte("#!/bin/sh\n" +
		"# An agent's commands enter guardrail's watch here. guardrail writes this file, and removes it.\n" +
		"[ -x " + program + " ] || " + ifMissing + "\n" +
		"exec " + effect.Join(argv) + ` -- "$@"` + "\n")
}

// withoutWatch returns the shell text that runs the script's arguments as if it were not there.
func (p Prefix) withoutWatch() string {
	switch {
	case p.Shell != "":
		return effect.Quote(p.Shell) + ` "$@"`
	case p.Chain != "":
		return effect.Join(PrefixWords(p.Chain)) + ` "$@"`
	}
	return `"${SHELL:-/bin/sh}" -c "$@"`
}

// PrefixWords splits a value of the variable as Claude Code does: flags may follow the program.
func PrefixWords(value string) []string {
	flags := strings.LastIndex(value, " -")
	if flags < 0 {
		return []string{value}
	}
	return append([]string{value[:flags]}, strings.Fields(value[flags:])...)
}

// ParsePrefixArgs reads the arguments after [PrefixCommand]. It also returns those that the script was given.
func ParsePrefixArgs(args []string) (p Prefix, given []string, err error) {
	end := slices.Index(args, "--")
	if end < 0 {
		return p, nil, errors.New("only the script that guardrail install --watch writes starts " + PrefixCommand)
	}
	var switches []string
	for _, arg := range args[:end] {
		isValue := p.setValue(arg)
		if arg == hookedFlag {
			p.IsHooked = true
		} else if !isValue {
			switches = append(switches, arg)
		}
	}
	p.HookOptions, err = ParseHookOptions(switches)
	return p, args[end+1:], err
}

func (p *Prefix) setValue(arg string) bool {
	for _, value := range p.values() {
		if text, found := strings.CutPrefix(arg, value.flag); found {
			*value.field = text
			return true
		}
	}
	return false
}

// ReadPrefix reads a script back. It reports false for a file that is missing, or is not one.
func ReadPrefix(m *machine.Machine, file string) (Prefix, bool) {
	script, err := m.FS.ReadFile(file, jsondoc.MaxFileSize)
	if err != nil {
		return Prefix{}, false
	}
	runs, _ := commandsOf(string(script), &machine.Machine{FS: &machine.Memory{}}, "/") // A broken one has none.
	for _, run := range runs {
		if len(run.Argv) > 1 && run.Argv[1] == PrefixCommand {
			p, _, err := ParsePrefixArgs(run.Argv[2:])
			p.Program = run.Argv[0]
			return p, err == nil
		}
	}
	return Prefix{}, false
}
