package entries

import "github.com/guardrail/guardrail/internal/analysis/does"

func (s Subject) dropsData() does.Finding {
	return does.Finding{Answer: does.No}
}
