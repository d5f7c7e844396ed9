package operation

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/policy"
)

// grant is an ask that the user has answered by approving the command line.
type grant struct {
	cause policy.Reason
	// words are those of the command that asks. It and its descendants have the grant.
	words []string
	// file is a glob for the file, if it is a shell that opens it. words are then that shell's, or nil for the
	// line's own. Its descendants do not have the grant, since they are all the other commands of the line.
	file string
}

// isGranted reports whether the user has answered an objection to a process. name is the path that it is about.
func (j *Judge) isGranted(p *Process, reason policy.Reason, name string) bool {
	if !OnlyAsks(reason) {
		return false
	}
	if j.options.WholeAgent {
		return reason.Rule == nil || reason.Rule.Verdict == rule.Ask // The agent and its hook do the asking.
	}
	if j.callHasEnded {
		return false
	}
	if !j.knowsGrants {
		j.grants = j.findGrants()
		j.knowsGrants = true
	}
	return slices.ContainsFunc(j.grants, func(g grant) bool { return sameCause(g.cause, reason) && g.covers(p, name) })
}

func (g grant) covers(p *Process, name string) bool {
	if g.file != "" {
		isThatShell := p.isAgentsShell || (g.words != nil && p.hasWords(g.words))
		return isThatShell && glob.Escaped(g.file, name)
	}
	for ; p != nil; p = p.parent {
		if p.hasWords(g.words) {
			return true
		}
	}
	return false
}

// findGrants judges what the user has approved, one effect at a time.
func (j *Judge) findGrants() []grant {
	if j.options.Approved == "" {
		r := j.requestOf(j.first, j.policy.Machine.FS, j.first.request.Effects().Effects)
		return grantsOf(r, func(run int) bool { return slices.Contains(j.first.runs, run) })
	}
	call := policy.Call{Tool: tool.Bash, Input: map[string]any{"command": j.options.Approved}, Dir: j.first.Dir}
	r := j.policy.NewRequest(call)
	everyRun := func(int) bool { return true }
	grants := grantsOf(r, everyRun)
	if j.options.ApprovedScripts && r.FollowedEffects() != nil {
		grants = append(grants, grantsOf(r.Having(r.FollowedEffects()), everyRun)...)
	}
	return grants
}

// grantsOf returns the grants for some commands of a call.
func grantsOf(r *policy.Request, isApproved func(run int) bool) (grants []grant) {
	effects := r.Effects()
	add := func(like grant, reasons policy.Reasons) {
		for _, like.cause = range reasons {
			grants = append(grants, like)
		}
	}
	for run := range effects.Runs {
		if isApproved(run) {
			reasons := append(enforce.ToRun(r, run), enforce.ToWholeFolders(r, run)...)
			add(grant{words: grantedWords(effects, run)}, append(reasons, changesGuardrails(&effects.Runs[run])...))
		}
	}
	for _, file := range effects.Files {
		if isApproved(file.Command()) && isVisible(effects, file.Site, isApproved) {
			add(fileGrant(effects, file), enforce.ToFile(r, file))
		}
	}
	for _, host := range effects.Hosts {
		if isApproved(host.Command()) && isVisible(effects, host.Site, isApproved) {
			add(grant{words: grantedWords(effects, host.Command())}, enforce.ToHost(r, host))
		}
	}
	return grants
}

// isVisible leaves out the effects of shell text and inline code, unless a whole line has been approved.
func isVisible(effects *effect.Analysis, site effect.Site, isApproved func(run int) bool) bool {
	const lineItself = -1
	return isApproved(lineItself) || (!site.Inferred && !runsText(&effects.Runs[site.Command()]))
}

// changesGuardrails returns the guard's objection to a command such as "guardrail install", which names no file.
func changesGuardrails(run *effect.Run) policy.Reasons {
	if !run.Trait(program.Reconfigures) && !run.Is("guardrail lint") {
		return nil
	}
	return policy.Because(rule.Ask, policy.ByGuard, "")
}

func grantedWords(effects *effect.Analysis, run int) []string {
	if run < 0 {
		return nil
	}
	return effects.Runs[run].Words
}

func fileGrant(effects *effect.Analysis, file effect.File) grant {
	if !file.Redirected {
		return grant{words: grantedWords(effects, file.Command())}
	}
	shell := file.Command()
	for shell >= 0 && !effects.Runs[shell].Trait(program.Shell) {
		shell = effects.Runs[shell].Parent
	}
	return grant{words: grantedWords(effects, shell), file: wildcardsOf(path.Clean(file.Path))}
}

// hasWords reports whether a process stands for a command with some words, whose unknown pieces match anything.
func (p *Process) hasWords(words []string) bool {
	return len(words) > 0 && slices.ContainsFunc(p.runs, func(run int) bool {
		argv := p.request.Effects().Runs[run].Argv
		return path.Base(words[0]) == path.Base(argv[0]) && matchWords(words[1:], argv[1:])
	})
}

// matchWords reports whether some words can expand to others. One that has an unknown piece may become
// any number of words, and a glob any number that it matches.
func matchWords(words, actual []string) bool {
	// reached[i] says that the words so far can become the first i of the actual ones.
	reached := make([]bool, len(actual)+1)
	reached[0] = true
	for _, word := range words {
		next := make([]bool, len(reached))
		mayVanish := !effect.Known(word)
		next[0] = reached[0] && mayVanish
		for i, each := range actual {
			follows := reached[i] || (effect.HasMarks(word) && next[i])
			next[i+1] = (follows && matchWord(word, each)) || (reached[i+1] && mayVanish)
		}
		reached = next
	}
	return reached[len(actual)]
}

func matchWord(word, actual string) bool {
	if !effect.Known(word) || effect.IsPipe(word) {
		return true
	}
	return effect.Plain(word) == actual || (effect.IsGlob(word) && glob.Name(effect.Pattern(word), actual))
}

// wildcardsOf returns a path as a pattern for [glob.Escaped], with a star for each unknown piece.
func wildcardsOf(name string) string {
	return effect.Fill(strings.NewReplacer(`\`, `\\`, "*", `\*`).Replace(name), "*")
}
