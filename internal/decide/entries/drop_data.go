package entries

import (
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/loss"
)

func (s Subject) dropsData() does.Finding {
	if !s.HasEffects() {
		return does.ToolDropsData(s.Tool, s.Input)
	}
	found := does.Finding{Answer: does.No}
	if s.Changes {
		found = does.RedirectsToDisk(&s.Effects().Effects, s.Run)
	}
	if found.Answer == does.Yes || s.Run == NoRun {
		return found
	}
	p := s.Policy
	isTemporary := func(name string) bool { return loss.IsTemporary(p.Machine, p.Start, name) }
	return does.DropsData(s.Effects(), s.Run, isTemporary)
}
