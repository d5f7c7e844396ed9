// Package exposure answers whether a call shows the agent a credential.
//
// A line that has a source of credentials is analysed a second time, with a [tracer] as its observer. The
// tracer supplies the real text of variables and files, and samples for what a tool would hand out. The
// analysis carries that text through pipes, variables and files, and the tracer sees what reaches the terminal.
// No value leaves this package.
package exposure

import (
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Report says which commands of a line show credentials. The zero value has none.
type Report struct {
	shown []exposure
	// unfinished is set when the line has a source, and could not be followed to its end.
	unfinished bool
}

// exposure is what one command shows.
type exposure struct {
	site    effect.Site
	program string
	secrets []*secret
}

// Trace reports on the line of an analysis. again analyses the same line under an observer.
func Trace(first *effect.Analysis, project string, again func(effect.Observer) *effect.Analysis) Report {
	t := tracer{machine: first.Walker.Machine, project: project, first: first}
	if !t.hasSource() {
		return Report{}
	}
	observer := t // Only a line with a source pays for the copy on the heap.
	second := again(&observer)
	for i := range observer.shown {
		observer.shown[i].placeAmong(first.Runs)
	}
	return Report{shown: observer.shown, unfinished: observer.isFull || effect.IsTooLarge(second.Err)}
}

func (e *exposure) isBy(run *effect.Run) bool {
	return e.site.InLine().Offset == run.InLine().Offset && e.site.Part == run.Part && e.program == run.Name
}

// placeAmong gives the exposure to a command of the first analysis. With real values, the second may
// have found a command that the first has not, and then the one that leads to it takes its place.
func (e *exposure) placeAmong(runs []effect.Run) {
	var leading *effect.Run
	for i := range runs {
		run := &runs[i]
		if e.isBy(run) {
			return
		}
		if run.Via == nil && run.Offset == e.site.InLine().Offset {
			leading = run
		}
	}
	if leading != nil {
		e.site = leading.Site
		e.program = leading.Name
	}
}

// Of answers for one command of the line.
func (r *Report) Of(run *effect.Run) does.Finding {
	for i := range r.shown {
		if r.shown[i].isBy(run) {
			return findingOf(r.shown[i].secrets)
		}
	}
	switch {
	case !effect.Known(run.Name):
		return does.Finding{Answer: does.Unknown, What: "the program is not known"}
	case r.unfinished:
		return does.Finding{Answer: does.Unknown, What: "its output is too much to follow"}
	}
	return does.Finding{Answer: does.No}
}

// Any answers for the line as a whole.
func (r *Report) Any() does.Finding {
	if len(r.shown) == 0 {
		return does.Finding{Answer: does.No}
	}
	return findingOf(r.shown[0].secrets)
}

// OfFile answers for a tool that shows some lines of a file. first counts from 1, and a count of 0 is all.
func OfFile(m *machine.Machine, project, name string, first, count int) does.Finding {
	t := tracer{machine: m, project: project}
	text, _ := t.File(name, false)
	secrets := t.secretsIn(textfilter.Lines(text, first, count))
	if len(secrets) == 0 {
		return does.Finding{Answer: does.No}
	}
	return findingOf(secrets)
}

// hasSource reports whether any credential may enter the line. It is all that most lines cost.
func (t *tracer) hasSource() bool {
	found := false
	for i := range t.first.Files {
		// Each file is read now, so that its values are known however the line comes to them.
		found = t.mayHoldAny(&t.first.Files[i]) || found
	}
	if found || slices.ContainsFunc(t.first.Inherited, t.mayBeSecretVariable) {
		return true
	}
	for i := range t.first.Runs {
		if mayReveal(t.first, &t.first.Runs[i]) {
			return true
		}
	}
	return false
}

func (t *tracer) mayHoldAny(file *effect.File) bool {
	isRead := file.Access&effect.Reads != 0 && !file.Superficial
	// A program that is not known is not taken to print what it is given.
	if !isRead || (file.Presumed && !isStore(file)) {
		return false
	}
	if run := file.Command(); run >= 0 && textfilter.PrintsNoLines(&t.first.Runs[run]) {
		return false
	}
	found := false
	for _, name := range t.reached(t.first, file) {
		_, holdsAny := t.File(name, false)
		found = found || holdsAny
	}
	// A file that is gone may still be in git's history.
	return found || isStore(file)
}

func isStore(file *effect.File) bool { return credential.KindOf(file.Path) == credential.Store }

// mayBeSecretVariable counts a name that is not set here too, since a loader or another machine may have it.
func (t *tracer) mayBeSecretVariable(name string) bool {
	return credential.IsName(name) || credential.InVariable(name, t.machine.Getenv(name)) != nil
}

func mayReveal(analysis *effect.Analysis, run *effect.Run) bool {
	if run.Elsewhere && run.Filter() != program.NoFilter {
		return true
	}
	if printsFromCode(analysis, run) {
		return true
	}
	risks := run.Risks()
	if risks == nil || len(run.Launch) > 0 {
		return risks != nil && risks.Loads != nil && len(loadedFiles(run)) > 0
	}
	for risk := range does.Fitting(run, risks.Reveals) {
		if risk.Check != program.IfVariables || listsVariables(run) {
			return true
		}
	}
	return false
}
