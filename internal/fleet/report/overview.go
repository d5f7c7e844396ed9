package report

import (
	"time"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/author/lint"
)

// period says what the logs cover.
type period struct {
	Calls, Machines count
	// First and Last are days.
	First, Last text
	// Span is the length of a cell, in milliseconds.
	Span int64
}

func newPeriod(s *Summary, total audit.Totals, machines int) *period {
	return &period{
		Calls:    count(total.All()),
		Machines: count(machines),
		First:    text(s.first.UTC().Format(time.DateOnly)),
		Last:     text(s.last.UTC().Format(time.DateOnly)),
		Span:     spans[s.span].Milliseconds(),
	}
}

// overview is the totals at the top of the page, and the counts of what needs attention.
type overview struct {
	Tiles        []tile
	LintErrors   count
	LintWarnings count
	// These go by each machine's last call.
	ObservingMachines, MachinesBehind count
	FailedCalls                       count
	DamagedLines                      count
}

type tile struct {
	Status status
	Calls  count
}

func newOverview(total audit.Totals, machines []machineRow, findings []lint.Finding, damaged int) overview {
	view := overview{
		LintErrors:   count(len(lint.Errors(findings))),
		FailedCalls:  count(total[audit.Failed]),
		DamagedLines: count(damaged),
	}
	for _, s := range statuses(audit.Passed) {
		view.Tiles = append(view.Tiles, tile{Status: s, Calls: count(total[s])})
	}
	for _, finding := range findings {
		if finding.Severity == lint.Warning {
			view.LintWarnings++
		}
	}
	for _, machine := range machines {
		if len(machine.Setups) == 0 {
			continue
		}
		if machine.Setups[0].Observes {
			view.ObservingMachines++
		}
		if machine.Setups[0].Behind != "" {
			view.MachinesBehind++
		}
	}
	return view
}
