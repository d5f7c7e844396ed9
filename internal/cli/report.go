package cli

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/fleet/report"
)

func (a *app) reportCommand() *cobra.Command {
	query := &logQuery{app: a}
	var output string
	command := &cobra.Command{
		Use:   "report [flags] [log | folder | -]...",
		Short: "Write the policy and the log as one HTML page, for a security review",
		Long:  "Reports on the policy in force here, and on this user's audit log or the logs that are named.",
		Example: `  guardrail report -o review.html
  guardrail report --since 30d -o fleet.html collected-logs/`,
		RunE: func(command *cobra.Command, files []string) error {
			return a.writeReport(command.Context(), query, files, output)
		},
	}
	command.Flags().StringVarP(&output, "out", "o", "",
		"the `file` to write (default: standard output, or guardrail-report.html at a terminal)")
	query.addScopeFlags(command.Flags())
	takeClaudeFlags(command)
	return command
}

func (a *app) writeReport(ctx context.Context, query *logQuery, files []string, output string) error {
	target, err := a.reportTarget(output)
	if err != nil {
		return err
	}
	summary := report.NewSummary()
	if err := query.readCalls(files, summary.Add); err != nil {
		return err
	}
	review := report.Review{
		Policy:  a.readPolicy(ctx, false),
		Summary: summary,
		Damaged: query.reader.Damaged,
		Made:    time.Now(),
	}
	if target == "" {
		return review.Write(a.out)
	}
	var page bytes.Buffer
	if err := review.Write(&page); err != nil {
		return err
	}
	if err := atomicfile.Write(a.machine.Native(target), page.Bytes(), 0o600); err != nil {
		return err
	}
	a.out.printf("wrote %s\n", a.machine.Display(a.machine.Dir, target))
	return nil
}

// reportTarget returns the file to write, or "" for standard output.
func (a *app) reportTarget(output string) (string, error) {
	if output == "" && terminalOf(a.process.Out) != nil {
		output = "guardrail-report.html"
	}
	if output == "" || output == "-" {
		return "", nil
	}
	name := a.machine.Abs(a.machine.Dir, output)
	// "-o *.jsonl" would overwrite the first log.
	if strings.HasSuffix(name, ".jsonl") {
		return "", fmt.Errorf("%s would be a log; --out takes the page to write", output)
	}
	if info, err := a.machine.FS.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not an ordinary file; --out takes the page to write, or - for standard output",
			output)
	}
	return a.machine.Resolve(name), nil
}
