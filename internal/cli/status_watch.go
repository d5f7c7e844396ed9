package cli

import (
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

// watchView is the state of Claude Code's watch.
type watchView struct {
	Installed bool `json:"installed"`
	// Off says why commands do not enter a watch that is installed.
	Off       string `json:"off,omitempty"`
	Observing bool   `json:"observing,omitzero"`
	Required  bool   `json:"required,omitzero"`
	Strict    bool   `json:"strict,omitzero"`
	// Exemptions also hold under "guardrail run".
	Exemptions []exemptionView `json:"exemptions"`
}

type exemptionView struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

func viewOfWatch(p *policy.Policy) watchView {
	w := hookconfig.WatchOf(p)
	view := watchView{Installed: w.Installed, Observing: w.Observe, Required: w.Require, Strict: w.Strict}
	if w.Installed {
		view.Off = problemText(p, w.Off)
	}
	if !w.Strict {
		for _, exemption := range operation.Exemptions() {
			view.Exemptions = append(view.Exemptions, exemptionView(exemption))
		}
	}
	return view
}

func (s *statusRun) printWatchState(view watchView) {
	state := green("on")
	switch {
	case !view.Installed:
		return
	case view.Off != "":
		state = red("off: " + view.Off)
	case view.Observing:
		state = yellow("observing, and stops nothing")
	case view.Strict:
		state = green("on, with no exemptions")
	}
	s.out.printf("The watch is %s.\n", state)
}

// printExemptions leaves them out of the short form for those who have not installed the watch.
func (s *statusRun) printExemptions(view watchView) {
	if !view.Installed && !s.all {
		return
	}
	var rows []row
	for _, exemption := range view.Exemptions {
		rows = append(rows, row{plain(exemption.Name), dim(exemption.Summary)})
	}
	s.out.titled("Exemptions of the watch, which --strict drops", rows)
}
