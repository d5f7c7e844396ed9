package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/analysis/redact"
)

// text is a string on the page, which anybody may have written. The template escapes its markup.
type text string

// String masks the secrets, and shows control characters as escapes.
func (t text) String() string { return redact.Line(string(t)) }

// multiline is [text] that keeps its line breaks.
type multiline string

func (m multiline) String() string {
	// A secret may span lines, so the whole is masked before it is split.
	lines := strings.Split(redact.Text(string(m)), "\n")
	for i, line := range lines {
		lines[i] = redact.Line(line)
	}
	return strings.Join(lines, "\n")
}

// count is a number that is shown with commas between its thousands.
type count int

func (n count) String() string {
	if n < 1000 {
		return strconv.Itoa(int(n))
	}
	return fmt.Sprintf("%s,%03d", n/1000, n%1000)
}

// Of returns the count with a noun, in the plural if it needs one.
func (n count) Of(noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return n.String() + " " + noun + "s"
}

// badge is a label in the colour of a class of page.css.
type badge struct{ Class, Label text }

func timestamp(t time.Time) text { return text(t.UTC().Format("2006-01-02 15:04")) }

// joined puts a dot between the parts that are not empty.
func joined(parts ...string) text {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return text(strings.Join(parts, " · "))
}
