package audit

import (
	"encoding/hex"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// The writer in this file is used in place of json.Marshal, whose reflection adds 0.2 to 0.3 ms
// to each run of the hook. A test reads its lines back through the tags of [Record].

// Append adds the record to a buffer, as one line. Empty fields are left out.
func (r *Record) Append(buffer []byte) []byte {
	w := jsonWriter{buffer: buffer}
	w.raw("{")
	w.numberMember("v", r.Version)
	w.timeMember("time", r.Time)
	w.textMember("verdict", string(r.Verdict))
	if r.Observed {
		w.name("observed")
		w.raw("true")
	}
	w.textMember("permit", r.Permit)
	w.textMember("machine", r.Machine)
	w.textMember("user", r.User)
	w.textMember("agent", r.Agent)
	w.textMember("session", r.Session)
	w.textMember("id", r.ID)
	w.textMember("subagent", r.Subagent)
	w.textMember("mode", r.Mode)
	w.textMember("project", r.Project)
	w.textMember("folder", r.Folder)
	w.textMember("tool", r.Tool)
	w.textMember("watched", r.Watched)
	w.jsonMember("input", r.Input)
	w.textsMember("sql", r.SQL)
	w.textsMember("reads", r.Reads)
	w.textsMember("writes", r.Writes)
	w.reasonsMember("reasons", r.Reasons)
	w.textMember("policy", r.Policy)
	w.textMember("managed", r.Managed)
	w.numberMember("serial", r.Serial)
	w.textMember("group", r.Group)
	w.textMember("version", r.Release)
	w.raw("}\n")
	return w.buffer
}

// jsonWriter appends JSON to a buffer. The methods for a member of an object leave out an empty value.
type jsonWriter struct{ buffer []byte }

func (w *jsonWriter) raw(text string) { w.buffer = append(w.buffer, text...) }

// separate writes a comma, unless an object or a list has just been opened.
func (w *jsonWriter) separate() {
	last := w.buffer[len(w.buffer)-1]
	if last != '{' && last != '[' {
		w.raw(",")
	}
}

// name starts a member of an object.
func (w *jsonWriter) name(name string) {
	w.separate()
	w.quote(name)
	w.raw(":")
}

func (w *jsonWriter) textMember(name, value string) {
	if value != "" {
		w.name(name)
		w.quote(value)
	}
}

func (w *jsonWriter) numberMember(name string, value int) {
	if value != 0 {
		w.name(name)
		w.buffer = strconv.AppendInt(w.buffer, int64(value), 10)
	}
}

// timeMember writes the zero time too, since every line has a time.
func (w *jsonWriter) timeMember(name string, value time.Time) {
	w.name(name)
	w.raw(`"`)
	w.buffer = value.UTC().AppendFormat(w.buffer, time.RFC3339Nano)
	w.raw(`"`)
}

func (w *jsonWriter) jsonMember(name string, value jsontext.Value) {
	if len(value) > 0 {
		w.name(name)
		w.buffer = append(w.buffer, value...)
	}
}

func (w *jsonWriter) textsMember(name string, texts []string) {
	if len(texts) == 0 {
		return
	}
	w.name(name)
	w.raw("[")
	for _, text := range texts {
		w.separate()
		w.quote(text)
	}
	w.raw("]")
}

func (w *jsonWriter) reasonsMember(name string, reasons []Reason) {
	if len(reasons) == 0 {
		return
	}
	w.name(name)
	w.raw("[")
	for i := range reasons {
		w.separate()
		w.reason(&reasons[i])
	}
	w.raw("]")
}

func (w *jsonWriter) reason(r *Reason) {
	w.raw("{")
	w.textMember("verdict", string(r.Verdict))
	w.textMember("kind", string(r.Kind))
	w.textMember("text", r.Text)
	w.textMember("path", r.Path)
	w.textMember("via", r.Via)
	w.textMember("rule", r.Rule)
	w.textMember("list", string(r.List))
	w.textMember("scope", string(r.Scope))
	w.textMember("file", r.File)
	w.numberMember("line", r.Line)
	if r.Entry != nil {
		w.name("entry")
		w.blockEntry(r.Entry)
	}
	w.raw("}")
}

func (w *jsonWriter) blockEntry(e *BlockEntry) {
	w.raw("{")
	w.numberMember("line", e.Line)
	w.textMember("terms", e.Terms)
	w.textMember("reason", e.Reason)
	if len(e.Facts) > 0 {
		w.name("facts")
		w.raw("[")
		for _, fact := range e.Facts {
			w.separate()
			w.raw("{")
			w.textMember("name", string(fact.Name))
			w.textMember("value", fact.Value)
			w.textMember("source", fact.Source)
			w.raw("}")
		}
		w.raw("]")
	}
	w.raw("}")
}

// quote writes a string. It escapes more than JSON requires, so that the file is safe to print
// to a terminal: the C1 controls too, and the marks that reorder text.
func (w *jsonWriter) quote(text string) {
	out := w.buffer
	out = append(out, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', byte(c))
		case ' ' <= c && c <= '~':
			out = append(out, byte(c))
		case c == '\n':
			out = append(out, `\n`...)
		case strconv.IsGraphic(c):
			out = utf8.AppendRune(out, c)
		default:
			out = appendEscaped(out, c)
		}
	}
	out = append(out, '"')
	w.buffer = out
}

// appendEscaped writes a character as \uXXXX, or as two of those if it is beyond U+FFFF.
func appendEscaped(out []byte, c rune) []byte {
	for _, unit := range utf16.AppendRune(nil, c) {
		out = append(out, `\u`...)
		out = hex.AppendEncode(out, []byte{byte(unit >> 8), byte(unit)})
	}
	return out
}
