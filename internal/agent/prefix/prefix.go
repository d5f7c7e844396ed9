// Package prefix is where an agent's commands enter the watch. [Run] is behind the script that Claude Code has
// for its shell prefix, and that other agents have for their shell. [RunAgent] starts an agent with one.
package prefix

import (
	"errors"
	"fmt"
	"io"

	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// Run takes over the process, as [watch.Run] does, and returns the exit status. args are those after
// [hookconfig.PrefixCommand].
func Run(m *machine.Machine, args []string, stderr io.Writer) int {
	status, err := run(m, args, stderr)
	if err != nil {
		say(stderr, err.Error())
	}
	return status
}

func run(m *machine.Machine, args []string, stderr io.Writer) (int, error) {
	p, given, err := hookconfig.ParsePrefixArgs(args)
	switch {
	case err != nil:
		return watch.StatusFailed, err
	case p.Shell != "":
		return runAsShell(m, p, given)
	case len(given) != 1:
		return watch.StatusFailed, errors.New("the prefix takes one argument, which is a command line")
	}
	return runForClaude(m, p, given[0], stderr)
}

func say(stderr io.Writer, text string) { fmt.Fprintln(stderr, "guardrail:", redact.Line(text)) }

// optionsOf returns the options that a prefix's own arguments give.
func optionsOf(p hookconfig.Prefix) watch.Options {
	options := watch.Options{Observe: p.Observe, NoLog: p.NoLog, Require: p.Require, Agent: p.Agent, Start: p.Start}
	options.Strict = p.Strict
	return options
}
