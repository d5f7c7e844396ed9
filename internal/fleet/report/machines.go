package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/policy"
)

type machinesSection struct {
	// Fingerprint is that of the policy on the page.
	Fingerprint text
	Rows        []machineRow
	// places says where each machine is in the section.
	places map[string]machinePlace
}

type machinePlace struct {
	row    int
	setups map[setup]int
}

type machineRow struct {
	Name  text
	Calls count
	// Objections has the calls of each status that is one.
	Objections []count
	// Setups has the latest first.
	Setups []setupItem
}

type setupItem struct {
	Text     text
	Calls    count
	Last     text
	Observes bool
	// Behind says how the setup falls short of the standard, if it does.
	Behind text
}

// newest is what a machine's setup is compared with.
type newest struct {
	// policy and managed are the fingerprints of the policy on the page.
	policy, managed string
	// serials has the highest in the logs, for each group.
	serials map[string]int
}

func newestOf(p *policy.Policy, machines map[string]*cell) newest {
	n := newest{serials: map[string]int{}}
	n.policy, n.managed = audit.Fingerprints(p)
	for _, machine := range machines {
		for each := range machine.setups {
			s := each.Value()
			n.serials[s.Group] = max(n.serials[s.Group], s.Serial)
		}
	}
	return n
}

func newMachinesSection(p *policy.Policy, machines map[string]*cell) machinesSection {
	n := newestOf(p, machines)
	section := machinesSection{Fingerprint: text(n.policy), places: map[string]machinePlace{}}
	for i, name := range slices.Sorted(maps.Keys(machines)) {
		machine := machines[name]
		row := machineRow{Name: text(cmp.Or(name, "unnamed")), Calls: count(machine.Totals.All())}
		for _, s := range statuses(audit.Observed) {
			row.Objections = append(row.Objections, count(machine.Totals[s]))
		}
		place := machinePlace{row: i, setups: map[setup]int{}}
		for j, each := range latestFirst(machine.setups) {
			place.setups[each] = j
			row.Setups = append(row.Setups, n.item(each.Value(), machine.setups[each]))
		}
		section.Rows = append(section.Rows, row)
		section.places[name] = place
	}
	return section
}

func latestFirst(uses map[setup]use) []setup {
	return slices.SortedFunc(maps.Keys(uses), func(a, b setup) int {
		return cmp.Or(uses[b].last.Compare(uses[a].last), cmp.Compare(fmt.Sprint(a.Value()), fmt.Sprint(b.Value())))
	})
}

func (n newest) item(s setupFields, used use) setupItem {
	var standard, whole, release string
	if s.Serial > 0 {
		standard = fmt.Sprintf("%s serial %d", s.Group, s.Serial)
	} else if s.Managed != "" {
		standard = "managed " + s.Managed
	}
	if s.Policy == n.policy {
		whole = "this policy"
	} else if s.Policy != "" {
		whole = "policy " + s.Policy
	}
	if s.Release != "" {
		release = "guardrail " + s.Release
	}
	return setupItem{
		Text:     joined(s.user, standard, whole, release),
		Calls:    count(used.calls),
		Last:     timestamp(used.last),
		Observes: s.observes,
		Behind:   n.shortfall(s),
	}
}

func (n newest) shortfall(s setupFields) text {
	// A line without a version is older than the fields that would tell.
	canTell := s.Release != "" && n.managed != ""
	switch {
	case s.Serial > 0 && s.Serial < n.serials[s.Group]:
		return text(fmt.Sprint("behind serial ", n.serials[s.Group]))
	case s.Serial > 0 || !canTell || s.Managed == n.managed:
		return ""
	case s.Managed == "":
		return "no managed policy"
	}
	return "another managed policy"
}
