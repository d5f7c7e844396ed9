package tomldoc

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

var documents = []string{
	"a = 'x'\n[b.c]\nd = [\"e\", {f.g = true}]\n[b]\n\"h i\" = \"\"\"\nj\\\n  k\"\"\"\n",
	"[[a]]\nb = 'x'\n[a.c]\nd = 'y'\n[[a]]\nb = 'z'\n[[a.e]]\n",
}

// hasOnlyText reports whether a value has no number and no date, which the tree keeps as written.
func hasOnlyText(value any) bool {
	var items []any
	switch value := value.(type) {
	case string, bool:
		return true
	case []any:
		items = value
	case map[string]any:
		for _, item := range value {
			items = append(items, item)
		}
	default:
		return false
	}
	for _, item := range items {
		if !hasOnlyText(item) {
			return false
		}
	}
	return true
}

func FuzzParseAgreesWithTheDecoder(f *testing.F) {
	for _, text := range documents {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text)
		want := map[string]any{}
		isComparable := toml.Unmarshal([]byte(text), &want) == nil && hasOnlyText(want) && !strings.Contains(text, "\r")
		if !isComparable || errors.Is(err, ErrTooLarge) {
			return
		}
		if !reflect.DeepEqual(got.Any(), any(want)) {
			t.Errorf("got %#v, %v, want %#v", got.Any(), err, want)
		}
	})
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]error{
		"a =": ErrSyntax,
		"a = " + strings.Repeat("[", 300) + strings.Repeat("]", 300): ErrTooLarge,
	} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("%.20s: got %v, want %v", text, err, want)
		}
	}
}
