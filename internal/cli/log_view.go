package cli

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/diag"
)

// How much of a record is shown to people.
const (
	maxLogSubject   = 120
	maxLogSessionID = 8
)

func (v *logRun) show(entry *audit.Entry) error {
	if v.json {
		return v.showJSON(entry.Line)
	}
	return v.showText(&entry.Record)
}

func (v *logRun) showJSON(line []byte) error {
	needsEscapes := bytes.ContainsFunc(line, func(c rune) bool { return c < ' ' || c > '~' })
	if needsEscapes {
		return v.out.writeJSON(jsontext.Value(line))
	}
	// The hook's own lines need no escapes, and encoding them again takes ten times as long.
	line, err := redact.JSON(line)
	if err != nil {
		return err
	}
	_, _ = v.out.Write(line) // The next write returns any error.
	return v.out.WriteByte('\n')
}

func (v *logRun) showText(r *audit.Record) error {
	v.out.printf("%s  %s", dim(r.Time.Local().Format(time.DateTime)), loggedVerdictWord(r.Verdict))
	subject := redact.Cut(r.Subject(), maxLogSubject)
	for _, cell := range (row{bold(r.Tool), plain(subject), dim(v.notesOn(r))}) {
		if cell.text != "" {
			v.out.printf("  %s", cell)
		}
	}
	for _, reason := range r.Reasons {
		v.out.printf("\n    %s", strings.TrimSpace(reason.Name()+" "+reason.Terms()))
		if reason.File != "" {
			place := diag.Position{File: v.machine.Display(r.Project, reason.File), Line: reason.Line}
			v.out.printf(" at %s (%s)", place, reason.Scope)
		}
		if reason.Text != "" {
			v.out.printf(": %s", reason.Text)
		}
		if reason.Via != "" {
			v.out.printf("\n      via %s", reason.Via)
		}
		for _, fact := range reason.Facts() {
			v.out.printf("\n      %s", fact)
		}
		if words := teamsReason(reason.TeamsReason()); words != "" {
			v.out.printf("\n      %s", words)
		}
	}
	return v.out.WriteByte('\n')
}

// loggedVerdictWord is padded to the longest verdict, because lines are printed as they are read.
func loggedVerdictWord(verdict audit.Verdict) styled {
	word := fmt.Sprintf("%-5s", verdict)
	switch verdict {
	case audit.Deny, audit.Error:
		return red(word)
	case audit.Ask:
		return yellow(word)
	case audit.Allow:
		return green(word)
	}
	return dim(word)
}

// notesOn says whether a verdict was only observed, and who made the call where.
func (v *logRun) notesOn(r *audit.Record) string {
	var notes []string
	if r.Observed && r.Verdict != audit.Pass {
		notes = append(notes, "only observed")
	}
	if r.Watched != "" {
		notes = append(notes, "while watching "+redact.Cut(r.Watched, maxLogSubject))
	}
	if r.IsGrant() {
		notes = append(notes, "the user granted permit "+r.Permit)
	} else if r.Permit != "" {
		notes = append(notes, "used permit "+r.Permit)
	}
	agent := strings.Trim(r.Agent+"/"+r.Subagent, "/")
	session := r.Session[:min(len(r.Session), maxLogSessionID)]
	if r.Session == audit.CanarySession {
		notes = append(notes, "doctor's canary, which never ran")
		session = ""
	}
	who := strings.TrimSpace(agent + " " + session)
	if r.Folder != "" {
		who += " in " + v.machine.Display("", r.Folder)
	}
	if v.namesMachines {
		who += " on " + strings.TrimPrefix(r.User+"@"+r.Machine, "@")
	}
	if who != "" {
		notes = append(notes, who)
	}
	return strings.Join(notes, "; ")
}
