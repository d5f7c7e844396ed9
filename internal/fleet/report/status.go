package report

import "github.com/guardrail/guardrail/internal/audit"

// status is an [audit.Status] with its words on the page.
type status audit.Status

// statuses returns those up to one, in their order.
func statuses(last audit.Status) (all []status) {
	for s := range last + 1 {
		all = append(all, status(s))
	}
	return all
}

// Class is the status's name in page.css.
func (s status) Class() text {
	return [...]text{"deny", "ask", "error", "observed", "allow", "pass"}[s]
}

func (s status) String() string {
	return [...]string{"Denied", "Asked", "Guard failed", "Only observed", "Approved", "No objection"}[s]
}

// Meaning explains the status in a few words.
func (s status) Meaning() text {
	return [...]text{
		audit.Denied:   "refused outright",
		audit.Asked:    "left to a person",
		audit.Failed:   "blocked by an error",
		audit.Observed: "logged, not stopped",
		audit.Approved: "spared a prompt",
		audit.Passed:   "left to the agent",
	}[s]
}
