package approve

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/claudecode"
	"github.com/guardrail/guardrail/internal/decide/claudecode/cmdline"
	"github.com/guardrail/guardrail/internal/policy"
)

// Claude Code checks the paths that a command names. This file checks those that it opens.

// opensOnlyAllowed reports whether every file that the line opens is known, and needs no prompt.
func (l *line) opensOnlyAllowed() bool {
	for i := range l.effects.Files {
		file := &l.effects.Files[i]
		if l.trusted[file.Offset] && !file.Redirected {
			continue
		}
		isMoved := file.To != "" || file.From != "" || file.Access&effect.Removes != 0
		if l.scratch[file.Path] && !isMoved {
			continue
		}
		isVague := file.Pattern != "" || holdsID(file.Path)
		if !effect.Known(file.Path) || (file.Redirected && isVague) {
			return false
		}
		for _, name := range append(l.effects.Matches(file), file.Path) {
			if !mayOpen(l.Request, file, name) {
				return false
			}
		}
	}
	return true
}

// isTrusted reports whether the user has allowed a command whose paths Claude Code leaves
// unchecked. runs are that command and those after it, which include what it launches.
func isTrusted(reason policy.Reason, runs []effect.Run) bool {
	for i, run := range runs {
		if i > 0 && !run.Launched {
			break
		}
		if reads, writes := cmdline.TakesPaths(run.Name); reads || writes {
			return false
		}
	}
	return reason.Kind == policy.ByRule
}

// mayOpen reports whether one path of an access needs no prompt.
func mayOpen(r *policy.Request, file *effect.File, name string) bool {
	m := r.Policy.Machine
	if file.IfExists && !m.Exists(name) {
		return true
	}
	// A folder may hold symlinks that lead anywhere. A moved one takes them to where nobody has looked.
	followsLinks := file.Below != nil && file.Below.Follow && m.IsDir(name)
	movesLinks := file.To != "" && (m.IsDir(name) || m.IsLink(path.Clean(name)))
	copiesLinks := file.From != "" && m.IsDir(file.From)
	if followsLinks || movesLinks || copiesLinks {
		return false
	}
	if file.Access&effect.Reads != 0 && !isStream(name) && !claudecode.PassesRead(r, r.Dir, name) {
		return false
	}
	if file.Access == effect.Reads || claudecode.PassesWrite(r, r.Dir, name) {
		return true
	}
	// Unlike a redirection, a command that is allowed may write inside the working directories in any mode.
	forms := r.FormsOf(name)
	outside := slices.ContainsFunc(forms, func(form string) bool { return !r.Policy.Inside(form) })
	return !file.Redirected && !outside && !slices.ContainsFunc(forms, claudecode.Protected)
}

// mayRead reports whether reading a path needs no prompt, and meets no rule or entry.
func (l *line) mayRead(name string) bool {
	return claudecode.PassesRead(l.Request, l.Dir, name) && !slices.ContainsFunc(l.formsOf(name), l.isCovered)
}

// formsOf returns the clean paths by which rules know a file. A symlink before ".." decides where that leads.
func (l *line) formsOf(name string) []string {
	if strings.Contains(name, "..") {
		return []string{path.Clean(name), l.Policy.Machine.Resolve(name)}
	}
	return l.FormsOf(path.Clean(name))
}

// readRules returns the Read rules of each deny and ask list, and of the entries whatever their conditions.
func (l *line) readRules() []*rule.Paths {
	rules := l.Policy.Enforced()
	entries := l.Policy.Block().All()
	return []*rule.Paths{rules.Deny.Reads(), rules.Ask.Reads(), entries.Deny.Reads(), entries.Ask.Reads()}
}

// isCovered reports whether one of [line.readRules] matches a clean path.
func (l *line) isCovered(name string) bool {
	return slices.ContainsFunc(l.readRules(), func(paths *rule.Paths) bool { return len(paths.Match(name)) > 0 })
}

func isStream(name string) bool { return name == "/dev/stdin" }
