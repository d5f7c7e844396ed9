package template

import (
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// String makes a value of a text, which may hold effect.Unknown pieces.
func String(text string) *jsondoc.Value { return &jsondoc.Value{Type: jsondoc.String, Text: text} }

// Unknown returns a value of which nothing is known.
func Unknown() *jsondoc.Value { return String(effect.Unknown) }

// MaybeSet returns the value of a variable that only a file such as .env could set. A condition
// takes it for unset, but its text is unknown.
func MaybeSet() *jsondoc.Value { return &jsondoc.Value{Type: jsondoc.Null, Text: effect.Unknown} }

// Bool makes a value of true or false.
func Bool(holds bool) *jsondoc.Value {
	return &jsondoc.Value{Type: jsondoc.Bool, Text: strconv.FormatBool(holds)}
}

// List makes a value of some texts.
func List(texts []string) *jsondoc.Value {
	list := &jsondoc.Value{Type: jsondoc.List}
	for _, text := range texts {
		list.Items = append(list.Items, *String(text))
	}
	return list
}

// Text returns a value as a template prints it. That of a list or a map counts as unknown.
func Text(value *jsondoc.Value) string {
	switch value.Kind() {
	case jsondoc.Absent:
		return ""
	case jsondoc.List, jsondoc.Object:
		return effect.Unknown
	default:
		return value.Text
	}
}

func isUnknown(value *jsondoc.Value) bool { return !effect.Known(value.Str()) }

func truth(value *jsondoc.Value) (holds, known bool) {
	switch value.Kind() {
	case jsondoc.Bool:
		return value.True(), true
	case jsondoc.Number:
		return value.Text != "0", true
	case jsondoc.String:
		hasKnownText := effect.Fill(value.Text, "") != ""
		return hasKnownText, hasKnownText || value.Text == ""
	default:
		return value.Len() > 0, true
	}
}

func negate(value *jsondoc.Value) *jsondoc.Value {
	holds, known := truth(value)
	if !known {
		return Unknown()
	}
	return Bool(!holds)
}

// firstThat returns the first value that is true, or false, and else the last. That is "or" and "and".
func firstThat(wanted bool, values ...*jsondoc.Value) (result *jsondoc.Value) {
	sawUnknown := false
	for _, result = range values {
		holds, known := truth(result)
		if known && holds == wanted {
			if sawUnknown && result.Kind() != jsondoc.Bool {
				return Unknown()
			}
			return result
		}
		sawUnknown = sawUnknown || !known
	}
	if sawUnknown {
		return Unknown()
	}
	return result
}

// compare applies a test to two texts, if both are known.
func compare(test func(a, b string) bool, a, b *jsondoc.Value) *jsondoc.Value {
	if isUnknown(a) || isUnknown(b) {
		return Unknown()
	}
	return Bool(test(effect.Fill(Text(a), ""), effect.Fill(Text(b), "")))
}

func equal(a, b string) bool { return a == b }

// member descends through a dotted path. What is below an unknown value is unknown.
func member(value *jsondoc.Value, path string) *jsondoc.Value {
	for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		value = index(value, String(name))
	}
	return value
}

func index(value, key *jsondoc.Value) *jsondoc.Value {
	if isUnknown(value) || isUnknown(key) {
		return Unknown()
	}
	at, err := strconv.Atoi(Text(key))
	if err == nil && value.Kind() == jsondoc.List && at >= 0 && at < value.Len() {
		return &value.Items[at]
	}
	return value.Get(Text(key))
}

func join(list *jsondoc.Value, separator string) *jsondoc.Value {
	if list.Kind() != jsondoc.List {
		return String(Text(list))
	}
	var texts []string
	size := 0
	for item := range list.Elements() {
		size += len(item.Text) + len(separator)
		texts = append(texts, Text(item))
	}
	if size > maxText {
		return Unknown()
	}
	return String(strings.Join(texts, separator))
}

func replace(text, old, replacement string) *jsondoc.Value {
	if old == "" || strings.Count(text, old)*len(replacement) > maxText {
		return Unknown()
	}
	return String(strings.ReplaceAll(text, old, replacement))
}

// literal reads a string, a number, true or false. For any other token it returns nil.
func literal(token string) *jsondoc.Value {
	switch {
	case token == "":
		return Unknown()
	case isQuote(token[0]):
		return String(unquote(token))
	case token[0] >= '0' && token[0] <= '9':
		return &jsondoc.Value{Type: jsondoc.Number, Text: token}
	case token == "true" || token == "false":
		return Bool(token == "true")
	default:
		return nil
	}
}
