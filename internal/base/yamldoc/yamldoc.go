// Package yamldoc reads YAML into the tree of package jsondoc, which knows its lines.
//
// An alias shares the items of its anchor, so a small text can give a tree that is too large to
// walk in full. Callers look only at the members that they need.
package yamldoc

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/yamltoken"
)

// The limits on one document.
const (
	maxBytes  = 512 << 10
	maxTokens = 30_000
	maxMerged = 100_000 // members that << copies
)

// ErrSyntax is the error for a text that is not YAML. It does not quote the text, which may hold a secret.
var ErrSyntax = errors.New("the file is not valid YAML")

// Parse reads the first document of a text, after an optional byte order mark. The line of a string
// is that of its first character. A text that is past a limit gives [yamltoken.ErrTooLarge].
func Parse(text string) (*jsondoc.Value, error) {
	text = strings.TrimPrefix(text, jsondoc.BOM)
	tokens, err := yamltoken.Split(text, yamltoken.Limits{Bytes: maxBytes, Tokens: maxTokens})
	if err != nil {
		return nil, err
	}
	depth := 0
	for _, each := range tokens {
		depth += yamltoken.Nesting(each)
		if depth > jsondoc.MaxDepth {
			return nil, yamltoken.ErrTooLarge
		}
	}
	file, err := yamltoken.Parse(tokens)
	if err != nil {
		return nil, ErrSyntax
	}
	b := builder{anchors: map[string]jsondoc.Value{}}
	for _, document := range file.Docs {
		value := b.value(document.Body)
		if b.merged > maxMerged {
			return nil, yamltoken.ErrTooLarge
		}
		if value.Type == jsondoc.Object || value.Type == jsondoc.List {
			return &value, nil
		}
	}
	return nil, nil
}

type builder struct {
	anchors map[string]jsondoc.Value
	merged  int
}

func (b *builder) value(node ast.Node) jsondoc.Value {
	if node == nil || node.GetToken() == nil {
		return jsondoc.Value{Type: jsondoc.Null}
	}
	value := jsondoc.Value{Line: int32(node.GetToken().Position.Line), Text: node.GetToken().Value}
	switch node := node.(type) {
	case *ast.MappingNode:
		return b.mapping(value.Line, node.Values)
	case *ast.MappingValueNode:
		return b.mapping(value.Line, []*ast.MappingValueNode{node})
	case *ast.SequenceNode:
		value = jsondoc.Value{Type: jsondoc.List, Line: value.Line}
		for _, item := range node.Values {
			value.Items = append(value.Items, b.value(item))
		}
	case *ast.AnchorNode:
		value = b.value(node.Value)
		b.anchors[b.value(node.Name).Text] = value
	case *ast.AliasNode:
		return b.anchors[b.value(node.Value).Text]
	case *ast.TagNode:
		return b.value(node.Value)
	case *ast.LiteralNode:
		return jsondoc.Value{Type: jsondoc.String, Text: node.Value.Value, Line: value.Line + 1}
	case *ast.StringNode:
		value.Type = jsondoc.String
		value.Text = node.Value
	case *ast.BoolNode:
		value.Type = jsondoc.Bool
		value.Text = strings.ToLower(value.Text)
	case *ast.NullNode:
		return jsondoc.Value{Type: jsondoc.Null, Line: value.Line}
	default:
		value.Type = jsondoc.Number
	}
	return value
}

// mapping puts the members that << merges first, so that those written out hold.
func (b *builder) mapping(line int32, pairs []*ast.MappingValueNode) jsondoc.Value {
	var merged, own []jsondoc.Value
	for _, pair := range pairs {
		key := b.value(pair.Key)
		value := b.value(pair.Value)
		if pair.Key.GetToken().Type != token.MergeKeyType {
			value.Name = key.Text
			if value.Type == jsondoc.Object || value.Type == jsondoc.List {
				value.Line = key.Line
			}
			own = append(own, value)
			continue
		}
		sources := []jsondoc.Value{value}
		if value.Type == jsondoc.List {
			sources = value.Items
		}
		for _, source := range slices.Backward(sources) {
			b.merged += len(source.Items) + 1
			if b.merged > maxMerged {
				break
			}
			merged = append(merged, source.Items...)
		}
	}
	return jsondoc.Value{Type: jsondoc.Object, Line: line, Items: append(merged, own...)}
}
