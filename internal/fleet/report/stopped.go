package report

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/diag"
)

// maxPrinted is the number of rows after which page.css ends the list on paper.
const maxPrinted = 100

type stoppedSection struct {
	// Seen counts the stopped calls, and Listed those of them that are in Calls.
	Seen, Listed count
	MaxPrinted   count
	// Outcomes are those that the reader can narrow the list to.
	Outcomes []status
	Calls    []callRow
}

type callRow struct {
	Date, Time   text
	Outcome      badge
	Subject      multiline
	Tool, Folder text
	Reasons      []reasonItem
	Machine, Who text
	// MachineRow is the place of its machine in the page.
	MachineRow int
}

type reasonItem struct {
	// Decides is false for a reason that a stricter one overrides. Only its name is shown.
	Decides       bool
	Name          ruleName
	File, Details text
}

func newStoppedSection(s *Summary, machines map[string]machinePlace) stoppedSection {
	records := s.stopped.Records()
	section := stoppedSection{
		Seen:       count(s.stopped.Seen),
		Listed:     count(len(records)),
		MaxPrinted: maxPrinted,
		Outcomes:   statuses(audit.Observed),
	}
	for _, record := range slices.Backward(records) {
		row := newCallRow(record)
		row.MachineRow = machines[record.Machine].row
		section.Calls = append(section.Calls, row)
	}
	return section
}

func newCallRow(r *audit.Record) callRow {
	row := callRow{
		Date:    text(r.Time.UTC().Format(time.DateOnly)),
		Time:    text(r.Time.UTC().Format(time.TimeOnly)),
		Outcome: outcomeBadge(r),
		Subject: multiline(r.Subject()),
		Tool:    text(r.Tool),
		Folder:  text(r.Folder),
		Machine: text(r.Machine),
		Who:     joined(r.User, r.Agent, r.Subagent, r.Session),
	}
	for _, reason := range r.Reasons {
		row.Reasons = append(row.Reasons, newReasonItem(reason, r.Verdict))
	}
	return row
}

func outcomeBadge(r *audit.Record) badge {
	o := status(r.Status())
	switch {
	case r.Status() != audit.Observed:
		return badge{Class: o.Class(), Label: text(o.String())}
	case r.Verdict == audit.Error:
		return badge{Class: o.Class(), Label: "Would block"}
	}
	return badge{Class: o.Class(), Label: text("Would " + r.Verdict)}
}

func newReasonItem(reason audit.Reason, verdict audit.Verdict) reasonItem {
	if reason.Verdict != verdict {
		return reasonItem{Name: ruleName{Text: text(strings.TrimSpace(reason.Name() + " " + reason.Terms()))}}
	}
	origin := ""
	if reason.File != "" {
		position := diag.Position{File: path.Base(reason.File), Line: reason.Line}
		origin = string(reason.Scope) + " " + position.String()
	}
	details := []string{reason.Via, reason.Text}
	for _, fact := range reason.Facts() {
		details = append(details, fact.String())
	}
	details = append(details, reason.TeamsReason(), origin)
	return reasonItem{
		Decides: true,
		Name:    newRuleName(reason.Name(), reason.Terms()),
		File:    text(reason.File),
		Details: joined(details...),
	}
}
