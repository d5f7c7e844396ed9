package yamldoc

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/yamltoken"
)

var cases = map[string]string{
	"# note\n---\na: [b, 'c', True, ~]\nd: >-\n  e\n  f\n": `{"a": ["b", "c", true, null], "d": "e f"}`,
	"a: &x {b: c, d: e}\nf:\n  d: own\n  <<: [*x]\n":       `{"a": {"b": "c", "d": "e"}, "f": {"b": "c", "d": "own"}}`,
	jsondoc.BOM + "a: !!str b\r\nc: |\r\n  d\r\n":          `{"a": "b", "c": "d\n"}`,
}

func TestParse(t *testing.T) {
	for text, json := range cases {
		want, _ := jsondoc.Parse("", []byte(json))
		if got, err := Parse(text); !reflect.DeepEqual(got.Any(), want.Any()) {
			t.Errorf("%q: got %v, %v", text, got.Any(), err)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]error{
		"a: [":                          ErrSyntax,
		strings.Repeat("[", 300):        yamltoken.ErrTooLarge,
		strings.Repeat("- a\n", 20_000): yamltoken.ErrTooLarge,
	} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, err := Parse(text); value != nil && err != nil {
			t.Errorf("got both a value and %v", err)
		}
	})
}
