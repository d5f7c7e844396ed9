package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/base/glob"
)

// Filter picks records. Each field that is set has to match, and a list by any of its entries.
type Filter struct {
	// Since is included, and Until is not.
	Since, Until time.Time
	Verdicts     []Verdict
	// Tools may hold wildcards. So may Agents, which name an agent or a subagent.
	Tools, Agents []string
	// So may Machines and Users. Without one, a name matches only as a whole.
	Machines, Users []string
	// Rules are pieces of a rule's text, or of a guard's name.
	Rules []string
	// Sessions are the starts of ids.
	Sessions []string
	Paths    []PathQuery
}

// takes reports whether a record passes the filter.
func (f *Filter) takes(r *Record) bool {
	if !f.Since.IsZero() && r.Time.Before(f.Since) {
		return false
	}
	if !f.Until.IsZero() && !r.Time.Before(f.Until) {
		return false
	}
	matchesCall := emptyOrAny(f.Verdicts, r.hasVerdict) && emptyOrAny(f.Tools, r.hasTool)
	matchesCaller := emptyOrAny(f.Agents, r.hasAgent) && emptyOrAny(f.Sessions, r.hasSession)
	matchesPlace := emptyOrAny(f.Machines, r.hasMachine) && emptyOrAny(f.Users, r.hasUser)
	if !matchesCall || !matchesCaller || !matchesPlace {
		return false
	}
	return emptyOrAny(f.Rules, r.hasRule) && emptyOrAny(f.Paths, r.touches)
}

func emptyOrAny[T any](list []T, matches func(T) bool) bool {
	return len(list) == 0 || slices.ContainsFunc(list, matches)
}

func (r *Record) hasVerdict(verdict Verdict) bool { return r.Verdict == verdict }

func (r *Record) hasTool(pattern string) bool { return matchesName(pattern, r.Tool) }

func (r *Record) hasAgent(pattern string) bool {
	return matchesName(pattern, r.Agent) || matchesName(pattern, r.Subagent)
}

func (r *Record) hasMachine(pattern string) bool { return matchesName(pattern, r.Machine) }

func (r *Record) hasUser(pattern string) bool { return matchesName(pattern, r.User) }

func (r *Record) hasSession(start string) bool { return strings.HasPrefix(r.Session, start) }

func (r *Record) hasRule(text string) bool {
	return slices.ContainsFunc(r.Reasons, func(reason Reason) bool { return strings.Contains(reason.Name(), text) })
}

func matchesName(pattern, name string) bool {
	return glob.Wildcard(strings.ToLower(pattern), strings.ToLower(name))
}
