package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const claudeFlagsAnnotation = "claude-flags"

// takeClaudeFlags gives a command Claude Code's flags. They are read into app.claudeFlags by
// Claude Code's own grammar before cobra sees the line. Cobra has them only for help, man pages and completion.
func takeClaudeFlags(command *cobra.Command) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.String("permission-mode", "", "start Claude Code in this `mode`")
	flags.Bool("dangerously-skip-permissions", false, "start Claude Code in bypassPermissions mode")
	flags.String("settings", "", "give Claude Code these settings too, as a `file|json`")
	flags.String("setting-sources", "", "have Claude Code load only these `scopes` of user,project,local")
	flags.String("allowedTools", "", "have Claude Code allow each `rule...`")
	flags.String("disallowedTools", "", "have Claude Code deny each `rule...`")
	flags.String("tools", "", "leave Claude Code only the built-in tools of each `name...`")
	flags.String("add-dir", "", "have Claude Code work in each `folder...` too")
	flags.String("plugin-dir", "", "have Claude Code load the plugin in this `folder`")
	flags.String("mcp-config", "", "have Claude Code load the MCP servers of each `file...`")
	flags.Bool("strict-mcp-config", false, "have Claude Code load no MCP servers but those of --mcp-config")
	flags.String("agents", "", "give Claude Code the subagents in this `json`")
	flags.String("agent", "", "run Claude Code's main thread as the subagent of this `name`")
	flags.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{claudeFlagsAnnotation: {"yes"}} })
	command.Annotations = map[string]string{claudeFlagsAnnotation: "yes"}
	command.Flags().AddFlagSet(flags)
	// A usage template would link text/template, which keeps every method in the binary.
	command.SetUsageFunc(func(command *cobra.Command) error {
		ownUsage := flags.FlagUsages()
		flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
		err := command.Root().UsageFunc()(command)
		command.Println("\nClaude Code's flags (one marked ... takes every value up to the next flag or --):")
		command.Print(ownUsage)
		return err
	})
}

// IsClaudeFlag reports whether a flag is one of Claude Code's, which several commands share.
func IsClaudeFlag(flag *pflag.Flag) bool { return flag.Annotations[claudeFlagsAnnotation] != nil }
