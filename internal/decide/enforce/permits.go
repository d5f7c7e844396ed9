package enforce

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// The guards in this file keep an agent from giving itself a permit. Unlike the others they deny,
// because a permit can lift an ask, and one permit must not buy all later ones.

// PermitCodeLength is the number of hexadecimal digits in the code of a permit.
const PermitCodeLength = 8

const permitCommand = "permit"

// denySelfPermit denies even what is only inferred, or happens on another machine, which may be this one.
func (c *check) denySelfPermit(at effect.Site, text string) {
	at.Inferred = false
	at.Conditional = false
	c.object(at, policy.Reason{
		Verdict: rule.Deny,
		Kind:    policy.ByGuard,
		Text:    text + ", and only the user may give a permit",
	})
}

// permitFolders returns the folder that holds the permits, as it is written and as it resolves.
func (c *check) permitFolders() []string {
	dir := settings.DefaultStateDir(c.Policy.Machine)
	if dir == "" {
		return nil
	}
	return c.Policy.Forms(dir)
}

// guardPermits denies a write if the folder of the permits is among the guardrails that it has matched.
func (c *check) guardPermits(at effect.Site, matched []*rule.Rule, text string) {
	for _, dir := range c.permitFolders() {
		spec := guardRule(dir).Spec
		if slices.ContainsFunc(matched, func(r *rule.Rule) bool { return r.Spec == spec }) {
			c.denySelfPermit(at, text+", in the folder of the permits")
		}
	}
}

// mayForgePermit reports whether an access could put content into a path that it reaches.
// To remove a record, or to change its mode, permits nothing.
func mayForgePermit(file *effect.File, found contact) bool {
	if file.Presumed {
		// An unknown program that is given the log most likely shows it.
		return strings.Contains(strings.ToLower(found.path), "/"+settings.PermitDir+"/")
	}
	return file.Access&effect.Writes != 0 && !file.Superficial
}

// selfPermits denies each command that runs "guardrail permit".
func (c *check) selfPermits(effects *effect.Analysis) {
	for i := range effects.Runs {
		run := &effects.Runs[i]
		if run.Is("guardrail permit") && !onlyShowsHelp(run) {
			c.denySelfPermit(run.Site, "runs `guardrail permit`")
		} else if c.mayRunPermit(run) && (run.Via == nil || hasGuardrailPermit(givenText(run))) {
			c.denySelfPermit(run.Site, "may run `guardrail permit`")
		}
	}
	// The analysis does not follow PowerShell into .NET, nor any line past an error.
	mayHaveMissed := effects.Err != nil || c.Entry().Kind == tool.RunsPowerShell
	if mayHaveMissed && hasPermitWithCode(c.Main()) {
		c.denySelfPermit(wholeCall, "may run `guardrail permit`")
	}
}

// onlyShowsHelp needs every word to be known, since a later one can switch the option off.
func onlyShowsHelp(run *effect.Run) bool {
	return run.Enabled("--help") && !slices.ContainsFunc(run.Argv, effect.HasMarks)
}

// terminalDrivers are the programs that type into a terminal, or start a command in one, from a
// language of their own. They are the way past the terminal that "guardrail permit" demands.
var terminalDrivers = []string{"expect", "tclsh", "script", "socat", "screen", "tmux", "osascript", "xdotool"}

// mayRunPermit looks for the command where the analysis cannot follow. It leaves alone the
// programs that take it as text, such as echo, grep and git.
func (c *check) mayRunPermit(run *effect.Run) bool {
	if run.Name == machine.MainProgram {
		mayBePermit := func(word string) bool { return word == permitCommand || effect.HasMarks(word) }
		return len(run.Path) == 0 && slices.ContainsFunc(run.Words[1:], mayBePermit)
	}
	if slices.Contains(terminalDrivers, run.Name) {
		text := givenText(run) + c.driverScripts(run)
		return hasGuardrailPermit(text) || hasPermitWithCode(text)
	}
	if !slices.ContainsFunc(run.Argv, mentionsPermit) && !mentionsPermit(run.Input.Text) {
		return false
	}
	text := givenText(run)
	switch {
	case !effect.Known(run.Name):
		return slices.Contains(run.Argv, permitCommand) || hasPermitWithCode(text)
	case run.Language != program.NoLanguage && run.Language != program.Sed:
		return hasPermitWithCode(text) || (hasGuardrailPermit(text) && opensTerminal(text))
	case !program.Listed(run.Name) || run.Is("go run"):
		// It may be guardrail under another name, or a launcher that the table lacks.
		hasOwnWord := slices.Contains(run.Argv, permitCommand)
		return hasPermitWithCode(text) || (hasOwnWord && hasGuardrailPermit(text))
	}
	return false
}

func mentionsPermit(text string) bool { return strings.Contains(text, permitCommand) }

// givenText returns a command's words and its standard input.
func givenText(run *effect.Run) string { return strings.Join(run.Argv, " ") + "\n" + run.Input.Text }

// driverScripts returns the text of the files that expect may take its script from.
func (c *check) driverScripts(run *effect.Run) string {
	const maxSize = 1 << 20
	if run.Name != "expect" && run.Name != "tclsh" {
		return ""
	}
	m := c.Policy.Machine
	texts := []string{"", c.Main()} // The line itself may write the script first.
	for _, name := range slices.Concat(run.Argv[1:], []string{run.Input.File}) {
		data, _ := m.FS.ReadFile(m.Abs(run.Dir, name), maxSize) // Most words are no file.
		texts = append(texts, string(data))
	}
	return strings.Join(texts, "\n")
}

// plainWords splits text of any language into its runs of letters and digits, in lower case.
func plainWords(text string) []string {
	separates := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	return strings.FieldsFunc(strings.ToLower(text), separates)
}

// hasGuardrailPermit reports whether "permit" comes soon after "guardrail", with room for an option.
func hasGuardrailPermit(text string) bool {
	const reach = 6
	words := plainWords(text)
	for i, word := range words {
		if word == permitCommand && slices.Contains(words[max(0, i-reach):i], machine.MainProgram) {
			return true
		}
	}
	return false
}

// hasPermitWithCode reports whether "permit" is followed by what looks like a permit's code.
func hasPermitWithCode(text string) bool {
	if !mentionsPermit(text) {
		return false
	}
	words := plainWords(text)
	for i := 1; i < len(words); i++ {
		isCode := len(words[i]) == PermitCodeLength && strings.Trim(words[i], "0123456789abcdef") == ""
		if isCode && words[i-1] == permitCommand {
			return true
		}
	}
	return false
}

// opensTerminal reports whether inline code names one of the usual ways to make a pseudo-terminal.
func opensTerminal(code string) bool {
	return slices.ContainsFunc(plainWords(code), func(word string) bool {
		return slices.Contains([]string{"pty", "openpty", "forkpty", "pexpect", "expect"}, word)
	})
}
