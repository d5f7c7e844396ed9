package makefile

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// parser reads one makefile, or the text of one $(eval). As in make, each line takes effect as it is read.
type parser struct {
	*maker
	rest string
	next recipe.Place
	// inPlace is set for text that has no lines of its own in the file.
	inPlace bool
	// open holds the rule that a recipe line belongs to. After a condition that is not known there may be several.
	open         []*rule
	conditionals []conditional
	// skipping is set in a branch that is ruled out.
	skipping bool
}

func (m *maker) parse(text string, start recipe.Place, inPlace bool) {
	if !m.Enter() {
		return
	}
	outerPlace := m.place
	outerGuard := m.guard
	p := parser{maker: m, rest: text, next: start, inPlace: inPlace}
	for p.rest != "" && !p.done() {
		m.place = p.next
		p.line(p.take())
	}
	m.place = outerPlace
	m.guard = outerGuard
	m.Leave()
}

// take returns the next line, with its continuation lines.
func (p *parser) take() (line string) {
	line, p.rest = cutLine(p.rest)
	p.Spend(recipe.ItemCost)
	if !p.inPlace {
		p.next.Line += 1 + strings.Count(line, "\n")
	}
	return line
}

func (p *parser) line(raw string) {
	if raw == "" {
		return
	}
	if raw[0] == p.recipePrefix() && len(p.open) > 0 {
		p.recipeLine(raw[1:])
		return
	}
	line := trimLeft(withoutComment(joinLines(raw)))
	if line == "" {
		return
	}
	a, isAssignment := parseDeclaration(line)
	if a.isBlock {
		a.value = p.block()
	}
	if !isAssignment && p.conditional(line) {
		return
	}
	if p.skipping {
		return
	}
	p.open = nil
	p.under(p.guard, func() {
		if isAssignment {
			p.assign(a)
		} else if !p.directive(line) {
			p.ruleLine(raw)
		}
	})
}

func (m *maker) recipePrefix() byte {
	if m.prefix == "" {
		return '\t'
	}
	return m.prefix[0]
}

func (p *parser) recipeLine(text string) {
	if p.skipping {
		return
	}
	if strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\n"+string(p.recipePrefix()), "\n")
	}
	for _, r := range p.open {
		r.lines = append(r.lines, line{text: text, number: p.place.Line, guard: p.guard})
	}
}

// block returns the lines of a define, and reads its endef.
func (p *parser) block() string {
	var lines []string
	for depth := 1; p.rest != ""; {
		line := joinLines(p.take())
		word, _ := cutWord(trimLeft(line))
		if line != "" && line[0] == p.recipePrefix() {
			word = ""
		}
		switch {
		case word == "define":
			depth++
		case word == "endef" || strings.HasPrefix(word, "endef#"):
			depth--
		}
		if depth == 0 {
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// directive carries out a line such as include or export, and reports whether it is one.
func (p *parser) directive(line string) bool {
	word, rest := cutWord(line)
	switch word {
	case "include", "-include", "sinclude":
		p.eachExpansion(rest, func(names string) { p.include(names, word != "include") })
	case "export", "unexport":
		p.exportNames(rest, word == "export")
	case "undefine":
		p.assign(assignment{name: rest, operator: undefine, origin: fromFile})
	case "vpath":
		p.addSearchPath(cutWord(p.expandUsual(rest)))
	case "override":
		name, isUndefine := strings.CutPrefix(rest, "undefine ")
		if isUndefine {
			p.assign(assignment{name: name, operator: undefine, origin: fromOverride})
		}
		return isUndefine
	default:
		return word == "load" && indexOutside(rest, ':') < 0
	}
	return true
}

// ruleLine reads "targets: prerequisites; recipe", or a line that expands to that or to nothing.
func (p *parser) ruleLine(raw string) {
	code, _, _ := cutOutside(raw, '#')
	semicolon := indexOutside(code, ';')
	line := withoutComment(joinLines(raw))
	if targets, rest, found := cutOutside(line, ':'); found {
		if a, isAssignment := parseDeclaration(strings.TrimPrefix(rest, ":")); isAssignment {
			p.eachExpansion(targets, func(targets string) { p.assignFor(targets, a) })
			return
		}
	}
	if semicolon >= 0 {
		line = withoutComment(joinLines(raw[:semicolon]))
	}
	var opened []*rule
	p.eachExpansion(line, func(expanded string) {
		head, first, hasRecipe := strings.Cut(expanded, ";")
		if r := p.addRule(head); r != nil {
			p.open = []*rule{r}
			opened = append(opened, r)
			if hasRecipe {
				p.recipeLine(first)
			}
		}
	})
	p.open = slices.Clip(opened)
	if semicolon >= 0 {
		p.recipeLine(raw[semicolon+1:])
	}
}
