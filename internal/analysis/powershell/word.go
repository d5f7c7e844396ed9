package powershell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// PowerShell takes typographic quotes for plain ones.
const (
	singleQuotes = "'‘’‚‛"
	doubleQuotes = "\"“”„"
)

const wordEnds = " \t\r\n;|&(){},"

// block is the value of a script block. Its commands are taken to run where it stands.
const block = "{}"

// word reads one argument, up to a comma.
func (r *reader) word() Word {
	switch {
	case r.acceptAny("(", "@("):
		return r.withMembers(r.group())
	case r.accept("{"):
		r.body()
		return Word{Values: []string{block}}
	case r.accept("@{"):
		var table Word
		r.capturing(true, func() { table.Values = r.table() })
		return table
	case r.accept("$"):
		return r.fromVariable()
	case r.accept("@'"):
		return Word{Values: []string{r.hereString("\n'@")}}
	case r.accept(`@"`):
		inner := *r
		r.hereString("\n\"@")
		inner.source = r.source[:max(inner.at, r.at-len("\n\"@"))]
		return Word{Values: []string{strings.TrimSpace(inner.expandable(""))}}
	case r.acceptRune(singleQuotes):
		return r.withMembers([]string{r.literal()})
	case r.acceptRune(doubleQuotes):
		return r.withMembers([]string{r.expandable(doubleQuotes)})
	}
	return r.unquoted()
}

// fromVariable reads an argument that starts with a variable, after its dollar sign.
func (r *reader) fromVariable() Word {
	values := r.variable()
	if !r.more() || r.sees(wordEnds+".[") {
		return r.withMembers(values)
	}
	return Word{Values: []string{strings.Join(values, " ") + r.unquoted().Values[0]}}
}

// table reads the rest of @{ key = value }, and returns it as the arguments that it gives a command.
func (r *reader) table() (arguments []string) {
	r.nest(func() {
		for r.skipLines(); r.more() && !r.sees(")}"); r.skipLines() {
			if r.accept(";") {
				continue
			}
			key := strings.Join(r.key(), "")
			r.skipLines()
			for _, value := range r.statement() {
				arguments = append(arguments, "-"+key+":"+value)
			}
			r.acceptAny("&&", "||")
		}
	})
	return arguments
}

// key reads the name of a table's entry and its equals sign.
func (r *reader) key() []string {
	name := []string{r.upTo("=$'\"" + wordEnds)}
	r.at += len(name[0])
	if name[0] == "" {
		name = r.word().Values
	}
	r.skipBlanks()
	r.accept("=")
	return name
}

// withMembers reads what follows a value, as in (x).Name. That makes it unknown, unless it is the same path.
func (r *reader) withMembers(values []string) Word {
	for r.sees(".[") {
		member := strings.ToLower(r.unquoted().Values[0])
		if !hasWord(".fullname .path .source", member) {
			values = []string{r.unknown}
		}
		if r.accept("(") {
			r.group()
		}
	}
	return Word{Values: values}
}

func (r *reader) unquoted() Word {
	var text strings.Builder
	for r.more() && !r.sees(wordEnds) {
		switch {
		case r.accept("`"):
			text.WriteString(r.escaped())
		case r.accept("$"):
			text.WriteString(strings.Join(r.variable(), " "))
		case r.acceptRune(singleQuotes):
			text.WriteString(r.literal())
		case r.acceptRune(doubleQuotes):
			text.WriteString(r.expandable(doubleQuotes))
		default:
			text.WriteByte(r.source[r.at])
			r.at++
		}
	}
	return Word{Values: []string{text.String()}, Bare: true}
}

func (r *reader) acceptRune(set string) bool {
	c, size := utf8.DecodeRuneInString(r.rest())
	found := size > 0 && strings.ContainsRune(set, c)
	if found {
		r.at += size
	}
	return found
}

func (r *reader) hereString(end string) string {
	text, closed := r.through(end)
	if !closed {
		r.fail(ErrUnclosed)
	}
	return strings.TrimSpace(text)
}

// literal reads the rest of a string in single quotes, in which two quotes are one.
func (r *reader) literal() string {
	var text strings.Builder
	for r.more() {
		switch {
		case !r.acceptRune(singleQuotes):
			text.WriteByte(r.source[r.at])
			r.at++
		case r.acceptRune(singleQuotes):
			text.WriteByte('\'')
		default:
			return text.String()
		}
	}
	r.fail(ErrUnclosed)
	return text.String()
}

// expandable reads the rest of a string whose variables are expanded.
func (r *reader) expandable(quotes string) string {
	var text strings.Builder
	for r.more() {
		switch {
		case r.accept("`"):
			text.WriteString(r.escaped())
		case r.accept("$"):
			text.WriteString(strings.Join(r.variable(), " "))
		case !r.acceptRune(quotes):
			text.WriteByte(r.source[r.at])
			r.at++
		case r.acceptRune(quotes):
			text.WriteByte('"')
		default:
			return text.String()
		}
	}
	if quotes != "" {
		r.fail(ErrUnclosed)
	}
	return text.String()
}

// escaped reads the character after a backtick.
func (r *reader) escaped() string {
	c, size := utf8.DecodeRuneInString(r.rest())
	r.at += size
	if i := strings.IndexRune("nrt", c); i >= 0 {
		return "\n\r\t"[i : i+1]
	}
	return r.source[r.at-size : r.at]
}

// variable reads what follows a dollar sign, and returns its values.
func (r *reader) variable() []string {
	if r.accept("(") {
		return r.group()
	}
	name := r.variableName()
	if name == "" {
		return []string{"$"}
	}
	return r.shell.Variable(name)
}

func (r *reader) variableName() string {
	if r.accept("{") {
		name, _ := r.through("}")
		return strings.ToLower(name)
	}
	name := r.rest()
	if end := strings.IndexFunc(name, endsName); end >= 0 {
		name = name[:end]
	}
	r.at += len(name)
	return strings.ToLower(name)
}

func endsName(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != ':'
}
