package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/audit"
)

// followPause is how long a command that follows the log waits between two looks.
const followPause = 250 * time.Millisecond

// logRun is one run of the log command.
type logRun struct {
	*logQuery
	json, follow, count bool
	limit               int
	// namesMachines is set for logs that may be from several.
	namesMachines bool
}

func (a *app) logCommand() *cobra.Command {
	v := &logRun{logQuery: &logQuery{app: a}}
	command := &cobra.Command{
		Use:   "log [flags] [log | folder | -]...",
		Short: "Show the calls that the hook has judged",
		Long:  "Reads this user's audit log, or the logs that are named.",
		Example: `  guardrail log --verdict deny,ask
  guardrail log --path .env --since 7d
  guardrail log --count --machine runner-1 collected-logs/
  guardrail log --follow --json | jq .tool`,
		RunE: func(command *cobra.Command, files []string) error {
			if err := v.checkUsage(command, files); err != nil {
				return err
			}
			if v.json && !command.Flags().Changed("limit") {
				v.limit = 0
			}
			v.namesMachines = len(files) > 0
			if v.count {
				return v.printCounts(files)
			}
			return v.list(command.Context(), files)
		},
	}
	flags := command.Flags()
	v.addFlags(flags)
	flags.IntVarP(&v.limit, "limit", "n", 50, "show the latest `number` of calls; 0 shows all")
	flags.BoolVarP(&v.follow, "follow", "f", false, "go on to show calls as they come")
	flags.BoolVar(&v.count, "count", false, "count the calls per rule")
	flags.BoolVar(&v.json, "json", false, "print every matching line as it is logged")
	command.AddCommand(a.exportCommand())
	return command
}

func (v *logRun) checkUsage(command *cobra.Command, files []string) error {
	if len(files) > 0 {
		likeSubcommand := len(nearCommands(command, files[0])) > 0
		if likeSubcommand && !v.machine.Exists(v.machine.Abs(v.machine.Dir, files[0])) {
			return unknownCommand(command, files)
		}
	}
	if v.follow && (v.count || len(files) > 0) {
		return errors.New("--follow shows new lines of this user's log; it goes with neither --count nor a file")
	}
	if v.limit < 0 {
		return errors.New("--limit takes a number of calls, or 0 for all")
	}
	return nil
}

// list shows the calls. With a limit it keeps the latest until all are read, and without one it streams.
func (v *logRun) list(ctx context.Context, files []string) error {
	latest := audit.Latest{Limit: v.limit}
	shown := 0
	err := v.read(files, func(entry *audit.Entry) error {
		if v.limit > 0 {
			latest.Add(entry.Record)
			return nil
		}
		shown++
		return v.show(entry)
	})
	if err != nil {
		return err
	}
	for _, record := range latest.Records() {
		shown++
		line := bytes.TrimSpace(record.Append(nil))
		if err := v.show(&audit.Entry{Record: *record, Line: line}); err != nil {
			return err
		}
	}
	if err := v.out.Flush(); err != nil {
		return err
	}
	if latest.Seen > shown {
		v.err.printf("These are the latest %d of %d calls; --limit 0 shows all.\n", shown, latest.Seen)
	} else if shown == 0 && !v.follow && !v.json {
		v.sayNone(files)
	}
	if v.follow {
		return v.followLog(ctx)
	}
	return nil
}

// followLog shows the calls that come after those already read, until ctx ends.
func (v *logRun) followLog(ctx context.Context) error {
	for pause(ctx) {
		end, err := v.reader.Log(v.log, v.end, v.show)
		if err != nil {
			return err
		}
		v.end = end
		if err := cmp.Or(v.out.Flush(), v.err.Flush()); err != nil {
			return err
		}
	}
	return nil
}

// pause waits for the next look at the log, and reports whether there is to be one.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(followPause):
		return true
	}
}

func (v *logRun) sayNone(files []string) {
	if len(files) == 0 && v.end == (audit.Cursor{}) {
		v.err.printf("Nothing is logged in %s yet. "+
			"The hook writes there; guardrail status says whether it is on.\n", v.log.Dir)
	} else {
		v.err.printf("No call matches.\n")
	}
}
