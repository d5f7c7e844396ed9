package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/exposure"
	"github.com/guardrail/guardrail/internal/analysis/loss"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/weburl"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/settings"
)

// Request is a call made ready for the readings: its defaults are filled in, its mode
// is that of its subagent, and its command is parsed, once.
type Request struct {
	Call
	Policy *Policy
	Script *shell.Script // nil unless the call runs a shell
	// Capabilities are those of the agent that makes the call.
	Capabilities Capabilities
	// Planning is set in plan mode, which still binds a subagent whose own mode is dontAsk.
	Planning bool

	resolved [6]resolvedPath // the paths last asked about, the latest first
	line     *shell.Script
	effects  *effect.Analysis
	followed *effect.Analysis
	losses   losses
	subagent *extension.Agent

	exposures exposure.Report
	traced    *effect.Analysis // that the exposures are about
}

// losses is what some effects would destroy, under a policy's machine.
type losses struct {
	effects *effect.Analysis
	policy  *Policy
	line    *loss.Line
}

type resolvedPath struct {
	name  string
	forms []string
}

// NewRequest prepares a call.
func (p *Policy) NewRequest(call Call) *Request {
	r := &Request{Call: call, Policy: p}
	r.Tool = tool.Canonical(call.Tool)
	r.Dir = p.Machine.Abs(p.Start, cmp.Or(call.Dir, p.Start))
	if r.Mode == "" {
		r.Mode = p.StartingMode()
	}
	r.Planning = r.Mode == settings.Plan
	if r.Agent != "" {
		r.subagent = p.Extensions.Agent(r.Agent)
	}
	if r.subagent != nil {
		r.Mode = r.subagent.ModeIn(r.Mode)
		r.Planning = r.Planning || r.Mode == settings.Plan
	}
	if r.RunsShell() {
		r.Script = shell.Parse(r.Main())
	}
	return r
}

// Under returns the same request under another policy.
func (r *Request) Under(p *Policy) *Request {
	other := *r
	other.Policy = p
	return &other
}

// Having returns the same request with the effects of another analysis of its line.
func (r *Request) Having(effects *effect.Analysis) *Request {
	other := *r
	other.effects = effects
	return &other
}

// Effects returns what the call's command line itself shows. The call must be one that [Call.HasEffects].
func (r *Request) Effects() *effect.Analysis {
	if r.effects == nil {
		r.effects = r.analyze(false, nil)
	}
	return r.effects
}

// FollowedEffects is [Request.Effects] with what the line's scripts and tasks would do. It is nil
// where the line runs none. Call it first, since such a line is then analysed only once.
func (r *Request) FollowedEffects() *effect.Analysis {
	if r.followed == nil {
		r.followed = r.analyze(true, nil)
	}
	if len(r.followed.Followed) > 0 {
		return r.followed
	}
	r.effects = cmp.Or(r.effects, r.followed)
	return nil
}

// FollowsUnreadable reports whether a deny or ask rule on reading covers a file that the line runs.
// What was learnt from the files must then not be shown.
func (r *Request) FollowsUnreadable() bool {
	followed := r.FollowedEffects()
	if followed == nil {
		return false
	}
	covers := func(rules *Restrictions, countsBare bool) bool {
		for _, set := range rules.Restrictive() {
			isCovered := func(name string) bool { return len(MatchPath(set.Reads(), r.FormsOf(name))) > 0 }
			coversAll := countsBare && len(set.Bare(tool.Read)) > 0
			if coversAll || slices.ContainsFunc(followed.Followed, isCovered) {
				return true
			}
		}
		return false
	}
	// An entry for every read, with a condition such as print-secret, is about no file in particular.
	entryCovers := func(e *Entry) bool { return covers(e.Restrictions(), len(e.When) == 0) }
	return covers(r.Policy.Enforced(), true) || slices.ContainsFunc(r.Policy.Block().Restrictive, entryCovers)
}

// Losses returns what the call's command line would destroy. The call must be one that [Call.HasEffects].
func (r *Request) Losses() *loss.Line {
	effects := r.Effects()
	if r.losses.effects != effects || r.losses.policy != r.Policy {
		r.losses = losses{effects: effects, policy: r.Policy, line: loss.Of(r.Policy.Machine, r.Policy.Start, effects)}
	}
	return r.losses.line
}

func (r *Request) analyze(follow bool, observer effect.Observer) *effect.Analysis {
	environment := r.Environment()
	environment.Follow = follow
	environment.Observer = observer
	if r.Entry().Kind == tool.RunsPowerShell {
		return shell.AnalyzePowerShell(r.Main(), environment)
	}
	return shell.Analyze(r.Line(), environment)
}

// Environment returns where the call's command line is run.
func (r *Request) Environment() shell.Environment {
	environment := shell.Environment{Machine: r.Policy.Machine, Dir: r.Dir, Project: r.Policy.Start}
	// Where the session has no Grep tool, Claude Code's shell has a grep of its own.
	inClaudeCodesShell := r.Tool == tool.Bash && !r.Capabilities.PlainSearch
	environment.GrepSkipsIgnored = inClaudeCodesShell && !r.Policy.Flags.OfferSearchTools()
	return environment
}

// Path returns the clean absolute path that a file tool works on. For Glob that is the folder
// in front of the pattern's first wildcard.
func (r *Request) Path() string {
	m := r.Policy.Machine
	name := m.Abs(r.Dir, r.Main())
	if r.Tool != tool.Glob {
		return name
	}
	pattern := m.Slashed(r.Argument())
	if wildcard := strings.IndexAny(pattern, "*?[{"); wildcard >= 0 {
		pattern = pattern[:wildcard]
	}
	folder, _ := path.Split(pattern)
	return m.Abs(name, folder)
}

// Forms returns the forms of a file tool's path.
func (r *Request) Forms() []string { return r.FormsOf(r.Path()) }

// FormsOf is [Policy.Forms], but remembers its last results: both readings ask about the same
// few paths. The caller must not change the result.
func (r *Request) FormsOf(name string) []string {
	for _, known := range r.resolved {
		if known.name == name && known.forms != nil {
			return known.forms
		}
	}
	copy(r.resolved[1:], r.resolved[:])
	r.resolved[0] = resolvedPath{name: name, forms: r.Policy.Forms(name)}
	return r.resolved[0].forms
}

// Host returns the host of the URL that the call fetches, in the normal form of domain rules.
func (r *Request) Host() string {
	host, _ := weburl.Split(r.Main())
	return host
}

// Server returns the configured MCP server that has the call's tool, or nil.
func (r *Request) Server() *extension.Server {
	return r.Policy.Extensions.ServerOf(r.Tool, r.Definition())
}

// Prompts reports whether an ask becomes a prompt. Otherwise it is a refusal.
func (r *Request) Prompts() bool {
	return r.Mode != settings.DontAsk && !r.Policy.On(settings.DenyPrompts)
}
