package tasks

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// runAll reads npm-run-all, run-s and run-p. Each operand is a glob for scripts, with their arguments.
func (r *reader) runAll() {
	if r.wantsHelp() || r.Has("-v", "--version") {
		return
	}
	operands, passed := r.aroundDashes()
	manifest := r.nearest(r.Dir, manifestName)
	for _, operand := range operands {
		words := splitWords(fillPlaceholders(operand, passed))
		if len(words) == 0 {
			continue
		}
		for name := range manifest.Get("scripts").Members() {
			if scriptMatches(words[0], name) {
				r.unsure(!effect.Known(words[0]), func() { r.startAsWritten(manifest, name, words[1:]) })
			}
		}
	}
}

// startAsWritten leaves it to the package manager which of the words reach the script.
func (r *reader) startAsWritten(manifest document, name string, words []string) {
	r.start(manifest, name, slices.Concat([]string{r.runningManager(manifest), "run", name}, words))
}

// scriptMatches matches a glob in which a colon is what a slash is in a path.
func scriptMatches(pattern, name string) bool {
	if effect.Fill(pattern, "") == "" {
		return false
	}
	swap := strings.NewReplacer(":", "/", "/", ":")
	return slices.ContainsFunc(alternatives(effect.Fill(pattern, "*")), func(each string) bool {
		return each == name || segmentsMatch(swap.Replace(each), swap.Replace(name))
	})
}

// fillPlaceholders puts the words after -- in place of {1}, {1:-default}, {@} and {*}.
func fillPlaceholders(text string, args []string) string {
	return fillBraces(text, func(field string) (string, bool) {
		which, fallback, _ := strings.Cut(field, ":")
		number, err := strconv.Atoi(which)
		switch {
		case which == "@":
			return effect.Join(args), true
		case which == "*":
			return effect.Quote(strings.Join(args, " ")), true
		case err != nil || number < 1:
			return "", false
		case number <= len(args):
			return effect.Quote(args[number-1]), true
		default:
			return strings.TrimLeft(fallback, "-="), true
		}
	})
}

// concurrently reads the short forms, such as npm:watch:*. The other operands are shell text, as the table says.
func (r *reader) concurrently() {
	operands, passed := r.aroundDashes()
	if !r.Has("--passthrough-arguments") {
		operands = append(operands, passed...)
	}
	for _, operand := range operands {
		if r.Has("--passthrough-arguments") {
			operand = fillPlaceholders(operand, passed)
		}
		first, rest, _ := strings.Cut(operand, " ")
		name, pattern, isShort := strings.Cut(first, ":")
		if !isShort {
			// A glob also works in the long form.
			after, isRun := strings.CutPrefix(rest, "run ")
			pattern, rest, _ = strings.Cut(after, " ")
			isShort = isRun && strings.Contains(pattern, "*")
		}
		if isShort && program.Lists(program.PackageManagers+" node deno", name) && !r.wantsHelp() {
			r.startMatching(name, pattern, rest)
		}
	}
}

// startMatching starts the scripts that a wildcard covers, apart from those that hold the text in its (!…).
func (r *reader) startMatching(runner, pattern, rest string) {
	wildcard, omitted, omits := strings.Cut(strings.TrimSuffix(pattern, ")"), "(!")
	verb := "run"
	scripts := r.nearest(r.Dir, manifestName).below("scripts")
	switch runner {
	case "node":
		verb = "--run"
	case "deno":
		verb = "task"
		scripts = r.nearest(r.Dir, denoFiles).below("tasks")
	}
	for name, script := range scripts.Members() {
		isOmitted := func(part string) bool { return omits && strings.Contains(name, part) }
		if glob.Wildcard(wildcard, name) && !slices.ContainsFunc(strings.Split(omitted, "|"), isOmitted) {
			command := effect.Join([]string{runner, verb, name}) + " " + rest
			r.add(Step{Place: scripts.at(script), Script: command, Dir: r.Dir})
		}
	}
}

// nr runs a script with the project's package manager.
func (r *reader) nr() {
	if name, args := r.cutTask(); name != "" && !r.wantsHelp() {
		r.startScript(r.nearest(r.dirAfter("-C"), manifestName), name, args)
	}
}

// serverTest reads start-server-and-test. An operand is a script, shell text, or an address to wait for.
func (r *reader) serverTest() {
	operands, _ := r.aroundDashes()
	manifest := r.nearest(r.Dir, manifestName)
	if r.wantsHelp() || !manifest.exists() {
		return
	}
	isAddress := func(word string) bool {
		return strings.Contains(word, "://") || strings.Trim(word, ":|0123456789") == ""
	}
	if len(operands) == 0 || isAddress(operands[0]) {
		operands = slices.Insert(operands, 0, "start")
	}
	if len(operands) == 1 || isAddress(operands[len(operands)-1]) {
		operands = append(operands, "test")
	}
	for _, operand := range operands {
		r.startScript(manifest, operand, nil)
		if strings.Contains(operand, " ") {
			r.runIn([]document{manifest}, operand)
		}
	}
}
