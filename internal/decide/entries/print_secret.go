package entries

import "github.com/guardrail/guardrail/internal/analysis/does"

func (s Subject) printsSecret() does.Finding {
	return does.Finding{Answer: does.No}
}
