package cli

import (
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/author/history"
	"github.com/guardrail/guardrail/internal/policy"
)

const pathsNote = "Paths are judged against the files as they are now, and no hook is run."

// pastCalls holds the flags that choose which past calls a command reads.
type pastCalls struct {
	*app
	all   bool
	since time.Time
	// onWatched, if set, is given the log's lines about watched processes.
	onWatched func(*audit.Record)
}

func (c *pastCalls) addFlags(command *cobra.Command) {
	addSinceFlag(command.Flags(), &c.since)
}

// source returns the transcripts and logs that are named, or else those of the sessions that started here.
func (c *pastCalls) source(p *policy.Policy, args []string) (history.Source, error) {
	paths, project, err := c.locate(p, args)
	if err != nil {
		return nil, err
	}
	transcripts, err := history.FindTranscripts(c.machine, paths)
	if err != nil {
		return nil, err
	}
	transcripts.Project = project
	transcripts.Since = c.since
	transcripts.OnWatched = c.onWatched
	if len(args) > 0 {
		return transcripts.WithNamedLogs(), nil
	}
	return transcripts.WithLog(p.StateDir()), nil
}

// locate returns where to look for transcripts, and the project to keep to, if any.
func (c *pastCalls) locate(p *policy.Policy, args []string) (paths []string, project string, err error) {
	m := c.machine
	if len(args) > 0 {
		for _, arg := range args {
			paths = append(paths, m.Abs(m.Dir, arg))
		}
		return paths, "", nil
	}
	if p.Config == "" {
		return nil, "", nil
	}
	if !c.all {
		paths, err = history.FoldersOf(m, p.Config, p.Start)
		return paths, p.Start, err
	}
	if everything := path.Join(p.Config, "projects"); m.Exists(everything) {
		paths = []string{everything}
	}
	return paths, "", nil
}

// errNoCalls keeps an empty history from reading as one in which nothing would change.
var errNoCalls = errors.New("found no past calls; " +
	"run this in the folder where Claude Code is started, or name the transcripts or audit logs")

// readWithProgress runs a function that reads a source, with its progress on a terminal,
// and warns of what could not be read.
func (a *app) readWithProgress(source history.Source, read func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		read()
	}()
	if terminal := terminalOf(a.process.Err); terminal != nil {
		showProgress(terminal, source, done)
	}
	<-done
	for _, file := range source.Progress().Skipped {
		a.warnf("skipped %s, which is not JSON lines; give it as it was written, not compressed or reformatted",
			a.machine.Display(a.machine.Dir, file))
	}
	if n := source.Progress().Unreadable; n > 0 {
		a.warnf("skipped %s that could not be read", counted(int(n), "row"))
	}
}

// showProgress rewrites one line until done is closed, and then erases it.
func showProgress(terminal *os.File, source history.Source, done <-chan struct{}) {
	const megabyte = 1_000_000
	lineLength := 0
	for {
		select {
		case <-done:
			fmt.Fprintf(terminal, "\r%*s\r", lineLength, "")
			return
		case <-time.After(200 * time.Millisecond):
			progress := source.Progress()
			line := fmt.Sprintf("\rread %d of %d MB", progress.Done/megabyte, progress.Total/megabyte)
			fmt.Fprint(terminal, line)
			lineLength = len(line)
		}
	}
}
