// Package cli is guardrail's command line: flags and rendering, one file a command.
// Verdicts come from the packages below it.
//
// A command is a method of app that returns a cobra.Command, listed in commands. It prints
// through a printer or writeJSON, which make users' text safe, and returns an error, or
// an exitStatus when it has said all there is to say.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/agent/hookmain"
	"github.com/guardrail/guardrail/internal/agent/prefix"
	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// Process is what a run has of its process.
type Process = hookmain.Process

// app is what every command works with.
type app struct {
	process Process
	machine *machine.Machine
	// claudeFlags holds Claude Code's flags, for the commands that take them.
	claudeFlags settings.Flags
	out, err    *printer
}

// exitStatus is the error by which a command sets the exit status without a message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run runs a command line, without the program's name, and returns the exit status.
func Run(m *machine.Machine, args []string, process Process) int {
	// The hook runs before every tool call, and does not pay for the command tree.
	if len(args) > 0 && args[0] == "hook" && !asksForHelp(args) {
		return hookmain.Run(m, args[1:], process)
	}
	if len(args) > 0 && args[0] == hookconfig.PrefixCommand {
		return prefix.Run(m, args[1:], process.Err)
	}
	if len(args) > 0 && args[0] == watch.SupervisorCommand {
		return watch.Supervise(m, args[1:])
	}
	a := &app{process: process, machine: m, out: newPrinter(m, process.Out), err: newPrinter(m, process.Err)}
	err := a.execute(args)
	status, reported := errors.AsType[exitStatus](err)
	if reported {
		err = nil
	}
	flushErr := a.out.Flush()
	err = cmp.Or(err, flushErr)
	if err != nil {
		a.err.printf("%s %s\n", red("guardrail:"), err)
		status = 1
	}
	_ = a.err.Flush() // There is nowhere left to report to.
	return int(status)
}

func (a *app) commands() *cobra.Command {
	root := &cobra.Command{
		Use:   "guardrail",
		Short: "Explain and enforce the permission settings of AI coding agents",
		Example: `  guardrail check 'git -C api push -f'   what would happen to this command, and why
  guardrail install                      enforce the rules in Claude Code`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	group := func(task string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: task, Title: task + ":"})
		for _, command := range commands {
			command.GroupID = task
			root.AddCommand(command)
		}
	}
	group("Understand a policy", a.checkCommand(), a.statusCommand())
	group("Treat it as code",
		a.lintCommand(), a.testCommand(), a.diffCommand(), a.replayCommand(), a.suggestCommand(), a.initCommand())
	group("Enforce it", a.installCommand(), a.uninstallCommand(), a.runCommand(), a.permitCommand(), a.hookCommand())
	group("See what happened", a.logCommand(), a.reportCommand())
	group("Roll it out", a.pluginCommand(), a.managedCommand(), a.doctorCommand())
	root.AddCommand(a.versionCommand())
	folder := root.PersistentFlags().StringP("folder", "C", "", "act as if started in this `folder`")
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) (err error) {
		if needsFolder(command) {
			a.machine, err = a.machine.In(*folder)
		}
		return err
	}
	return root
}

// needsFolder reports whether a command works in a folder. Help, completion and version are in no group, and do not.
func needsFolder(command *cobra.Command) bool {
	parentInGroup := command.HasParent() && command.Parent().GroupID != ""
	return command.GroupID != "" || parentInGroup
}

// parentCommand returns a command that only has subcommands, with the first example of each.
func parentCommand(name, summary string, children ...*cobra.Command) *cobra.Command {
	var examples []string
	for _, child := range children {
		example, _, _ := strings.Cut(child.Example, "\n")
		examples = append(examples, example)
	}
	command := &cobra.Command{Use: name, Short: summary, Example: strings.Join(examples, "\n")}
	command.AddCommand(children...)
	return command
}

func (a *app) execute(args []string) (err error) {
	root := a.commands()
	root.SetOut(a.out.Writer)
	root.SetErr(a.err.Writer)
	explainMisuse(root)
	// Cobra's own version flag would link text/template.
	if slices.Equal(args, []string{"--version"}) {
		args = []string{"version"}
	}
	if command, _, _ := root.Find(args); command.Annotations[claudeFlagsAnnotation] != "" {
		a.claudeFlags, args, err = settings.ParseFlags(args)
		if err != nil {
			return err
		}
	}
	root.SetArgs(append([]string{}, args...)) // Cobra would take nil to mean os.Args.
	return root.Execute()
}
