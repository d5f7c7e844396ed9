package entries

import "github.com/guardrail/guardrail/internal/analysis/does"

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
	return does.DropsData(s.Effects(), s.Run, s.Policy.Start)
}
