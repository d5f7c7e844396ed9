// Package report writes a policy and its audit logs as one HTML page for a security review.
//
// A [Summary] counts calls by machine and by span of time, and [Review.Write] renders it. page.html has
// the markup, and each of its sections has a Go file that gathers its data. The page shows the whole
// logs, and carries the counts, which page.js adds up for the period and the machine that a reader picks.
package report

import (
	"time"
	"unique"

	"github.com/guardrail/guardrail/internal/audit"
)

// maxStopped bounds the list of stopped calls, which a browser has to hold and search.
const maxStopped = 2000

// maxSpans is how many spans the logs are cut into, unless that would make a span longer than a day.
const maxSpans = 100

// spans are the lengths that a span may have. Each is a multiple of the one before, so that none has to be split.
var spans = [...]time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour}

// Summary is what logs add up to. Its memory grows with their machines and days, and not with their calls.
type Summary struct {
	first, last time.Time
	span        int // an index of spans
	cells       map[cellKey]*cell
	stopped     audit.Latest
}

type cellKey struct {
	start   time.Time // in UTC
	machine string
}

// cell is the calls of one machine in one span.
type cell struct {
	audit.Tally
	setups map[setup]use
}

// setup is what a machine has run with. Many cells share one.
type setup = unique.Handle[setupFields]

type setupFields struct {
	audit.Setup
	user     string
	observes bool
}

// use is how often and until when a setup was in use.
type use struct {
	calls int
	last  time.Time
}

// NewSummary returns the summary of no calls.
func NewSummary() *Summary {
	return &Summary{cells: map[cellKey]*cell{}, stopped: audit.Latest{Limit: maxStopped}}
}

// Add counts a call, which [audit.Calls] has picked. Calls may come in any order.
func (s *Summary) Add(r *audit.Record) {
	if len(s.cells) == 0 || r.Time.Before(s.first) {
		s.first = r.Time
	}
	if len(s.cells) == 0 || r.Time.After(s.last) {
		s.last = r.Time
	}
	for s.span < len(spans)-1 && s.last.Sub(s.first) > maxSpans*spans[s.span] {
		s.lengthenSpans()
	}
	c := s.cellAt(r.Time, r.Machine)
	c.Add(r)
	if r.Verdict != audit.Error { // A hook that fails may not have read its policy.
		used := unique.Make(setupFields{Setup: r.Setup, user: r.User, observes: r.Observed})
		c.addUse(used, use{calls: 1, last: r.Time})
	}
	if r.Verdict.Stops() {
		s.stopped.Add(*r)
	}
}

func (s *Summary) cellAt(at time.Time, machine string) *cell {
	key := cellKey{start: at.UTC().Truncate(spans[s.span]), machine: machine}
	if s.cells[key] == nil {
		s.cells[key] = &cell{}
	}
	return s.cells[key]
}

func (s *Summary) lengthenSpans() {
	short := s.cells
	s.span++
	s.cells = map[cellKey]*cell{}
	for key, c := range short {
		s.cellAt(key.start, key.machine).merge(c)
	}
}

// byMachine adds up the cells of each machine, and those of all.
func (s *Summary) byMachine() (machines map[string]*cell, total *audit.Tally) {
	machines = map[string]*cell{}
	total = &audit.Tally{}
	for key, c := range s.cells {
		if machines[key.machine] == nil {
			machines[key.machine] = &cell{}
		}
		machines[key.machine].merge(c)
		total.Merge(&c.Tally)
	}
	return machines, total
}

func (c *cell) merge(other *cell) {
	c.Merge(&other.Tally)
	for each, used := range other.setups {
		c.addUse(each, used)
	}
}

func (c *cell) addUse(of setup, more use) {
	if c.setups == nil {
		c.setups = map[setup]use{}
	}
	used := c.setups[of]
	used.calls += more.calls
	if more.last.After(used.last) {
		used.last = more.last
	}
	c.setups[of] = used
}
