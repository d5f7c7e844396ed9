// Package lint finds the problems in a policy. It runs nothing.
//
// [Policy] checks what is in force, [Files] checks files and folders on their own, and
// [Settings] checks a settings file that is still in memory.
//
// A check is one function in one of the tables ruleChecks, hookChecks, agentChecks and
// settingsChecks. block.go applies those of a rule to the guardrail block.
// A new code is a row of codes, and of docs/reference/lint.md.
package lint

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// linter gathers the findings about one policy.
type linter struct {
	*policy.Policy
	// standalone is set when the files are judged apart from this machine's set-up.
	standalone bool
	// projectMissing is set when the project or the plugin that they belong to is not here.
	projectMissing bool
	// scopeGuessed is set when nothing says which scope a settings file is meant for.
	scopeGuessed bool

	findings []Finding
}

// Policy returns the findings about everything that Claude Code would read, ranked.
func Policy(p *policy.Policy) []Finding {
	l := &linter{Policy: p}
	l.everything()
	return ranked(l.findings)
}

func (l *linter) everything() {
	if l.Refusal != nil && !l.belongsToSource(l.Refusal) {
		l.relay(l.Refusal, "launch-refused", Error, "", "Claude Code refuses to start")
	}
	for _, source := range l.Sources {
		var data []byte
		if source.Partial != nil {
			// Without the content, the file's first error is still reported.
			data, _ = l.Machine.FS.ReadFile(source.File, maxFileSize)
		}
		l.source(source, data)
	}
	l.hooksOff()
	l.extensions()
}

// belongsToSource reports whether a problem is that of a settings file, and so is reported with that file.
func (l *linter) belongsToSource(problem *diag.Problem) bool {
	hasIt := func(source *settings.Source) bool { return source.Problem == problem }
	return problem != nil && slices.ContainsFunc(l.Sources, hasIt)
}

// add records a finding about a subject. It does nothing for nil.
func (l *linter) add(at diag.Position, subject string, f *Finding) {
	if f == nil {
		return
	}
	f.Position = at
	f.Subject = redact.Cut(subject, 200)
	f.Message = redact.Text(f.Message)
	f.Hint = redact.Text(f.Hint)
	f.Corrected = redact.Text(f.Corrected)
	l.findings = append(l.findings, *f)
}

// relay records a problem that a loader has met, with its consequence. It does nothing for nil.
// Without a subject, the problem's message is the subject, and lists of accepted findings store it.
func (l *linter) relay(problem *diag.Problem, code diag.Code, severity Severity, subject, consequence string) {
	if problem == nil {
		return
	}
	finding := found(code, severity, consequence+": "+problem.Message, problem.Hint)
	l.add(problem.Position, cmp.Or(subject, problem.Message), finding)
}

// place says where something is, for a finding in a file.
func (l *linter) place(at diag.Position, file string) string {
	if at.File == file {
		return "line " + strconv.Itoa(at.Line)
	}
	return l.Place(at)
}
