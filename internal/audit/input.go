package audit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/policy"
)

const (
	maxCommand = 4000 // characters
	maxWord    = 200  // bytes of one word of a command
	maxValue   = 100  // bytes of any other input
	maxMembers = 16
	maxNumber  = 20 // characters
)

// keptInput returns a tool's input without anything that could be a file's content.
func keptInput(r *policy.Request) []byte {
	w := jsonWriter{buffer: make([]byte, 0, 512)}
	w.raw("{")
	main := tool.Lookup(r.Tool).MainInput
	if main != "" {
		w.textMember(main, keptMainInput(r, main))
	}
	if !r.WritesFile() {
		for _, name := range otherNames(r.Input, main) {
			if !redact.Holds(name) {
				w.name(name)
				writeKeptValue(&w, name, r.Input[name])
			}
		}
	}
	w.raw("}")
	return w.buffer
}

func keptMainInput(r *policy.Request, name string) string {
	switch {
	case r.Script != nil:
		return Command(r)
	case name == "command":
		return startOfCommand(r.Text(name))
	}
	return mask(r.Text(name), maxPath)
}

// Command returns a call's shell line without its secrets, and without what could be a file's content.
func Command(r *policy.Request) string { return maskedCommand(keptCommand(r.Line()), r.Effects()) }

// otherNames returns, in order, the first few names of the inputs besides the main one.
func otherNames(input map[string]any, main string) []string {
	var names []string
	for name := range input {
		if name != main && len(name) <= maxValue {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names[:min(len(names), maxMembers)]
}

// writeKeptValue writes a short and simple value, and [redact.Omitted] for any other.
func writeKeptValue(w *jsonWriter, name string, value any) {
	switch value := value.(type) {
	case nil:
		w.raw("null")
		return
	case bool:
		w.raw(strconv.FormatBool(value))
		return
	case float64:
		text := strconv.FormatFloat(value, 'f', -1, 64)
		isShortNumber := len(text) <= maxNumber && !math.IsInf(value, 0)
		if isShortNumber && redact.Member(name, text) == text { // A password may be a number.
			w.raw(text)
			return
		}
	case string:
		isShortLine := len(value) <= maxValue && !strings.Contains(value, "\n")
		if isShortLine && !carriesContent(name) {
			w.quote(redact.Member(name, value))
			return
		}
	}
	w.quote(redact.Omitted)
}

var contentNameEndings = []string{
	"content", "text", "body", "data", "source", "code", "patch", "diff", "str", "value", "input", "prompt", "env",
	"replacement",
}

// carriesContent reports whether an input's name says that even a short value is a document,
// a piece of one, or an environment.
func carriesContent(name string) bool {
	stem := strings.ToLower(name)
	stem = strings.TrimSuffix(stem, "s")   // as in "contents"
	stem = strings.TrimSuffix(stem, "ing") // as in "new_string"
	return slices.ContainsFunc(contentNameEndings, func(ending string) bool { return strings.HasSuffix(stem, ending) })
}
