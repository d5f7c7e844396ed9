package cli

import (
	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/agent/prefix"
	"github.com/guardrail/guardrail/internal/agent/watch"
)

func (a *app) runCommand() *cobra.Command {
	options := watch.Options{Require: true}
	command := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a command, and hold all that it starts to the rules",
		Long: `Runs a command under the watch, which puts each program that it starts, each file that it opens
and each host that it names to the deny and ask rules of this folder. Linux only.
The watch stops what ordinary scripts, builds and tests do. It is not a boundary against hostile code.
If the command is claude, codex, gemini, copilot or opencode, it is that agent's commands that are watched.

The exit status is the command's. It is 125 if the watch cannot start, 126 if the command is refused
or cannot be run, and 127 if it is not found.`,
		Example: `  guardrail run -- npm test
  guardrail run -- codex
  guardrail run --observe -- make release   log what would be refused, and refuse nothing`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			status, err := prefix.RunAgent(a.machine, args, options)
			if err != nil {
				a.err.printf("%s %s\n", red("guardrail:"), err)
			}
			return exitStatus(status)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&options.Observe, "observe", false, "log what would be refused, and refuse nothing")
	flags.BoolVar(&options.Strict, "strict", false, "drop the exemptions that keep ordinary tools working")
	flags.BoolVar(&options.NoLog, "no-log", false, "keep no audit log")
	return command
}
