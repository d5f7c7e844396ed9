package entries

import (
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/loss"
	"github.com/guardrail/guardrail/internal/catalog/tool"
)

func (s Subject) losesWork() does.Finding {
	switch {
	case s.Tool == tool.Write:
		return loss.OfWrite(s.Policy.Machine, s.Policy.Start, s.Path(), s.Text("content"))
	case !s.HasEffects():
		return does.Finding{Answer: does.No}
	case s.Run == NoRun:
		return s.Losses().ByShell(s.File)
	}
	return s.Losses().ByCommand(s.Run)
}
