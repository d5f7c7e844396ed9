package history

import (
	"bufio"
	"io"
	"os"
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// withLogs is a [Source] of transcripts, and of audit logs for the sessions that have none.
type withLogs struct {
	*Transcripts
	dir   string
	named []string
}

// WithLog adds the audit log in a folder.
func (t *Transcripts) WithLog(dir string) Source { return &withLogs{Transcripts: t, dir: dir} }

// WithNamedLogs reads those of the files that are audit logs as such.
func (t *Transcripts) WithNamedLogs() Source {
	source := &withLogs{Transcripts: t}
	var transcripts []string
	for _, name := range t.files {
		if native := t.machine.Native(name); isLog(native) {
			source.named = append(source.named, native)
		} else {
			transcripts = append(transcripts, name)
		}
	}
	t.files = transcripts
	return source
}

// maxFirstLine bounds what is read of a file to tell whether it is a log.
const maxFirstLine = 2 << 20

// isLog reports whether a file starts with an audit record. Any error is reported later, when the file is read.
func isLog(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(asUTF8(file), maxFirstLine)).ReadBytes('\n')
	doc, _ := jsondoc.Parse("", line)
	return doc.Get("v").Kind() == jsondoc.Number
}

// Read implements [Source].
func (s *withLogs) Read(visit func(Call)) error {
	if err := s.Transcripts.Read(visit); err != nil {
		return err
	}
	// A transcript says more of a call than the log does.
	known := map[string]bool{audit.CanarySession: true}
	for _, file := range s.files {
		known[path.Base(sessionOf(file))] = true
	}
	reader := &audit.Reader{Filter: audit.Filter{Since: s.Since}}
	calls := &seen{}
	err := s.readLogs(reader, func(entry *audit.Entry) error {
		s.done.Add(int64(len(entry.Line)))
		inOtherProject := s.Project != "" && !machine.Within(s.Project, entry.Project)
		if entry.Verdict == audit.Error || entry.IsGrant() || inOtherProject {
			return nil
		}
		if entry.Watched != "" && s.OnWatched != nil {
			s.OnWatched(&entry.Record)
		}
		if entry.Watched != "" || known[entry.Session] {
			return nil
		}
		// A hook that is installed twice logs each call twice.
		isNew := entry.ID == "" || calls.add(entry.Session+entry.ID+string(entry.Input))
		if isNew {
			visit(callOf(entry))
		}
		return nil
	})
	s.unreadable.Add(int64(reader.Damaged))
	return err
}

func (s *withLogs) readLogs(reader *audit.Reader, visit audit.Visit) error {
	if s.dir != "" {
		log := audit.At(s.machine.Native(s.dir))
		if _, err := reader.Log(log, audit.Cursor{}, visit); err != nil {
			return err
		}
	}
	for _, name := range s.named {
		if err := readLog(reader, name, visit); err != nil {
			return err
		}
	}
	return nil
}

func readLog(reader *audit.Reader, name string, visit audit.Visit) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return reader.Stream(name, asUTF8(file), visit)
}

func callOf(entry *audit.Entry) Call {
	input, _ := jsondoc.Parse("", entry.Input) // The reader has checked that the line is JSON.
	mode, _ := settings.ParseMode(entry.Mode)  // An unknown mode means the one that a session starts in.
	call := policy.Call{Tool: entry.Tool, Input: input.Map(), Dir: entry.Folder, Mode: mode, Agent: entry.Subagent}
	return Call{
		Call:    call,
		Start:   entry.Project,
		Time:    entry.Time,
		At:      entry.At,
		Foreign: entry.Agent != "claude",
		Outcome: loggedOutcome(entry, call.Main()),
	}
}

// loggedOutcome says what the hook did with a call. If the log has left out a part of the
// input, that part may have decided, so the outcome does not name a verdict.
func loggedOutcome(entry *audit.Entry, input string) Outcome {
	redacted := strings.Contains(input, redact.Omitted) || strings.Contains(input, redact.Mask)
	partial := redacted || strings.HasSuffix(input, "…")
	stopped := entry.Verdict.Stops() && !entry.Observed
	switch {
	case partial && stopped:
		return Blocked
	case partial:
		return Unknown
	case stopped && entry.Verdict == audit.Deny:
		return Denied
	case stopped:
		return Asked
	case entry.Verdict == audit.Allow && !entry.Observed:
		return Allowed
	}
	return Passed
}
