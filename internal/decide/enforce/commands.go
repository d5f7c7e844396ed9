package enforce

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/entries"
	"github.com/guardrail/guardrail/internal/policy"
)

const writeItOut = "write the command out"

// commands holds each command that the line would run against the Bash rules.
func (c *check) commands(effects *effect.Analysis, rules *policy.Restrictions) {
	meant := rules.Commands()
	if len(meant.All) == 0 {
		return
	}
	endsPipeline := meant.MatchPipes(effects.Runs)
	for i := range effects.Runs {
		run := &effects.Runs[i]
		if run.IsCmdlet {
			continue
		}
		if !effect.Known(run.Name) && meant.MayCover(run.Name) {
			c.unknownProgram(run)
		}
		certain, possible := meant.Match(run)
		certain = append(certain, matchOtherTexts(rules.Sets, run)...)
		// A loop or a launcher gives several runs for one written command.
		isNewPart := i == 0 || effects.Runs[i-1].Offset != run.Offset
		if run.Via != nil {
			certain = append(matchWritten(rules.Sets, run), certain...)
			if len(certain) > 0 && c.trial == nil && c.onlyCleansUp(run) {
				continue
			}
		} else if isNewPart {
			c.matched(match{rules: matchText(rules.Sets, run.Part), site: run.Site})
		}
		c.matchedRun(run, certain)
		c.matched(match{rules: endsPipeline[i], site: run.Site, text: "ends a pipeline that the rule names"})
		if len(possible) > 0 && !run.Inferred {
			c.unknownSubcommand(run, possible)
		}
	}
	if len(effects.Runs) > 1 && !c.isFollowing {
		// Only an exact rule can be about a whole line: a wildcard would span its commands.
		whole := matchText(rules.Sets, strings.TrimSpace(c.Main()))
		hasWildcard := func(r *rule.Rule) bool { return r.Command().Kind != rule.Exact }
		c.matched(match{rules: slices.DeleteFunc(whole, hasWildcard)})
	}
}

// matchText returns the deny and ask rules whose pattern covers a text as it is written.
func matchText(sets rule.Sets, text string) []*rule.Rule {
	return append(sets.Deny.Commands(text), sets.Ask.Commands(text)...)
}

// matchWritten is [matchText] for a command of a followed file, if its text is that command's own. The
// commands of a substitution, or those that a launcher starts, have the text of the one around them.
func matchWritten(sets rule.Sets, run *effect.Run) []*rule.Rule {
	if !strings.HasPrefix(run.Part, run.Argv[0]) {
		return nil
	}
	return matchText(sets, run.Part)
}

// matchOtherTexts is [matchText] for those of a command's [plainTexts] that the line does not show.
func matchOtherTexts(sets rule.Sets, run *effect.Run) (rules []*rule.Rule) {
	var room [maxPlainTexts]string
	for _, text := range plainTexts(room[:0], run) {
		if text != run.Part {
			rules = append(rules, matchText(sets, text)...)
		}
	}
	return rules
}

const maxPlainTexts = 3

// plainTexts appends a command as plain text, for the rules whose wildcards span words: as
// it is run, without its program's folder, and without the options before its subcommand.
func plainTexts(texts []string, run *effect.Run) []string {
	asRun := run.Part
	if !isJoined(asRun, run.Argv) {
		asRun = strings.Join(run.Argv, " ")
	}
	texts = append(texts, asRun)

	called := run.Argv[0]
	if name := path.Base(called); name != called {
		texts = append(texts, name+asRun[len(called):])
	}
	subcommandComesFirst := run.PathEnd == len(run.Path) && slices.Equal(run.Path, run.Argv[1:run.PathEnd+1])
	if run.Name != called || !subcommandComesFirst {
		words := slices.Concat([]string{run.Name}, run.Path, run.Argv[run.PathEnd+1:])
		texts = append(texts, strings.Join(words, " "))
	}
	return texts
}

// isJoined reports whether a text is some words with one space between each two. Most commands
// are written so, and need no copy.
func isJoined(text string, words []string) bool {
	for i, word := range words {
		rest, ok := strings.CutPrefix(text, word)
		if ok && i < len(words)-1 {
			rest, ok = strings.CutPrefix(rest, " ")
		}
		if !ok {
			return false
		}
		text = rest
	}
	return text == ""
}

// matchedRun says that a command falls under rules which its written form does not show.
func (c *check) matchedRun(run *effect.Run, rules []*rule.Rule) {
	const maxShown = 120
	if len(rules) == 0 {
		return
	}
	m := match{rules: rules, site: run.Site}
	command := effect.Fill(effect.Join(run.Argv), "…")
	if command == run.Part && run.Via == nil {
		m.text = "is another spelling of what the rule names"
		c.matched(m)
		return
	}
	verb := "runs"
	if run.Inferred {
		verb = "seems to run"
	}
	m.text = verb + " `" + redact.Cut(command, maxShown) + "`"
	m.summary = verb + " `" + effect.Fill(effect.Quote(run.Argv[0]), "…") + " " + redact.Omitted + "`"
	c.matched(m)
}

// unknownProgram asks about a program that could be any. No one rule is to blame for that.
func (c *check) unknownProgram(run *effect.Run) {
	if c.isResolved(run) {
		return
	}
	if c.entry != nil {
		holds, _ := entries.Subject{Request: c.Request, Run: run.Command()}.Holds(c.entry)
		if holds == entries.No {
			return
		}
	}
	c.object(run.Site, policy.Reason{
		Verdict: rule.Ask,
		Kind:    policy.ByUnknown,
		Text:    "runs a program or a script that cannot be known beforehand, so the Bash rules cannot be checked",
		Hint:    writeItOut,
	})
}

func (c *check) unknownSubcommand(run *effect.Run, possible []*rule.Rule) {
	c.matched(match{
		rules:     possible,
		uncertain: true,
		site:      run.Site,
		text:      "gives " + run.Name + " a subcommand that cannot be known beforehand, and a rule may cover it",
		hint:      writeItOut,
	})
}

// powerShell matches the PowerShell rules against the text of each statement, ignoring case.
func (c *check) powerShell(sets rule.Sets) {
	statements := append(c.statements(), strings.ToLower(c.Main()))
	var rules []*rule.Rule
	for _, r := range sets.Restricting(tool.PowerShell) {
		if slices.ContainsFunc(statements, func(statement string) bool { return coversStatement(r, statement) }) {
			rules = append(rules, r)
		}
	}
	c.matched(match{rules: rules})
}

// statements cuts a PowerShell line wherever a statement could start, and returns the pieces in lower case.
func (c *check) statements() []string {
	endsStatement := func(c rune) bool { return strings.ContainsRune(";|&\n\r{}()", c) }
	return strings.FieldsFunc(strings.ToLower(c.Main()), endsStatement)
}

func coversStatement(r *rule.Rule, statement string) bool {
	return r.Spec == "" || rule.ParseCommand(strings.ToLower(r.Spec)).Matches(strings.TrimSpace(statement))
}
