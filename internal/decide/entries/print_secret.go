package entries

import (
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/exposure"
	"github.com/guardrail/guardrail/internal/catalog/tool"
)

func (s Subject) printsSecret() does.Finding {
	switch {
	case s.Run != NoRun:
		return s.Exposures().Of(&s.Effects().Runs[s.Run])
	case s.Tool == tool.Grep:
		return s.Exposures().Any()
	case s.Tool == tool.Read:
		first, _ := s.Input["offset"].(float64)
		count, _ := s.Input["limit"].(float64)
		return exposure.OfFile(s.Policy.Machine, s.Policy.Start, s.Path(), int(first), int(count))
	}
	return does.Finding{Answer: does.No}
}
