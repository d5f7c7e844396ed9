// Package jsonedit changes one value of a JSON file and keeps every other byte.
//
// [Editor.Remove] undoes [Editor.Append] exactly, though nothing is remembered between them.
// The layout tells whether a container was there before. One that Append makes has its item on
// a new line, and is removed with that item. In one that was there, empty, the item follows the
// bracket directly, and the container stays.
package jsonedit

import (
	"slices"

	"github.com/tailscale/hujson"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// Editor edits files of one dialect. The zero value is for strict JSON.
type Editor struct {
	// Comments allows comments and trailing commas.
	Comments bool
}

// Append is [Editor.Append] for strict JSON.
func Append(file string, data []byte, value any, names ...string) ([]byte, error) {
	return Editor{}.Append(file, data, value, names...)
}

// Replace is [Editor.Replace] for strict JSON.
func Replace(file string, data []byte, value any, path ...any) ([]byte, error) {
	return Editor{}.Replace(file, data, value, path...)
}

// Parse reads a document that the editor can change.
func (e Editor) Parse(file string, data []byte) (*jsondoc.Value, error) {
	doc, problem := jsondoc.Parse(file, data)
	if problem != nil && e.Comments {
		doc = jsondoc.ParseLenient(file, data)
	}
	if problem != nil && doc == nil {
		return nil, problem
	}
	return doc, nil
}

// Append adds a value to the list that the names lead to, and makes what is missing on
// the way. Nil data is a file that does not exist. file names the document in errors.
func (e Editor) Append(file string, data []byte, value any, names ...string) ([]byte, error) {
	return e.put(file, data, []any{value}, names, func(d *document, list *hujson.Value) ([]byte, error) {
		if list.Value.Kind() != '[' {
			return nil, d.wrongType(list, "a list")
		}
		return d.insert(list, "", value)
	})
}

// Set is [Editor.Append] for the one value of a member.
func (e Editor) Set(file string, data []byte, value any, names ...string) ([]byte, error) {
	return e.put(file, data, value, names, func(d *document, old *hujson.Value) ([]byte, error) {
		return d.replace(old, value)
	})
}

// put writes a value where the names lead to nothing, or to null. change edits any other that is there.
func (e Editor) put(
	file string, data []byte, value any, names []string, change func(*document, *hujson.Value) ([]byte, error),
) ([]byte, error) {
	d, err := e.parse(file, data)
	if err != nil {
		return nil, err
	}
	if d.root == nil {
		text, err := d.render(nested(names, value), 0)
		if data == nil {
			// Remove knows a file that was made here by this line break.
			text += "\n"
		}
		return slices.Concat(data, []byte(text)), err
	}
	at := d.root
	for ; len(names) > 0 && at.Value.Kind() == '{'; names = names[1:] {
		i := find(at, names[0])
		if i < 0 {
			return d.insert(at, quote(names[0])+": ", nested(names[1:], value))
		}
		at = items(at)[i].value
	}
	kind := at.Value.Kind()
	switch {
	case kind == 'n': // null
		return d.replace(at, nested(names, value))
	case len(names) == 0:
		return change(d, at)
	}
	return nil, d.wrongType(at, "an object")
}

// Replace puts a value in the place of the one at a path of member names and list indexes.
func (e Editor) Replace(file string, data []byte, value any, path ...any) ([]byte, error) {
	d, trail, err := e.locate(file, data, path)
	if err != nil {
		return nil, err
	}
	return d.replace(trail[len(trail)-1], value)
}

// WrapInList makes the value at a path the one element of a list.
func (e Editor) WrapInList(file string, data []byte, path ...any) ([]byte, error) {
	d, trail, err := e.locate(file, data, path)
	if err != nil {
		return nil, err
	}
	value := trail[len(trail)-1]
	return d.splice(value.StartOffset, value.EndOffset, "["+string(d.text[value.StartOffset:value.EndOffset])+"]"), nil
}

// Remove takes out the value at a path, and the containers that were made for it. It
// returns nil when the file itself was made for it.
func (e Editor) Remove(file string, data []byte, path ...any) ([]byte, error) {
	d, trail, err := e.locate(file, data, path)
	if err != nil {
		return nil, err
	}
	// A container that holds nothing else is removed in turn, from the inside out.
	for depth, step := range slices.Backward(path) {
		parent := trail[depth]
		all := items(parent)
		i := find(parent, step)
		followsBracket := all[0].start == parent.StartOffset+1
		switch {
		case i > 0:
			return d.splice(all[i-1].value.EndOffset, all[i].value.EndOffset, ""), nil
		case len(all) > 1:
			return d.splice(all[0].start, all[1].start, ""), nil
		case followsBracket:
			return d.splice(all[0].start, all[0].value.EndOffset, ""), nil
		case depth > 0 && repeated(trail[depth-1], path[depth-1]):
			// Without this container, the earlier one with the same name would take effect.
			return d.emptied(parent), nil
		}
	}
	startsFile := len(d.bom) == 0 && d.root.StartOffset == 0
	if startsFile && string(d.text[d.root.EndOffset:]) == "\n" {
		return nil, nil
	}
	return d.splice(d.root.StartOffset, d.root.EndOffset, ""), nil
}
