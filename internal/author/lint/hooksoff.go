package lint

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

const undoSwitch = "undo that, or install the hook with --scope managed"

// hooksOff finds the hooks that decide calls and that another file has switched off.
func (l *linter) hooksOff() {
	all := hookconfig.List(l.Policy)
	for _, h := range all {
		inEverySession := h.Agent == "" && h.Skill == ""
		if h.Event != hookconfig.PreToolUse || !inEverySession || h.Own() {
			continue
		}
		if h.OffCause == diag.HooksLocked || replacedByAsyncCopy(h, all) {
			l.reportOff(h, Warning)
		}
	}
	l.ownHookOff()
}

// replacedByAsyncCopy reports whether a hook gives way to a copy that nothing waits for.
func replacedByAsyncCopy(h *hookconfig.Handler, all []*hookconfig.Handler) bool {
	isAsyncCopy := func(other *hookconfig.Handler) bool {
		return other.Async && other.Event == h.Event && other.String() == h.String()
	}
	return h.OffCause == diag.ReplacedByCopy && !h.Async && slices.ContainsFunc(all, isAsyncCopy)
}

// ownHookOff finds what keeps guardrail's hook from running. A setting that would do so is
// reported even where the hook is not installed, since its file may be meant for other machines.
func (l *linter) ownHookOff() {
	entries := hookconfig.OwnEntries(l.Policy)
	if slices.ContainsFunc(entries, func(h *hookconfig.Handler) bool { return h.Managed() && decides(h) }) {
		return // No other file can stop that one.
	}
	l.hooksOffByVariable(len(entries) > 0)
	if slices.ContainsFunc(entries, decides) {
		l.ownHookRedirected(entries)
		return
	}
	if l.ownPluginDisabled() || l.HooksOff(false).IsVariable() {
		return
	}
	reported := false
	for _, h := range entries {
		// Of a plugin that is looked at apart from this machine, it is not known whether it loads.
		unknown := l.standalone && h.Plugin != ""
		if h.Off != "" && !unknown && !l.isUnloaded(h.Position.File) {
			l.reportOff(h, Error)
			reported = true
		}
	}
	if source, value := l.Highest(jsondoc.Bool, "disableAllHooks"); value.True() && !reported {
		l.reportSwitch(source, value, Warning,
			`"disableAllHooks" switches off guardrail's hook wherever it is installed`)
	}
}

// decides reports whether a hook runs, and is waited for.
func decides(h *hookconfig.Handler) bool { return h.Off == "" && !h.Async }

// isUnloaded reports whether a file is settings that Claude Code does not take, which has a
// finding of its own.
func (l *linter) isUnloaded(file string) bool {
	return slices.ContainsFunc(l.Sources, func(source *settings.Source) bool {
		return source.File == file && source.Doc == nil
	})
}

func (l *linter) reportOff(h *hookconfig.Handler, severity Severity) {
	message := hook{Handler: h, l: l}.name() + " does not run: " + h.Off
	l.add(h.Position, h.Event+" "+h.String(),
		found("hook-off", severity, message, "undo that, or move the hook to managed settings"))
}

func (l *linter) reportSwitch(source *settings.Source, value *jsondoc.Value, severity Severity, message string) {
	l.add(value.At(source.File), value.Name, found("hook-off", severity, message, undoSwitch))
}

// ownPluginDisabled reports each setting that disables a plugin named guardrail, and whether
// there is one. A user's hook is installed as guardrail@skills-dir.
func (l *linter) ownPluginDisabled() bool {
	disabled := false
	for source, plugins := range l.Values("enabledPlugins") {
		for id, value := range plugins.Members() {
			_, winner := l.Highest(jsondoc.Bool, "enabledPlugins", id)
			if strings.HasPrefix(id, "guardrail@") && value == winner && !value.True() {
				l.reportSwitch(source, value, Error,
					`"enabledPlugins" switches off `+quote(id)+", which is guardrail's hook")
				disabled = true
			}
		}
	}
	return disabled
}

// hooksOffByVariable reports a variable that acts like --bare or --safe-mode.
func (l *linter) hooksOffByVariable(installed bool) {
	if off := l.HooksOffByVariable(l.scopeGuessed); off != nil {
		message := off.Key + " switches off every hook that is not managed, guardrail's too"
		l.add(off.At, off.Key, found("hook-off", errorIf(installed), message, undoSwitch))
	}
}

// ownHookRedirected finds a setting that hands guardrail's entries to another program. Only an
// entry in shell form is affected.
func (l *linter) ownHookRedirected(entries []*hookconfig.Handler) {
	source, prefix := l.Highest(jsondoc.String, "env", hookconfig.PrefixVariable)
	foreign := hookconfig.ForeignPrefix(l.Settings, prefix.Str())
	direct := slices.ContainsFunc(entries, func(h *hookconfig.Handler) bool { return decides(h) && h.Args != nil })
	if foreign != "" && !direct {
		l.reportSwitch(source, prefix, errorIf(source.Scope == rule.Project),
			prefix.Name+" runs "+quote(foreign)+" in the place of guardrail's hook, which it need not start")
	}
}
