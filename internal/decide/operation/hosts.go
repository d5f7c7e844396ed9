package operation

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/policy"
)

// Contact is a sign of the host that a process is about to reach.
type Contact struct {
	// Host is a name or an address, in the normal form of domain rules.
	Host string
	// IsIndirect is set for a name that is only looked up, and for an address, which has some name. A rule
	// for every host does not hold for those, since its exceptions would not be recognised.
	IsIndirect bool
}

// MayObjectTo is a quick test of whether any rule is about a host.
func (j *Judge) MayObjectTo(contact Contact) bool {
	for _, list := range j.lists() {
		for _, set := range list.Restrictive() {
			if len(set.Domains(contact.Host)) > 0 {
				return true
			}
		}
	}
	return false
}

// Reach judges a contact with a host.
func (j *Judge) Reach(p *Process, contact Contact) Result {
	result := Result{Process: p}
	if p.isAgent {
		return result
	}
	host := effect.Host{Site: p.site(), Name: contact.Host}
	result.Request = j.requestOf(p, j.policy.Machine.FS, effect.Effects{Hosts: []effect.Host{host}})
	j.hold(&result, toHost(result.Request, host, contact.IsIndirect || isLocal(contact.Host)), "")
	return result
}

// toHost returns the objections to a host. With onlyByName, a rule for every host does not count.
func toHost(r *policy.Request, host effect.Host, onlyByName bool) policy.Reasons {
	return slices.DeleteFunc(enforce.ToHost(r, host), func(reason policy.Reason) bool {
		return onlyByName && reason.Rule != nil && reason.Rule.Domain() == "*"
	})
}

// isLocal reports whether a host is this machine, on which tests start their servers.
func isLocal(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	if err != nil {
		return host == "localhost" || strings.HasSuffix(host, ".localhost")
	}
	return address.IsLoopback() || address.IsUnspecified()
}
