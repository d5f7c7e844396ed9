// Package tomldoc reads TOML into the tree of package jsondoc, which knows its lines.
//
// It stands on go-toml's parser alone, since the decoder would slow the start of the hook. So it
// takes a key that is defined twice, and the last one holds.
package tomldoc

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// maxWork bounds the keys that are compared while the tables of one document are looked up.
const maxWork = 20_000_000

// The errors of [Parse]. Neither quotes the text, which may hold a secret.
var (
	ErrSyntax   = errors.New("the file is not valid TOML")
	ErrTooLarge = errors.New("the TOML is past its limits")
)

// Parse reads a document, after an optional byte order mark. The line of a string is that of its
// first character.
func Parse(text string) (*jsondoc.Value, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, jsondoc.BOM), "\r\n", "\n")
	b := builder{text: text}
	for i := range len(text) {
		if text[i] == '\n' {
			b.lineEnds = append(b.lineEnds, i)
		}
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	root := &jsondoc.Value{Type: jsondoc.Object, Line: 1}
	table := root
	for b.err == nil && parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			b.assign(table, node, 0)
		} else {
			table = b.open(root, node)
		}
	}
	if parser.Error() != nil {
		return nil, ErrSyntax
	}
	if b.err != nil {
		return nil, b.err
	}
	return root, nil
}

type builder struct {
	text     string
	lineEnds []int
	work     int
	err      error
}

// open returns the table that a header starts.
func (b *builder) open(root *jsondoc.Value, header *unstable.Node) *jsondoc.Value {
	table := b.descend(root, header)
	if header.Kind == unstable.Table {
		return table
	}
	table.Type = jsondoc.List
	table.Items = append(table.Items, jsondoc.Value{Type: jsondoc.Object, Line: table.Line})
	return &table.Items[len(table.Items)-1]
}

func (b *builder) assign(table *jsondoc.Value, pair *unstable.Node, depth int) {
	member := b.descend(table, pair)
	value := b.value(pair.Value(), member.Line, depth)
	value.Name = member.Name
	*member = value
}

// descend returns the value that a dotted key names, and adds the tables that are missing.
func (b *builder) descend(table *jsondoc.Value, node *unstable.Node) *jsondoc.Value {
	for keys := node.Key(); keys.Next(); {
		if table.Type == jsondoc.List && len(table.Items) > 0 {
			table = &table.Items[len(table.Items)-1]
		}
		b.work += len(table.Items)
		if b.work > maxWork {
			b.err = ErrTooLarge
		}
		name := string(keys.Node().Data)
		if table.Get(name) == nil {
			member := jsondoc.Value{Name: name, Type: jsondoc.Object, Line: b.line(keys.Node().Raw.Offset)}
			table.Type = jsondoc.Object
			table.Items = append(table.Items, member)
		}
		table = table.Get(name)
	}
	return table
}

func (b *builder) value(node *unstable.Node, line int32, depth int) jsondoc.Value {
	value := jsondoc.Value{Line: line}
	if depth > jsondoc.MaxDepth {
		b.err = ErrTooLarge
		return value
	}
	switch node.Kind {
	case unstable.Array:
		value.Type = jsondoc.List
		for items := node.Children(); items.Next(); {
			value.Items = append(value.Items, b.value(items.Node(), line, depth+1))
		}
	case unstable.InlineTable:
		value.Type = jsondoc.Object
		for pairs := node.Children(); b.err == nil && pairs.Next(); {
			b.assign(&value, pairs.Node(), depth+1)
		}
	case unstable.String:
		value.Type = jsondoc.String
		value.Text = string(node.Data)
		value.Line = b.line(node.Raw.Offset)
		written := b.text[node.Raw.Offset:]
		if strings.HasPrefix(written, "\"\"\"\n") || strings.HasPrefix(written, "'''\n") {
			value.Line++
		}
	case unstable.Bool:
		value.Type = jsondoc.Bool
		value.Text = string(node.Data)
	default: // A date is kept as it is written, like a number.
		value.Type = jsondoc.Number
		value.Text = string(node.Data)
	}
	return value
}

func (b *builder) line(offset uint32) int32 {
	before, _ := slices.BinarySearch(b.lineEnds, int(offset))
	return int32(before + 1)
}
