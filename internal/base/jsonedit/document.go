package jsonedit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// document is a parsed file, with its text.
type document struct {
	file string
	bom  []byte
	text []byte
	root *hujson.Value // nil in a blank file
}

func (e Editor) parse(file string, data []byte) (*document, error) {
	// hujson always takes comments, and has no depth limit.
	if _, err := e.Parse(file, data); err != nil {
		return nil, err
	}
	text := bytes.TrimPrefix(data, []byte(jsondoc.BOM))
	d := &document{file: file, bom: data[:len(data)-len(text)], text: text}
	if len(bytes.Trim(text, " \t\r\n")) == 0 {
		return d, nil
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d.root = &root
	return d, nil
}

// locate returns the values along a path, the root first.
func (e Editor) locate(file string, data []byte, path []any) (*document, []*hujson.Value, error) {
	d, err := e.parse(file, data)
	if err != nil {
		return nil, nil, err
	}
	trail := []*hujson.Value{d.root}
	for depth, step := range path {
		i := find(trail[depth], step)
		if i < 0 {
			break
		}
		trail = append(trail, items(trail[depth])[i].value)
	}
	if d.root == nil || len(trail) <= len(path) {
		return nil, nil, fmt.Errorf("%s has nothing at %v", file, path)
	}
	return d, trail, nil
}

// item is an element of a list, or a member of an object.
type item struct {
	key   any // its index or its name
	start int
	value *hujson.Value
}

func items(container *hujson.Value) (all []item) {
	if container == nil {
		return nil
	}
	switch v := container.Value.(type) {
	case *hujson.Array:
		for i := range v.Elements {
			element := &v.Elements[i]
			all = append(all, item{key: i, start: element.StartOffset, value: element})
		}
	case *hujson.Object:
		for i := range v.Members {
			member := &v.Members[i]
			name := member.Name.Value.(hujson.Literal).String()
			all = append(all, item{key: name, start: member.Name.StartOffset, value: &member.Value})
		}
	}
	return all
}

// find returns the index of the item that counts under a key, which is the last, or -1.
func find(container *hujson.Value, key any) int {
	for i, each := range slices.Backward(items(container)) {
		if each.key == key {
			return i
		}
	}
	return -1
}

// repeated reports whether a key appears more than once in a container.
func repeated(container *hujson.Value, key any) bool {
	first := slices.IndexFunc(items(container), func(each item) bool { return each.key == key })
	return first != find(container, key)
}

// nested wraps a value in an object for each name.
func nested(names []string, value any) any {
	if len(names) == 0 {
		return value
	}
	return map[string]any{names[0]: nested(names[1:], value)}
}

func quote(name string) string {
	text, _ := jsontext.AppendQuote(nil, name) // Invalid UTF-8 is replaced.
	return string(text)
}

// insert adds a last item, with the same spacing as the one before it.
func (d *document) insert(container *hujson.Value, label string, value any) ([]byte, error) {
	at := container.StartOffset + 1
	indentLike := container.StartOffset
	gap := ""
	if all := items(container); len(all) > 0 {
		last := all[len(all)-1]
		at = last.value.EndOffset
		indentLike = last.start
		gap = d.gapLike(last)
	}
	text, err := d.render(value, indentLike)
	return d.splice(at, at, gap+label+text), err
}

// gapLike returns a comma, and the white space that comes before an item.
func (d *document) gapLike(model item) string {
	before := d.text[:model.start]
	spaceStart := len(bytes.TrimRight(before, " \t\r\n"))
	return "," + cmp.Or(string(before[spaceStart:]), " ")
}

func (d *document) replace(old *hujson.Value, value any) ([]byte, error) {
	text, err := d.render(value, old.StartOffset)
	return d.splice(old.StartOffset, old.EndOffset, text), err
}

// render writes a value with the file's indentation and line ends, for the line of an offset.
func (d *document) render(value any, offset int) (string, error) {
	unit := "  "
	if all := items(d.root); len(all) > 0 {
		unit = cmp.Or(d.indent(all[0].start), unit)
	}
	newline := "\n"
	if bytes.Contains(d.text, []byte("\r\n")) {
		newline = "\r\n"
	}
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent(unit))
	return strings.ReplaceAll(string(text), "\n", newline+d.indent(offset)), err
}

// indent returns the white space that starts the line of an offset.
func (d *document) indent(offset int) string {
	lineStart := bytes.LastIndexByte(d.text[:offset], '\n') + 1
	line := d.text[lineStart:offset]
	content := bytes.TrimLeft(line, " \t")
	return string(line[:len(line)-len(content)])
}

// splice returns the file with a range replaced. The result is never nil, which would mean no file.
func (d *document) splice(start, end int, text string) []byte {
	return append([]byte{}, slices.Concat(d.bom, d.text[:start], []byte(text), d.text[end:])...)
}

// emptied returns the file with nothing between the brackets of a container.
func (d *document) emptied(container *hujson.Value) []byte {
	return d.splice(container.StartOffset+1, container.EndOffset-1, "")
}

func (d *document) wrongType(at *hujson.Value, want string) error {
	line := bytes.Count(d.text[:at.StartOffset], []byte("\n")) + 1
	return &diag.Problem{
		Code:     diag.WrongType,
		Position: diag.Position{File: d.file, Line: line},
		Message:  "this value is not " + want,
		Hint:     "make it one, or remove it",
	}
}
