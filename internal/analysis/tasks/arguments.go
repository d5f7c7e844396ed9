package tasks

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// subcommand returns the command's subcommands, joined by blanks.
func (r *reader) subcommand() string { return strings.Join(r.Path, " ") }

// option returns the last value of an option, or "".
func (r *reader) option(name string) string {
	value, _ := r.Value(name)
	return value
}

// dirAfter returns the folder that an option such as -C leads to.
func (r *reader) dirAfter(option string) string { return r.within(r.Dir, r.option(option)) }

func (r *reader) wantsHelp() bool { return r.Has("-h", "--help") }

// cutAfter returns the words after one of them, which the runner passes on. It forgets the options among them.
func (r *reader) cutAfter(index int) []string {
	own := *r.Invocation
	own.Options = slices.DeleteFunc(slices.Clone(own.Options), func(o program.Option) bool { return o.Index > index })
	r.Invocation = &own
	return r.Words[index+1:]
}

// cutTask returns the first operand and all the words after it.
func (r *reader) cutTask() (name string, args []string) {
	if len(r.Launch) > 0 {
		return r.Launch[0], r.Launch[1:]
	}
	if len(r.Operands) == 0 {
		return "", nil
	}
	first := r.Operands[0]
	return first.Text, r.cutAfter(first.Index)
}

// aroundDashes returns the operands before a -- and the words after it.
func (r *reader) aroundDashes() (before, after []string) {
	for _, operand := range r.Operands {
		if operand.Index < r.Dashes {
			before = append(before, operand.Text)
		}
	}
	return before, r.Words[min(r.Dashes+1, len(r.Words)):]
}

// cutAtDashes splits some arguments at the first --.
func cutAtDashes(args []string) (before, after []string) {
	at := slices.Index(args, "--")
	if at < 0 {
		return args, nil
	}
	return args[:at], args[at+1:]
}

// withoutDashes removes the first -- of some arguments.
func withoutDashes(args []string) []string { return slices.Concat(cutAtDashes(args)) }

// withArgs puts arguments at the end of some shell text.
func withArgs(script string, args []string) string {
	if len(args) == 0 || script == "" {
		return script
	}
	return strings.TrimRight(script, " \t\n") + " " + effect.Join(args)
}

// splitWords splits a command as a runner does that has no shell: quotes count, and nothing else does.
func splitWords(text string) (words []string) {
	var word strings.Builder
	inWord := false
	var quote byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quote == 0 && c <= ' ':
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word.WriteByte(text[i])
		default:
			word.WriteByte(c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}

// joinExpanding writes words as a command in which $NAME is still expanded, but nothing else is.
func joinExpanding(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = effect.Quote(word)
		if strings.Contains(word, "$") {
			escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`)
			quoted[i] = `"` + escaper.Replace(word) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// fillBraces replaces each {FIELD} of a text for which a function has a value. Fields may hold fields.
func fillBraces(text string, value func(field string) (string, bool)) string {
	const maxOpen = 8
	var out []byte
	var open []int
	for i := range len(text) {
		out = append(out, text[i])
		if text[i] == '{' && len(open) < maxOpen {
			open = append(open, len(out)-1)
		}
		if text[i] != '}' || len(open) == 0 {
			continue
		}
		start := open[len(open)-1]
		open = open[:len(open)-1]
		if filling, found := value(string(out[start+1 : len(out)-1])); found {
			out = append(out[:start], filling...)
		}
		if len(out) > effect.MaxLine {
			return effect.Unknown
		}
	}
	return string(out)
}

// parameter is an argument that a task declares.
type parameter struct {
	name      string
	spellings []string // a positional one has none
	isSwitch  bool
	takesRest bool
	fallback  string
}

// variable returns the parameter's name as that of a variable.
func (p parameter) variable() string { return strings.ReplaceAll(p.name, "-", "_") }

// bind gives each parameter its values. A switch that is on has the value "true".
func bind(parameters []parameter, args []string) map[string][]string {
	values := map[string][]string{}
	var positionals []string
	for i := 0; i < len(args); i++ {
		spelling, attached, isAttached := strings.Cut(args[i], "=")
		at := slices.IndexFunc(parameters, func(p parameter) bool { return slices.Contains(p.spellings, spelling) })
		switch {
		case at < 0:
			positionals = append(positionals, args[i])
		case parameters[at].isSwitch:
			values[parameters[at].name] = []string{"true"}
		case isAttached:
			values[parameters[at].name] = []string{attached}
		case i+1 < len(args):
			i++
			values[parameters[at].name] = []string{args[i]}
		}
	}
	for _, p := range parameters {
		if len(p.spellings) == 0 && len(positionals) > 0 && values[p.name] == nil {
			count := 1
			if p.takesRest {
				count = len(positionals)
			}
			values[p.name] = positionals[:count]
			positionals = positionals[count:]
		}
		if values[p.name] == nil && p.fallback != "" {
			values[p.name] = []string{p.fallback}
		}
	}
	return values
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}
