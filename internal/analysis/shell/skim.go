package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// A line past a limit cannot be followed, but what is in plain sight in it must still
// meet the rules. Skimming takes each command once, in the order written, on a small budget
// of its own. It enters no loop, function or substitution, since it comes to their commands anyway.

// skimCost is what one word or one command may cost, beyond its own length.
const skimCost = 32 * commandCost

type skimmer struct {
	*analyzer
	state
	seen map[skimmed]bool
	// textLeft is how much more text may be quoted in full as the sites of effects.
	textLeft int
}

// skimmed is what makes two commands the same.
type skimmed struct {
	text, dir string
	variables *binding
}

func (a *analyzer) skim() {
	a.skimming = true
	a.functions = nil
	a.aliases = nil
	k := skimmer{analyzer: a, state: state{dir: a.Dir}, seen: map[skimmed]bool{}}
	k.textLeft = maxNesting * len(a.line.Source)
	script := a.line
	if len(script.Source) > effect.MaxLine && len(script.Source) <= effect.MaxSkimmed {
		script = script.Dialect.parseAnyLength(script.Source)
	}
	k.walk(script, 0)
	if errors.Is(script.Err, effect.ErrTooDeep) {
		k.walkPieces(script)
	}
}

// walk skims a script that starts at an offset of the line.
func (k *skimmer) walk(script *Script, offset int) {
	syntax.Walk(script.File, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			k.statement(stmt, script, offset)
		}
		return true
	})
}

// walkPieces skims the text that the parser has given up on, cut wherever a command could start.
func (k *skimmer) walkPieces(script *Script) {
	offset := 0
	if statements := script.File.Stmts; len(statements) > 0 {
		offset = int(statements[len(statements)-1].End().Offset())
	}
	tried := map[string]bool{}
	for offset < len(script.Source) {
		piece := script.Source[offset:]
		if end := strings.IndexAny(piece, ";&|()`\n"); end >= 0 {
			piece = piece[:end]
		}
		if !tried[piece] {
			tried[piece] = true
			k.walk(script.Dialect.parse(piece), offset)
		}
		offset += len(piece) + 1
	}
}

func (k *skimmer) statement(stmt *syntax.Stmt, script *Script, offset int) {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall && len(stmt.Redirs) == 0 {
		return
	}
	var node syntax.Node = stmt
	if isCall {
		node = call
	}
	key := skimmed{text: script.Text(stmt), dir: k.dir, variables: k.variables}
	key.text = key.text[:min(len(key.text), skimCost)] // Nested commands would be hashed again at each level.
	if k.seen[key] && len(key.text) < skimCost {
		return
	}
	k.seen[key] = true

	site := effect.Site{Part: k.part(script.Text(node)), Offset: offset + int(node.Pos().Offset())}
	k.context = context{script: script, site: site}
	for _, redirect := range stmt.Redirs {
		k.try(0, func() { k.redirect([]*syntax.Redirect{redirect}, &k.state) })
	}
	if isCall {
		k.call(call)
	}
}

// part returns a command's text for its site. That text holds the commands nested in it, so with
// thousands of levels the rules would have gigabytes to read. Past a bound only its start is
// kept. The command's words still meet the rules in full.
func (k *skimmer) part(text string) string {
	const shortPart = 256
	k.textLeft -= len(text)
	if k.textLeft < 0 && len(text) > shortPart {
		return strings.ToValidUTF8(text[:shortPart], "")
	}
	return text
}

func (k *skimmer) call(call *syntax.CallExpr) {
	own := k.state
	for _, assign := range call.Assigns {
		own.set(assign.Name.Value, effect.Unknown)
		k.try(0, func() { k.assign(assign, &own) })
	}
	var words []string
	size := 0
	for _, word := range call.Args {
		fields := []string{effect.Unknown}
		k.try(0, func() { fields = k.fields([]*syntax.Word{word}, &own) })
		words = append(words, fields...)
		size += wordCost * len(fields)
	}
	if len(words) == 0 {
		k.state = own
		return
	}
	k.try(size*wordCost, func() { k.dir = k.run(words, nil, own)[0].dir })
}

// try does one step, and leaves it unfinished if it costs too much.
func (k *skimmer) try(extra int, step func()) {
	outer := k.context
	k.remaining = skimCost + extra
	k.depth = 0
	err := withinLimits(step)
	if err != nil {
		k.context = outer
	}
}
