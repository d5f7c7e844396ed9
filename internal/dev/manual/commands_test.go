package manual

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/guardrail/guardrail/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the command reference")

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	const page = "docs/reference/commands.md"
	want := commandReference(cli.Commands())
	if *update {
		if err := os.WriteFile(filepath.Join(top, page), []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, page) != want {
		t.Errorf("%s is out of date; run go test ./internal/dev/manual -update", page)
	}
}

const introduction = `# Commands

<!-- Generated from the commands' help: go test ./internal/dev/manual -update -->

An error exits with 1, unless a command says otherwise. Output has colour on a terminal, unless NO_COLOR is set.

`

// reference is a page in the making. Claude Code's flags are gathered, so that it lists them once.
type reference struct {
	strings.Builder
	claudeFlags *pflag.FlagSet
}

func commandReference(root *cobra.Command) string {
	r := &reference{claudeFlags: pflag.NewFlagSet("", pflag.ContinueOnError)}
	commands := runnable(root)
	r.WriteString(introduction)
	r.WriteString("| command | use |\n| --- | --- |\n")
	for _, command := range commands {
		fmt.Fprintf(r, "| [%s](#%s) | %s |\n", nameOf(command), anchorOf(nameOf(command)), escape(command.Short))
	}
	r.WriteString("\nThey share this flag:\n")
	r.flags(root.PersistentFlags())
	for _, command := range commands {
		r.command(command)
	}
	r.WriteString("\n## Claude Code's flags\n\n")
	r.WriteString("One marked `...` takes every value up to the next flag, so put a call before it or after `--`.\n")
	r.flags(r.claudeFlags)
	return r.String()
}

// runnable returns the commands below a parent that do something themselves.
func runnable(parent *cobra.Command) (commands []*cobra.Command) {
	for _, command := range parent.Commands() {
		if command.Runnable() && !command.Hidden {
			commands = append(commands, command)
		}
		commands = append(commands, runnable(command)...)
	}
	return commands
}

func nameOf(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), "guardrail ")
}

func (r *reference) command(command *cobra.Command) {
	fmt.Fprintf(r, "\n## %s\n\n`%s`\n", nameOf(command), command.UseLine())
	if command.Long != "" {
		fmt.Fprintf(r, "\n%s\n", escape(command.Long))
	}
	examples := regexp.MustCompile(`(?m)^ +`).ReplaceAllString(command.Example, "")
	fmt.Fprintf(r, "\n```text\n%s\n```\n", examples)

	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	takesClaudeFlags := false
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !cli.IsClaudeFlag(flag) {
			own.AddFlag(flag)
			return
		}
		takesClaudeFlags = true
		if r.claudeFlags.Lookup(flag.Name) == nil {
			r.claudeFlags.AddFlag(flag)
		}
	})
	r.flags(own)
	if takesClaudeFlags {
		r.WriteString("\nIt also takes [Claude Code's flags](#claude-codes-flags).\n")
	}
}

func (r *reference) flags(flags *pflag.FlagSet) {
	if flags.HasAvailableFlags() {
		fmt.Fprintf(r, "\n```text\n%s```\n", flags.FlagUsages())
	}
}

// escape keeps help from being read as Markdown.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "|", `\|`).Replace(text)
}
