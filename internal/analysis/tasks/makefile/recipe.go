package makefile

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// runRecipe adds the commands of the present job. As in make, every line is expanded before the first runs.
func (m *maker) runRecipe(r *rule) {
	m.place = r.place
	if m.hasFlag("t") && !m.job.forMakefile && !slices.ContainsFunc(r.lines, line.isRecursive) {
		m.touch()
		return
	}
	var commands []recipe.Command
	if m.isDeclared(".ONESHELL") {
		commands = m.expandLines(r.lines)
	} else {
		for i := range r.lines {
			m.under(r.lines[i].guard, func() { commands = append(commands, m.expandLines(r.lines[i:i+1])...) })
		}
	}
	if len(commands) == 0 || m.done() {
		return
	}
	env := m.environment()
	for _, command := range commands {
		command.Env = env
		command.Conditional = command.Conditional || m.isUnsure()
		m.Add(command)
	}
}

// isRecursive reports whether a line runs even under -n, -q and -t.
func (l line) isRecursive() bool {
	prefix, _ := cutPrefixes(l.text)
	return strings.Contains(prefix, "+") || strings.Contains(l.text, "$(MAKE)") || strings.Contains(l.text, "${MAKE}")
}

// cutPrefixes cuts the @, - and + from the start of a command.
func cutPrefixes(text string) (prefixes, command string) {
	command = strings.TrimLeft(text, "@-+ \t")
	return text[:len(text)-len(command)], command
}

// expandLines returns the commands of a line, or of all lines under .ONESHELL.
func (m *maker) expandLines(lines []line) (commands []recipe.Command) {
	m.place.Line = lines[0].number
	isRecursive := slices.ContainsFunc(lines, line.isRecursive)
	isRehearsal := strings.ContainsAny(m.Flags, "nqt") && !m.job.forMakefile
	m.Versions(func() string { return m.recipeText(lines) }, func(text string) {
		for _, command := range m.splitCommands(text) {
			prefixes, script := cutPrefixes(command)
			runs := !isRehearsal || isRecursive || strings.Contains(prefixes, "+")
			if runs && strings.TrimSpace(script) != "" {
				commands = append(commands, m.command(m.shellText(script)))
			}
		}
	})
	return commands
}

// recipeText expands some lines. Each keeps its distance from the first, so that a reason names the right one.
func (m *maker) recipeText(lines []line) string {
	var text strings.Builder
	number := lines[0].number
	for i, l := range lines {
		if i > 0 {
			text.WriteString(strings.Repeat("\n", max(1, l.number-number)))
		}
		number = l.number + strings.Count(l.text, "\n")
		prefixes, command := cutPrefixes(l.text)
		isQuiet := strings.Contains(prefixes, "@") || m.hasFlag("s") || m.isDeclared(".SILENT")
		m.WithOutput(recipe.OutputIn(command, isQuiet), func() { text.WriteString(m.lineText(l)) })
	}
	return text.String()
}

func (m *maker) lineText(l line) string {
	return m.Mask(func() string {
		if !m.holds(l.guard) {
			return ""
		}
		return m.expand(m.withoutUnsetPrefix(l.text))
	})
}

// withoutUnsetPrefix drops a variable such as $(SUDO) from the start of a line, if only a file that
// was not read could set it. Its unknown value would hide the command.
func (m *maker) withoutUnsetPrefix(text string) string {
	prefixes, command := cutPrefixes(text)
	if !m.missedInclude || !strings.HasPrefix(command, "$") {
		return text
	}
	end := referenceEnd(command, 0)
	name := strings.Trim(command[:end], "$(){}")
	isPrefix := end < len(command) && command[end] != '/'
	if isPrefix && isShellName(name) && m.originOf(name) == undefined {
		return prefixes + command[end:]
	}
	return text
}

// splitCommands splits an expanded line at its line ends, which come from a define.
func (m *maker) splitCommands(text string) (commands []string) {
	for text != "" {
		var command string
		command, text = cutLine(text)
		commands = append(commands, command)
	}
	if len(commands) < 2 || !m.isDeclared(".ONESHELL") {
		return commands
	}
	if recipe.IsShell(m.shell()) {
		for i := 1; i < len(commands); i++ {
			_, commands[i] = cutPrefixes(commands[i])
		}
	}
	return []string{strings.Join(commands, "\n")}
}

// shell returns the command that make gives a script to, or nil for the usual one.
func (m *maker) shell() []string {
	isChanged := m.globals["SHELL"] != nil || (m.job != nil && len(m.job.scopes) > 0)
	// The shell's own name may be found with $(shell).
	if !isChanged || m.findsShell {
		return nil
	}
	m.findsShell = true
	words := strings.Fields(m.expandUsual("$(SHELL) $(.SHELLFLAGS)"))
	m.findsShell = false
	return words
}

func (m *maker) shellText(script string) string { return recipe.ShellText(m.shell(), script) }

// touch is what -t does in place of a recipe.
func (m *maker) touch() {
	if !m.targets[m.job.name].phony && !m.hasFlag("n") {
		m.addEffect("touch -- " + effect.Quote(m.job.name))
	}
}

// isUnsure reports whether make may not get to the present command.
func (m *maker) isUnsure() bool { return m.mayHaveStopped || (m.job != nil && m.job.unsure) }
