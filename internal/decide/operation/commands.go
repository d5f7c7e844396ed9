package operation

import (
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/policy"
)

// Start judges a program that is about to start. The caller keeps [Result.Process] for what it does later.
func (j *Judge) Start(e Exec) Result {
	p := j.newProcess(e)
	if e.Caller == nil {
		j.first = p
	}
	result := Result{Process: p, Request: p.request}
	if p.isAgent || p.isAgentsShell || j.options.Wrapping.isProbe(p) {
		return result
	}
	if len(p.runs) == 0 {
		result.Reasons = policy.Because(rule.Deny, policy.ByLimit, "has too many arguments to check")
		return result
	}
	j.judgeCommand(&result, e, p.request)
	// A symlink or a false first word gives a program another name.
	names := []string{program.Canonical(p.Argv[0])}
	for _, file := range [...]string{e.Path, e.File} {
		name := program.Canonical(path.Base(file))
		if !slices.Contains(names, name) {
			names = append(names, name)
			j.judgeCommand(&result, e, j.requestFor(e, plainWords(slices.Concat([]string{file}, p.Argv[1:]))))
		}
	}
	return result
}

func (j *Judge) judgeCommand(result *Result, e Exec, r *policy.Request) {
	for _, run := range ownRuns(r.Effects()) {
		reasons := slices.Concat(enforce.ToRun(r, run), j.toWholeFolders(e, r, run), toNamedHosts(r, run))
		if e.Caller != nil {
			reasons = slices.DeleteFunc(reasons, func(reason policy.Reason) bool {
				return j.lacksConsequence(e, r, run, reason)
			})
			reasons = j.withoutExempt(result, r, run, reasons)
		}
		j.hold(result, reasons, "")
	}
}

// toWholeFolders takes the user's own home folder for critical, and not one that a test has set.
func (j *Judge) toWholeFolders(e Exec, r *policy.Request, run int) policy.Reasons {
	m := *j.policy.Machine
	m.FS = e.Files
	return enforce.ToWholeFolders(r.Under(j.policy.SeenFrom(&m)), run)
}

// toNamedHosts judges the hosts among the words of a known program. For ssh there is no other sign of one.
func toNamedHosts(r *policy.Request, run int) (reasons policy.Reasons) {
	effects := r.Effects()
	for _, host := range effects.Hosts {
		isCertain := !host.Inferred && !host.Partial && effects.Runs[run].Known()
		if host.Command() == run && isCertain && !takesAnyWords(&effects.Runs[run]) {
			reasons = append(reasons, toHost(r, host, isLocal(host.Name))...)
		}
	}
	return reasons
}

// takesAnyWords reports whether a program hands its words to a script, which may do anything with a URL.
func takesAnyWords(run *effect.Run) bool {
	return run.Language != program.NoLanguage || run.Trait(program.Shell)
}
