//go:build linux && (amd64 || arm64)

package watch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

// policySource tells when the settings have changed. A server may stay under one watch for days.
type policySource struct {
	versions []string
	checked  time.Time
}

// reloadInterval is the least time between two looks at the settings files.
const reloadInterval = time.Second

func (s *supervisor) readPolicy() *policy.Policy {
	m := s.machine
	if s.options.PolicyEnv != nil {
		m = m.WithEnv(s.options.PolicyEnv)
	}
	return policy.Load(m, cmp.Or(s.options.Start, m.Dir), s.options.Flags)
}

func (s *supervisor) loadPolicy() error {
	p := s.readPolicy()
	// In an agent the hook has put this to the user already.
	mustBeWhole := s.options.Approved == "" && !s.options.Observe
	if problem := firstProblem(p); problem != nil && mustBeWhole {
		short := *problem
		short.File = p.Place(diag.Position{File: problem.File})
		return errors.New("nobody can read the rules, so the command has not run: " + short.Error())
	}
	s.judge = operation.NewJudge(p, s.options.Options)
	s.source = policySource{versions: versionsOf(p), checked: time.Now()}
	return nil
}

func firstProblem(p *policy.Policy) *diag.Problem {
	return cmp.Or(append(p.Unreadable(), p.Refusal)...)
}

// reloadPolicy puts changed settings in force. The old ones stay while the new ones cannot be read.
func (s *supervisor) reloadPolicy() {
	if time.Since(s.source.checked) < reloadInterval {
		return
	}
	versions := versionsOf(s.judge.Policy())
	hasChanged := !slices.Equal(versions, s.source.versions)
	s.source = policySource{versions: versions, checked: time.Now()}
	if !hasChanged {
		return
	}
	if p := s.readPolicy(); firstProblem(p) == nil {
		s.judge.SetPolicy(p)
	}
}

// versionsOf returns a text for each settings file, which changes when the file does.
func versionsOf(p *policy.Policy) (versions []string) {
	for _, source := range p.Sources {
		if info, err := p.Machine.FS.Stat(source.File); err == nil {
			versions = append(versions, fmt.Sprint(source.File, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return versions
}
