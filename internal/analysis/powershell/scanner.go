package powershell

import (
	"slices"
	"strings"
)

func (r *reader) more() bool { return r.at < len(r.source) }

func (r *reader) rest() string { return r.source[min(r.at, len(r.source)):] }

func (r *reader) sees(characters string) bool {
	return r.more() && strings.IndexByte(characters, r.source[r.at]) >= 0
}

func (r *reader) accept(text string) bool {
	found := strings.HasPrefix(r.rest(), text)
	if found {
		r.at += len(text)
	}
	return found
}

// through skips the text up to the next end and that end, and returns the text.
func (r *reader) through(end string) (string, bool) {
	text, _, found := strings.Cut(r.rest(), end)
	r.at = min(r.at+len(text)+len(end), len(r.source))
	return text, found
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.at = len(r.source)
}

// skipBlanks skips blanks, comments and continued lines, but no end of a line.
func (r *reader) skipBlanks() {
	for r.more() {
		switch {
		case r.accept("<#"):
			r.through("#>")
		case r.sees("#"):
			r.at += len(r.upTo("\r\n"))
		case !r.acceptAny(" ", "\t", "\u00a0", "`\r\n", "`\n"):
			return
		}
	}
}

// upTo returns the text before the first of some characters, or else all that is left.
func (r *reader) upTo(characters string) string {
	if end := strings.IndexAny(r.rest(), characters); end >= 0 {
		return r.rest()[:end]
	}
	return r.rest()
}

func (r *reader) acceptAny(texts ...string) bool { return slices.ContainsFunc(texts, r.accept) }

func (r *reader) skipLines() {
	r.skipBlanks()
	for r.acceptAny("\r", "\n") {
		r.skipBlanks()
	}
}
