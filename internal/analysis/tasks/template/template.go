// Package template fills in the templates of task files, as far as their values are known. It reads
// the common part of Go's templates, which Taskfiles use, and of Jinja's, which mise and pixi use.
// Whatever else a template does gives an effect.Unknown piece.
package template

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// The bounds on one template. Beyond them its text is unknown.
const (
	maxDepth = 50
	maxText  = 64 << 10
	maxWork  = 1 << 20 // about the bytes that are read and written
)

// Scope gives a template its values.
type Scope struct {
	// Variable returns nil for a name that is not set.
	Variable func(name string) *jsondoc.Value
	// Function calls one of the runner's own functions. An argument without a name is under "".
	Function func(name string, arguments map[string]*jsondoc.Value) *jsondoc.Value
}

// Rendering is a text that a template may give.
type Rendering struct {
	Text string
	// Conditional is set when a condition that cannot be known leads to the text.
	Conditional bool
}

// guess is what is done about a condition that cannot be known.
type guess uint8

const (
	noGuess guess = iota // the whole block is unknown
	guessTrue
	guessFalse
)

// language is what differs between the two kinds of template.
type language struct {
	openers  []string
	classify func(opener string, tokens []string) tag
	evaluate func(*renderer, []string) *jsondoc.Value
}

// render returns what is certain first. If a condition is unknown, the text with all such conditions
// true and the one with all of them false follow.
func render(lang language, text string, scope Scope) []Rendering {
	tags := lang.split(text)
	var renderings []Rendering
	for _, each := range [...]guess{noGuess, guessTrue, guessFalse} {
		r := renderer{language: lang, Scope: scope, guess: each, locals: map[string]*jsondoc.Value{}}
		r.block(tags, 0)
		if r.isSpent() {
			return append(renderings, Rendering{Text: effect.Unknown})
		}
		renderings = append(renderings, Rendering{Text: r.out.String(), Conditional: each != noGuess})
		if !r.sawUnknown {
			break
		}
	}
	return renderings
}

type renderer struct {
	language
	Scope
	guess      guess
	sawUnknown bool
	locals     map[string]*jsondoc.Value
	out        strings.Builder
	work       int
}

func (r *renderer) isSpent() bool { return r.work > maxWork || r.out.Len() > maxText }

func (r *renderer) block(tags []tag, depth int) {
	if depth > maxDepth {
		r.out.WriteString(effect.Unknown)
		return
	}
	for len(tags) > 0 && !r.isSpent() {
		first := tags[0]
		r.work += len(first.tokens) + 1
		switch first.kind {
		case plain:
			r.out.WriteString(first.text)
		case output:
			r.out.WriteString(Text(r.evaluate(r, first.tokens)))
		case assignment:
			r.locals[first.text] = r.evaluate(r, first.tokens)
		case condition, loop:
			branches, rest := branchesOf(tags)
			r.work += len(tags) - len(rest)
			r.choose(branches, depth+1)
			tags = rest
			continue
		}
		tags = tags[1:]
	}
}

// choose renders the first branch whose condition holds. Each branch starts with its tag.
func (r *renderer) choose(branches [][]tag, depth int) {
	for _, branch := range branches {
		head := branch[0]
		if len(head.tokens) == 0 {
			r.block(branch[1:], depth)
			return
		}
		value := r.evaluate(r, head.tokens)
		holds, known := truth(value)
		if !known {
			r.sawUnknown = true
			holds = r.guess == guessTrue
		}
		if !known && r.guess == noGuess {
			r.out.WriteString(effect.Unknown)
			return
		}
		if holds {
			r.enter(branch, value, depth)
			return
		}
	}
}

// enter renders a branch with the name that its tag sets: once, or for each item of a loop.
func (r *renderer) enter(branch []tag, value *jsondoc.Value, depth int) {
	name := branch[0].text
	outer := r.locals[name]
	items := []jsondoc.Value{*value}
	if branch[0].kind == loop && value.Len() > 0 {
		items = value.Items
	}
	for i := range items {
		r.work++
		r.locals[name] = &items[i]
		r.block(branch[1:], depth)
	}
	r.locals[name] = outer
}

// counted charges for a value that an expression has made.
func (r *renderer) counted(value *jsondoc.Value) *jsondoc.Value {
	size := len(Text(value)) + value.Len()
	r.work += size
	if r.isSpent() || size > maxText {
		return Unknown()
	}
	return value
}
