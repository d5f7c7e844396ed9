package template

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// Go renders a template of a Taskfile. The first rendering is the certain one.
func Go(text string, scope Scope) []Rendering {
	if !strings.Contains(text, "{{") {
		return []Rendering{{Text: text}}
	}
	return render(language{openers: []string{"{{"}, classify: classifyGo, evaluate: evaluateGo}, text, scope)
}

// GoValue returns the value of an expression, such as .NAME.
func GoValue(expression string, scope Scope) *jsondoc.Value {
	return evaluateGo(&renderer{Scope: scope}, tokenize(expression))
}

func classifyGo(_ string, tokens []string) tag {
	if len(tokens) == 0 {
		return tag{}
	}
	rest := tokens[1:]
	switch tokens[0] {
	case "/":
		return tag{} // a comment
	case "if":
		return tag{kind: condition, tokens: rest}
	case "with":
		return tag{kind: condition, text: ".", tokens: rest}
	case "range":
		if at := slices.Index(rest, ":="); at > 0 {
			return tag{kind: loop, text: rest[at-1], tokens: rest[at+1:]}
		}
		return tag{kind: loop, text: ".", tokens: rest}
	case "else":
		return tag{kind: otherwise, tokens: rest[min(1, len(rest)):]}
	case "end":
		return tag{kind: end}
	}
	if len(rest) > 0 && (rest[0] == ":=" || rest[0] == "=") {
		return tag{kind: assignment, text: tokens[0], tokens: rest[1:]}
	}
	return tag{kind: output, tokens: tokens}
}

func evaluateGo(r *renderer, tokens []string) *jsondoc.Value {
	c := cursor{renderer: r, tokens: tokens}
	value := c.pipeline()
	if len(c.tokens) > 0 {
		return Unknown()
	}
	return value
}

func (c *cursor) pipeline() *jsondoc.Value {
	value := c.command(nil)
	for c.accept("|") {
		value = c.command([]*jsondoc.Value{value})
	}
	return value
}

// command reads a function with its arguments, or one operand. What is piped is the last argument.
func (c *cursor) command(piped []*jsondoc.Value) *jsondoc.Value {
	if !isFunction(c.peek()) {
		return c.operand()
	}
	name := c.next()
	var args []*jsondoc.Value
	for c.peek() != "" && c.peek() != "|" && c.peek() != ")" {
		args = append(args, c.operand())
	}
	return c.counted(c.callGo(name, append(args, piped...)))
}

func isFunction(token string) bool {
	return literal(token) == nil && token[0] != '.' && token[0] != '$' && token != "("
}

func (c *cursor) operand() *jsondoc.Value {
	token := c.next()
	if value := literal(token); value != nil {
		return value
	}
	if isFunction(token) {
		return c.callGo(token, nil)
	}
	if token == "(" {
		c.depth++
		if c.depth > maxDepth {
			return Unknown()
		}
		value := c.pipeline()
		c.depth--
		c.accept(")")
		return value
	}
	local, fields, _ := strings.Cut(token, ".")
	switch {
	case local == "" && c.locals["."] != nil:
		return member(c.locals["."], fields)
	case local == "" || local == "$":
		name, rest, _ := strings.Cut(fields, ".")
		return member(c.Variable(name), rest)
	case c.locals[local] == nil:
		return Unknown()
	default:
		return member(c.locals[local], fields)
	}
}

func (c *cursor) callGo(name string, args []*jsondoc.Value) *jsondoc.Value {
	switch name {
	case "and":
		return firstThat(false, args...)
	case "or", "coalesce":
		return firstThat(true, args...)
	case "list":
		return List(textsOf(args))
	case "print":
		return join(List(textsOf(args)), "")
	case "joinPath":
		return String(path.Join(Text(join(List(textsOf(args)), "/"))))
	case "printf":
		return printf(textsOf(args))
	}
	switch {
	case len(args) == 0:
		return c.Function(name, nil)
	case len(args) == 1 && name == "env":
		return c.Function(name, map[string]*jsondoc.Value{"": args[0]})
	case len(args) == 1:
		return unary(name, args[0])
	case name == "eq":
		var results []*jsondoc.Value
		for _, other := range args[1:] {
			results = append(results, compare(equal, args[0], other))
		}
		return firstThat(true, results...)
	case len(args) == 2:
		return binary(name, args[0], args[1])
	case name == "replace":
		return replace(Text(args[2]), Text(args[0]), Text(args[1]))
	case name == "ternary" && !isUnknown(args[2]):
		if args[2].True() {
			return args[0]
		}
		return args[1]
	default:
		return Unknown()
	}
}

func textsOf(values []*jsondoc.Value) (texts []string) {
	for _, value := range values {
		texts = append(texts, Text(value))
	}
	return texts
}

// unary calls a function of one argument. Jinja's filters have the same names.
func unary(name string, value *jsondoc.Value) *jsondoc.Value {
	text := Text(value)
	switch name {
	case "not", "empty":
		return negate(value)
	case "toString", "toSlash", "fromSlash":
		return String(text)
	case "upper":
		return String(strings.ToUpper(text))
	case "lower":
		return String(strings.ToLower(text))
	case "trim":
		return String(strings.TrimSpace(text))
	case "catLines":
		return replace(text, "\n", " ")
	case "quote":
		return String(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`)
	case "squote":
		return String("'" + text + "'")
	case "shellQuote", "q":
		return String(effect.Quote(text))
	case "splitLines":
		return List(strings.Split(text, "\n"))
	default:
		return Unknown()
	}
}

func binary(name string, first, last *jsondoc.Value) *jsondoc.Value {
	switch name {
	case "default":
		return firstThat(true, last, first)
	case "ne":
		return negate(compare(equal, first, last))
	case "contains":
		return compare(strings.Contains, last, first)
	case "hasPrefix":
		return compare(strings.HasPrefix, last, first)
	case "hasSuffix":
		return compare(strings.HasSuffix, last, first)
	case "trimPrefix":
		return String(strings.TrimPrefix(Text(last), Text(first)))
	case "trimSuffix":
		return String(strings.TrimSuffix(Text(last), Text(first)))
	case "index":
		return index(first, last)
	case "join":
		return join(last, Text(first))
	case "splitList":
		return List(strings.Split(Text(last), Text(first)))
	default:
		return Unknown()
	}
}

// printf knows the verbs that print a value as it is.
func printf(texts []string) *jsondoc.Value {
	if len(texts) == 0 {
		return Unknown()
	}
	pieces := strings.Split(texts[0], "%")
	if len(pieces) != len(texts) {
		return Unknown()
	}
	for i := 1; i < len(pieces); i++ {
		if strings.IndexAny(pieces[i], "svd") != 0 {
			return Unknown()
		}
		pieces[i] = texts[i] + pieces[i][1:]
	}
	return join(List(pieces), "")
}
