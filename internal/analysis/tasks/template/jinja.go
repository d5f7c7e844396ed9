package template

import (
	"cmp"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// Jinja renders a template of mise or pixi. The first rendering is the certain one.
func Jinja(text string, scope Scope) []Rendering {
	lang := language{openers: []string{"{{", "{%", "{#"}, classify: classifyJinja, evaluate: evaluateJinja}
	return render(lang, text, scope)
}

func classifyJinja(opener string, tokens []string) tag {
	if opener == "{#" || len(tokens) == 0 {
		return tag{}
	}
	if opener == "{{" {
		return tag{kind: output, tokens: tokens}
	}
	setsName := len(tokens) > 3
	switch {
	case tokens[0] == "if":
		return tag{kind: condition, tokens: tokens[1:]}
	case tokens[0] == "elif" || tokens[0] == "else":
		return tag{kind: otherwise, tokens: tokens[1:]}
	case tokens[0] == "endif" || tokens[0] == "endfor":
		return tag{kind: end}
	case tokens[0] == "for" && setsName:
		return tag{kind: loop, text: tokens[1], tokens: tokens[3:]}
	case tokens[0] == "set" && setsName:
		return tag{kind: assignment, text: tokens[1], tokens: tokens[3:]}
	case tokens[0] == "raw":
		return tag{kind: verbatim}
	default:
		return tag{}
	}
}

func evaluateJinja(r *renderer, tokens []string) *jsondoc.Value {
	c := cursor{renderer: r, tokens: tokens}
	value := c.expression()
	if len(c.tokens) > 0 {
		return Unknown()
	}
	return value
}

func (c *cursor) expression() *jsondoc.Value {
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > maxDepth {
		c.next()
		return Unknown()
	}
	value := c.conjunction()
	for c.accept("or") {
		value = firstThat(true, value, c.conjunction())
	}
	return value
}

func (c *cursor) conjunction() *jsondoc.Value {
	value := c.comparison()
	for c.accept("and") {
		value = firstThat(false, value, c.comparison())
	}
	return value
}

func (c *cursor) comparison() *jsondoc.Value {
	isNegated := c.accept("not")
	value := c.filtered()
	if c.peek() == "==" || c.peek() == "!=" {
		isNegated = isNegated != (c.next() == "!=")
		value = compare(equal, value, c.filtered())
	}
	if isNegated {
		return negate(value)
	}
	return value
}

func (c *cursor) filtered() *jsondoc.Value {
	value := c.primary()
	for {
		switch c.peek() {
		case "~":
			c.next()
			value = String(Text(value) + Text(c.primary()))
		case "[":
			c.next()
			value = index(value, c.expression())
			c.accept("]")
		case "|":
			c.next()
			name := c.next()
			value = filter(name, value, c.arguments())
		default:
			return value
		}
		value = c.counted(value)
	}
}

func filter(name string, value *jsondoc.Value, arguments map[string]*jsondoc.Value) *jsondoc.Value {
	switch name {
	case "default":
		if value.IsSet() {
			return value
		}
		return cmp.Or(arguments["value"], arguments[""])
	case "quote":
		return String(effect.Quote(Text(value)))
	case "join":
		return join(value, Text(cmp.Or(arguments["sep"], arguments[""])))
	case "replace":
		return replace(Text(value), Text(arguments["from"]), Text(arguments["to"]))
	default:
		return unary(name, value)
	}
}

func (c *cursor) primary() *jsondoc.Value {
	token := c.next()
	if value := literal(token); value != nil {
		return value
	}
	if token == "(" {
		value := c.expression()
		c.accept(")")
		return value
	}
	if c.peek() == "(" {
		return c.Function(token, c.arguments())
	}
	name, fields, _ := strings.Cut(token, ".")
	if local := c.locals[name]; local != nil {
		return member(local, fields)
	}
	// The scope gets the whole path, since it cannot list all of env.
	return c.Variable(token)
}

// arguments reads the list in brackets after a function or a filter, if there is one.
func (c *cursor) arguments() map[string]*jsondoc.Value {
	if !c.accept("(") {
		return nil
	}
	arguments := map[string]*jsondoc.Value{}
	for c.peek() != "" && !c.accept(")") {
		name := ""
		if len(c.tokens) > 1 && c.tokens[1] == "=" {
			name = c.next()
			c.next()
		}
		arguments[name] = c.expression()
		c.accept(",")
	}
	return arguments
}
