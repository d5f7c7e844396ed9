package starter

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/policy"
)

// fitSecrets adapts a preset's rules on secret files to the project. No search skips a file that git
// tracks, so to deny one would refuse every search. Its rule becomes an entry with an exception.
func (p *planner) fitSecrets(preset pack) pack {
	if p.settings.Scope != rule.Project {
		return preset
	}
	rules := preset.deny
	preset.deny = nil
	preset.entries = slices.Clone(preset.entries)
	for _, r := range rules {
		tracked := p.trackedUnder(r.rule)
		switch {
		case r.rule == dotEnv && p.machine.IsDir(path.Join(p.dir, ".env")):
			p.notef("%s is left out, since .env is a folder here", dotEnv)
		case len(tracked) > 0 && !p.written.hasPlain(r.rule, verdicts...):
			preset.entries = append(preset.entries, entryWithout(r.rule, tracked))
		default:
			preset.deny = append(preset.deny, r)
		}
	}
	return preset
}

// entryWithout returns a deny entry for a rule on a file name, apart from some files of the project.
func entryWithout(text string, files []string) entry {
	call := "Read: elsewhere/" + strings.ReplaceAll(fileNameOf(text), "*", "a")
	e := entry{verdict: rule.Deny, rules: []tested{{text, call}}}
	for _, name := range files {
		e.except = append(e.except, rule.Format(tool.Read, "/"+glob.Quote(name)))
	}
	return e
}

// fileNameOf returns the glob of a Read rule that names a file in any folder, or "".
func fileNameOf(text string) string {
	spec, isRead := strings.CutPrefix(text, tool.Read+"(")
	if !isRead || strings.Contains(spec, "/") {
		return ""
	}
	return strings.TrimSuffix(spec, ")")
}

// trackedUnder returns the files that git tracks and a rule on a file name covers, relative to the project.
func (p *planner) trackedUnder(text string) (files []string) {
	pattern := fileNameOf(text)
	if pattern == "" {
		return nil
	}
	for _, name := range p.tracked() {
		if glob.Name(pattern, path.Base(name)) {
			files = append(files, name)
		}
	}
	return files
}

// trackedFiles returns the files of a project that git tracks, relative to it.
func trackedFiles(m *machine.Machine, dir string) (files []string) {
	dir = m.Resolve(dir)
	repository := git.Find(m, dir)
	if repository == nil {
		return nil
	}
	names, _ := repository.Tracked() // If the index cannot be read, the rules stay as strict as they are.
	for _, name := range names {
		if relative, isBelow := machine.Below(dir, path.Join(repository.Top, name)); isBelow {
			files = append(files, relative)
		}
	}
	return files
}

// noteTrackedSecrets says what the policy makes of each tracked file that has a secret's name.
func (p *planner) noteTrackedSecrets(chosen []pack) {
	for _, preset := range chosen {
		for _, text := range textsOf(preset.deny) {
			if files := p.trackedUnder(text); len(files) > 0 {
				p.noteTracked(text, files[0])
			}
		}
	}
}

func (p *planner) noteTracked(text, name string) {
	const fix = "If it holds a secret, add it to .gitignore and run git rm --cached on it"
	call := policy.Call{Tool: tool.Read, Input: map[string]any{"file_path": path.Join(p.dir, name)}}
	switch {
	case engine.Decide(p.Policy, call, engine.Options{}).Verdict == rule.Deny:
		p.notef("git tracks %s, which is denied, so every search of its folder is refused. %s; "+
			"if not, take it out of the rule", name, fix)
	case slices.Contains(p.Added, Rule{Verdict: rule.Deny, Text: text, InEntry: true}):
		p.notef("git tracks %s, so %s makes an exception for it, or every search would be refused. %s, "+
			"and remove the exception", name, text, fix)
	}
}
