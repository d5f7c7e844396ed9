package inlinecode

import (
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// OnlyPrints reports whether a sed or awk program for certain writes no file, runs no command and
// does not read the environment. Unlike [Scan], it refuses whatever it does not understand, or what
// two implementations read differently.
func OnlyPrints(language program.Language, code string) bool {
	switch language {
	case program.Sed:
		return sedOnlyPrints(code, "")
	case program.Awk:
		return awkOnlyPrints(code)
	}
	return false
}

// cutRegexp returns what follows a regular expression that ends at a delimiter. A delimiter
// in square brackets does not end it.
func cutRegexp(text string, delimiter byte) (rest string, ok bool) {
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case delimiter:
			return text[i+1:], true
		case '\\':
			i++
		case '[':
			length := bracketLength(text[i:])
			if length == 0 {
				return "", false
			}
			i += length - 1
		}
	}
	return "", false
}

// bracketLength returns the length of the bracket expression that a text starts with, or 0.
func bracketLength(text string) int {
	rest := strings.TrimPrefix(text[1:], "^")
	rest = strings.TrimPrefix(rest, "]")
	for rest != "" && rest[0] != '\n' {
		switch {
		case rest[0] == ']':
			return len(text) - len(rest) + 1
		case rest[0] == '[' && startsWithAny(rest[1:], ":.="):
			// Without its end, as in [[:alpha:]], nothing is left.
			_, rest, _ = strings.Cut(rest[2:], rest[1:2]+"]")
		default:
			rest = rest[1:]
		}
	}
	return 0
}
