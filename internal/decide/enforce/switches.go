package enforce

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// switches asks before a command changes the guardrails without naming a file, or starts an
// agent that is out of their reach.
func (c *check) switches(run *effect.Run) {
	if run.Enabled("--help") || run.Enabled("--version") || run.Enabled("--dry-run") {
		return
	}
	if run.Trait(program.Reconfigures) {
		c.guard(run.Site, "changes an installed hook, plugin or policy")
	}
	if run.Is("guardrail lint") && (run.Enabled("--fix") || run.Has("--accept")) {
		c.guard(run.Site, "rewrites the policy")
	}
	if cause := c.unhookedBy(run); cause != "" {
		c.guard(run.Site, "starts an agent with "+cause+", and so without a hook")
	}
}

// unhookedBy returns the option or variable with which a command starts an agent without its hooks, or "".
func (c *check) unhookedBy(run *effect.Run) string {
	for entry := range run.Unhooked() {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "-") {
			value, assigned := run.Variable(name)
			if assigned && value != c.Policy.Machine.Getenv(name) {
				return "another " + name
			}
			continue
		}
		selects := func(value string) bool {
			isUnknownInFile := run.Via != nil && !effect.Known(value)
			return !isUnknownInFile && c.mayHold(run, value, text)
		}
		if slices.ContainsFunc(run.Values(name), selects) && !loadsEveryScope(run, name) {
			return name
		}
	}
	return ""
}

// mayHold reports whether an option's value, or the file that it names, could hold a text.
func (c *check) mayHold(run *effect.Run, value, text string) bool {
	const maxSize = 1 << 20
	isHidden := !effect.Known(value) || effect.IsPipe(value)
	hasEscape := strings.Contains(value, `\u`) // JSON can write any letter so.
	if isHidden || hasEscape || strings.Contains(value, text) {
		return true
	}
	if !strings.HasSuffix(value, ".json") {
		return false
	}
	m := c.Policy.Machine
	file := m.Abs(run.Dir, value)
	rewritten := slices.ContainsFunc(c.Effects().Files, func(access effect.File) bool {
		return access.Access&effect.Writes != 0 && m.Abs("/", access.Path) == file
	})
	data, err := m.FS.ReadFile(file, maxSize)
	return rewritten || err != nil || strings.Contains(string(data), text)
}

// loadsEveryScope reports whether an option is a --setting-sources that leaves no scope out.
func loadsEveryScope(run *effect.Run, option string) bool {
	value, _ := run.Value(option)
	scopes := strings.Split(strings.ReplaceAll(value, " ", ""), ",")
	return option == "--setting-sources" &&
		slices.Contains(scopes, "user") && slices.Contains(scopes, "project") && slices.Contains(scopes, "local")
}
