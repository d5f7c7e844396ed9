package cli

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/claudecode"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/doctor"
	"github.com/guardrail/guardrail/internal/policy"
)

// statusView is what is in force, as both forms of status show it.
type statusView struct {
	Folder      string        `json:"folder"`
	Trusted     bool          `json:"trusted"`
	Mode        settings.Mode `json:"mode"`
	Directories []string      `json:"directories"`
	Refusal     string        `json:"refusal,omitempty"`
	// Observing is set when guardrail's hook runs, but only logs.
	Observing bool         `json:"observing"`
	Watch     watchView    `json:"watch"`
	Sources   []sourceView `json:"sources"`
	Rules     struct {
		Deny  []*ruleView `json:"deny"`
		Ask   []*ruleView `json:"ask"`
		Allow []*ruleView `json:"allow"`
	} `json:"rules"`
	blockView
	// Problems say which deny and ask rules are ignored, and why.
	Problems     []doctor.Check `json:"problems"`
	SkippedRules []itemView     `json:"skipped_rules"`
	Locks        []itemView     `json:"locks"`
	Hooks        []itemView     `json:"hooks"`
	Servers      []itemView     `json:"servers"`
	Agents       []itemView     `json:"agents"`
	Skills       []itemView     `json:"skills"`
	Plugins      []itemView     `json:"plugins"`
	ClaudeCode   string         `json:"claude_code"`
}

type sourceView struct {
	origin
	State settings.State `json:"state"`
	Why   string         `json:"why,omitempty"`
}

// itemView is a lock, a hook, an extension or a skipped rule.
type itemView struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	origin
	// Off says why it does not load or cannot start.
	Off   string   `json:"off,omitempty"`
	Notes []string `json:"notes,omitempty"`
	// Guardrail marks guardrail's own hook.
	Guardrail bool `json:"guardrail,omitzero"`
}

func viewOfStatus(p *policy.Policy) statusView {
	view := statusView{
		Folder:     p.Machine.Native(p.Start),
		Trusted:    p.Trusted(),
		Mode:       p.StartingMode(),
		Refusal:    problemText(p, p.Refusal),
		ClaudeCode: claudecode.Version,
		Observing:  hookconfig.Observing(p),
		Watch:      viewOfWatch(p),
	}
	view.blockView = viewOfBlock(p)
	view.Problems = doctor.Losses(p)
	for _, dir := range p.WorkingDirs()[1:] {
		view.Directories = append(view.Directories, p.Machine.Native(dir.Path))
	}
	for _, source := range p.Sources {
		view.Sources = append(view.Sources, viewOfSource(p, source))
		view.SkippedRules = append(view.SkippedRules, skippedRules(p, source)...)
	}
	view.Rules.Deny = viewOfRules(p, p.Enforced().Deny)
	view.Rules.Ask = viewOfRules(p, p.Enforced().Ask)
	view.Rules.Allow = viewOfRules(p, p.Native().Allow)
	for _, lock := range p.Restrictions() {
		item := itemView{Name: lock.Key, Detail: lock.Effect, origin: originOf(p, lock.Scope, lock.At)}
		view.Locks = append(view.Locks, item)
	}
	for _, handler := range hookconfig.List(p) {
		view.Hooks = append(view.Hooks, viewOfHook(p, handler))
	}
	for _, server := range p.Extensions.Servers() {
		view.Servers = append(view.Servers, viewOfItem(p, server.Item, server.Target()))
	}
	for _, agent := range p.Extensions.Agents() {
		view.Agents = append(view.Agents, viewOfAgent(p, agent))
	}
	for _, skill := range p.Extensions.Skills() {
		view.Skills = append(view.Skills, viewOfItem(p, skill.Item, grantsOf(skill)))
	}
	for _, plugin := range p.Extensions.Plugins() {
		item := viewOfItem(p, plugin.Item, plugin.Version)
		item.Name = plugin.ID
		view.Plugins = append(view.Plugins, item)
	}
	return view
}

func viewOfSource(p *policy.Policy, source *settings.Source) sourceView {
	at := diag.Position{File: source.File}
	why := p.Withheld(source)
	problem := source.Problem
	if problem != nil && problem.File == source.File {
		// The row already names the file, so the text leaves the place out.
		at.Line = problem.Line
		withoutPlace := &diag.Problem{Message: problem.Message, Hint: problem.Hint}
		why = withoutPlace.Error()
	} else if problem != nil {
		why = problemText(p, problem)
	}
	return sourceView{origin: originOf(p, source.Scope, at), State: source.State, Why: why}
}

func viewOfRules(p *policy.Policy, set *rule.Set) (views []*ruleView) {
	for _, r := range set.All {
		views = append(views, viewOfRule(p, r))
	}
	return views
}

// skippedRules returns the entries of a loaded file that Claude Code does not take for rules.
func skippedRules(p *policy.Policy, source *settings.Source) (skipped []itemView) {
	for _, verdict := range [...]rule.Verdict{rule.Deny, rule.Ask, rule.Allow} {
		for entry := range source.Doc.Get("permissions", verdict.String()).Elements() {
			r, err := rule.Parse(entry.Str(), verdict, nil)
			if err == nil {
				err = r.Dropped()
			}
			if err != nil {
				skipped = append(skipped, itemView{
					Name:   verdict.String(),
					Detail: redact.Cut(entry.Text, maxPart),
					origin: originOf(p, source.Scope, entry.At(source.File)),
					Off:    err.Error(),
				})
			}
		}
	}
	return skipped
}

func viewOfHook(p *policy.Policy, h *hookconfig.Handler) itemView {
	view := itemView{
		Name:      h.Trigger(),
		Detail:    h.Summary(),
		origin:    originOf(p, h.Scope, h.Position),
		Off:       h.Off,
		Guardrail: h.Own(),
	}
	if problem := h.Problem(p); view.Off == "" && problem != nil {
		view.Off = problem.Message + "; " + problem.Hint
	}
	return view
}

func viewOfItem(p *policy.Policy, item extension.Item, detail string) itemView {
	view := itemView{
		Name:   item.Name,
		Detail: detail,
		origin: originOf(p, item.Scope, item.At),
		Off:    problemText(p, item.Off),
	}
	for _, note := range item.Notes {
		view.Notes = append(view.Notes, problemText(p, note))
	}
	return view
}

func viewOfAgent(p *policy.Policy, agent *extension.Agent) itemView {
	view := viewOfItem(p, agent.Item, toolsOf(agent))
	var patterns []string
	for _, r := range agent.Tools {
		if r.Spec != "" && r.Tool != tool.Agent && agent.Has(r.Tool) {
			patterns = append(patterns, r.Text)
		}
	}
	if patterns != nil && agent.Loads() {
		view.Notes = append(view.Notes, "only guardrail holds it to "+strings.Join(patterns, ", "))
	}
	return view
}

// toolsOf names the tools that Claude Code really gives a subagent: a pattern gives, or
// takes, the whole tool.
func toolsOf(agent *extension.Agent) string {
	names := func(rules []*rule.Rule, given bool) (names []string) {
		for _, r := range rules {
			if agent.Has(r.Tool) == given && !slices.Contains(names, r.Tool) {
				names = append(names, r.Tool)
			}
		}
		return names
	}
	text := strings.Join(names(agent.Tools, true), ", ")
	taken := names(agent.Disallowed, false)
	switch {
	case agent.Tools == nil && taken == nil:
		text = "all tools"
	case agent.Tools == nil:
		text = "all but " + strings.Join(taken, ", ")
	case text == "":
		text = "no tools"
	}
	if agent.Mode != "" {
		text += "; " + string(agent.Mode) + " mode"
	}
	return text
}

func grantsOf(skill *extension.Skill) string {
	var grants []string
	for _, r := range skill.Rules {
		grants = append(grants, r.Verdict.String()+" "+r.Text)
	}
	return strings.Join(grants, ", ")
}
