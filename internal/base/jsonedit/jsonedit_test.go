package jsonedit

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	_ "github.com/guardrail/guardrail/internal/dev/seeded"
)

func TestAppendFollowsTheLayout(t *testing.T) {
	for _, test := range []struct{ before, want string }{
		{
			"{\n  \"a\": {\n    \"b\": [\n      1\n    ]\n  }\n}\n",
			"{\n  \"a\": {\n    \"b\": [\n      1,\n      2\n    ]\n  }\n}\n",
		},
		{
			"{\r\n\t\"x\": 1\r\n}",
			"{\r\n\t\"x\": 1,\r\n\t\"a\": {\r\n\t\t\"b\": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}",
		},
		{
			`{"a": {"b": [0]}, "a": {"b": [1]}}`,
			`{"a": {"b": [0]}, "a": {"b": [1, 2]}}`,
		},
		{
			`{"a": {"b": null}}`,
			"{\"a\": {\"b\": [\n  2\n]}}",
		},
		{
			jsondoc.BOM + `{"\u0061": {"b": [ ]}}`,
			jsondoc.BOM + `{"\u0061": {"b": [2 ]}}`,
		},
	} {
		if got, err := Append("f", []byte(test.before), 2, "a", "b"); err != nil || string(got) != test.want {
			t.Errorf("Append(%q) = %q, %v; want %q", test.before, got, err, test.want)
		}
	}
}

func TestAppendRefusesWhatItCannotRead(t *testing.T) {
	for before, want := range map[string]string{
		"{\n// note\n}":           "f:2: JSON has no comments",
		"[]":                      "f:1: this value is not an object",
		"{\"a\":\n{\"b\": \"\"}}": "f:2: this value is not a list",
	} {
		if _, err := Append("f", []byte(before), 2, "a", "b"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Append(%q): %v, want %s", before, err, want)
		}
	}
}

func TestRemoveAndReplace(t *testing.T) {
	for before, want := range map[string]string{
		`{"a": [1, 2]}`:          `{"a": [2]}`,
		`{"x": 0, "a": [ 1 ]}`:   `{"x": 0}`,
		`{"a": [0], "a": [ 1 ]}`: `{"a": [0], "a": []}`,
	} {
		if got, err := (Editor{}).Remove("f", []byte(before), "a", 0); err != nil || string(got) != want {
			t.Errorf("Remove(%q) = %q, %v; want %q", before, got, err, want)
		}
	}
	got, err := Replace("f", []byte(`{"a": [1,  2 ]}`), "x", "a", 1)
	if err != nil || string(got) != `{"a": [1,  "x" ]}` {
		t.Errorf("Replace = %q, %v", got, err)
	}
	if _, err := (Editor{}).Remove("f", []byte(`{"a": []}`), "a", 0); err == nil {
		t.Error("removed what is not there")
	}
}

// roundTrip checks that Append adds the value, and that Remove then gives the same bytes back.
func roundTrip(t rapid.TB, before []byte) {
	after, err := Append("f", before, "new", "a", "b")
	old, _ := jsondoc.Parse("f", before)
	isNull := func(names ...string) bool { return old.Get(names...).Kind() == jsondoc.Null }
	// Append overwrites a null, which Remove cannot bring back.
	if err != nil || isNull() || isNull("a") || isNull("a", "b") {
		return
	}
	doc, problem := jsondoc.Parse("f", after)
	last := old.Get("a", "b").Len()
	if list := doc.Get("a", "b"); problem != nil || list.Len() != last+1 || list.Items[last].Str() != "new" {
		t.Fatalf("%q became %q: %v", before, after, problem)
	}
	back, err := Editor{}.Remove("f", after, "a", "b", last)
	if err != nil || !bytes.Equal(back, before) || (back == nil) != (before == nil) {
		t.Fatalf("%q became %q, then %q: %v", before, after, back, err)
	}
}

func TestRemoveUndoesAppend(t *testing.T) {
	roundTrip(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string { return rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", "\n    "}).Draw(t, "gap") }
		container := func(open, shut string, item func() string) string {
			items := make([]string, rapid.IntRange(0, 3).Draw(t, "count"))
			for i := range items {
				items[i] = gap() + item() + gap()
			}
			return open + strings.Join(items, ",") + gap() + shut
		}
		object := func(name string, value func() string) string {
			return container("{", "}", func() string {
				drawn := rapid.SampledFrom([]string{name, "다른"}).Draw(t, "name")
				return `"` + drawn + `"` + gap() + ":" + gap() + value()
			})
		}
		list := func() string { return container("[", "]", func() string { return `"]}\""` }) }
		bom := rapid.SampledFrom([]string{"", jsondoc.BOM}).Draw(t, "bom")
		before := []byte(bom + gap() + object("a", func() string { return object("b", list) }) + gap())
		if _, err := Append("f", before, "new", "a", "b"); err != nil {
			t.Fatalf("%q: %v", before, err)
		}
		roundTrip(t, before)
	})
}

func FuzzRemoveUndoesAppend(f *testing.F) {
	for _, seed := range []string{"", "\n", "\v", jsondoc.BOM, "{}\n", `{"a":{}}`, "{\n \"a\": {\"b\": [1]}\n}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) { roundTrip(t, []byte(before)) })
}
