package does

import (
	"iter"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/weburl"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// showsNoCredentialFile answers whether none of the files that the command names holds credentials.
func (c *command) showsNoCredentialFile() Answer {
	for i := range c.effects.Files {
		file := &c.effects.Files[i]
		isShown := file.Offset == c.Offset && file.Access&effect.Reads != 0 && !file.Superficial
		if isShown && c.holdsCredentials(file) {
			return No
		}
	}
	if c.Trait(program.Superficial) {
		return Yes
	}
	for argument := range c.Arguments() {
		isRead := argument.Role == program.Read || argument.Role == program.Tree
		if isRead && endsUnknown(argument.Text) {
			return Unknown
		}
	}
	return Yes
}

func (c *command) holdsCredentials(file *effect.File) bool {
	names := []string{file.Path}
	if file.Pattern != "" {
		walker := filewalk.Walker{Machine: c.machine}
		names = append(names, walker.Glob(file.Pattern, false)...)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return credential.IsStore(name) || credential.IsStore(c.machine.Resolve(name))
	})
}

// endsUnknown reports whether a path could have any name. A temporary file has not, nor has one
// from a listing, which counts as its folder does.
func endsUnknown(name string) bool {
	return strings.HasSuffix(name, effect.Unknown) && !strings.HasSuffix(name, effect.Scratch)
}

// isCredentialName reports whether a variable or a setting of this name holds a credential.
func (c *command) isCredentialName(name string) bool {
	return credential.IsName(name) || redact.Holds(c.machine.Getenv(name))
}

// namesNoCredential answers whether no operand is the name of a credential.
func (c *command) namesNoCredential() Answer {
	answer := Yes
	for _, operand := range c.Operands {
		answer = answer.And(yesIfKnown(operand.Text)).And(yesIf(!c.isCredentialName(operand.Text)))
	}
	return answer
}

// printsNoCredential judges echo and printf by the variables in their text, whose values the analysis lacks.
func (c *command) printsNoCredential() Answer {
	// The analysis takes ${NAME:-default} for its default.
	if !slices.ContainsFunc(c.Argv, hasUnknownText) && !strings.Contains(c.Part, "${") {
		return Yes
	}
	answer := Yes
	if strings.Contains(c.Part, "${!") {
		answer = Unknown // The name is computed.
	}
	for _, name := range expandedNames(c.Part) {
		if c.isCredentialName(name) {
			return No
		}
		// The line may have copied a credential into it.
		if c.isComputed(name) {
			answer = Unknown
		}
	}
	return answer
}

// hasUnknownText is false for the mark of a listing, which is the name of a file.
func hasUnknownText(word string) bool { return strings.Contains(word, effect.Unknown) }

// isComputed reports whether the line may have given a variable a value that is not known.
func (c *command) isComputed(name string) bool {
	value, _ := c.Variable(name)
	isParameter := isDigit(name[0]) && slices.ContainsFunc(c.Argv, hasUnknownText)
	return hasUnknownText(value) || isParameter
}

// expandedNames returns the variables whose values some shell text uses.
func expandedNames(text string) (names []string) {
	for start, end := range namesIn(text) {
		isInBraces := strings.HasSuffix(text[:start], "${")
		isOnlyTested := isInBraces && strings.HasPrefix(text[end:], ":+")
		isExpanded := isInBraces || strings.HasSuffix(text[:start], "$")
		if isExpanded && !isOnlyTested {
			names = append(names, text[start:end])
		}
	}
	return names
}

// namesIn yields where each run of letters, digits and underscores in a text starts and ends.
func namesIn(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		for end := range len(text) + 1 {
			if end < len(text) && isInName(text[end]) {
				continue
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}

func isInName(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' }

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// fetchesOnlyPages judges the addresses and the headers of curl.
func (c *command) fetchesOnlyPages() Answer {
	answer := keepsMethod(c.Values("--header"))
	for argument := range c.Arguments() {
		if argument.Role == program.URL {
			answer = answer.And(isWebPage(argument.Text))
		}
	}
	return answer
}

// isWebPage answers whether an address is one of HTTP, and no cloud's metadata service, which hands out credentials.
func isWebPage(address string) Answer {
	scheme, rest, hasScheme := strings.Cut(address, ":/")
	if !hasScheme {
		scheme = "http"
		rest = "/" + address
	}
	host, _ := weburl.Split("http:/" + effect.Fill(rest, "unknown.invalid"))
	if !effect.Known(scheme) || strings.Contains(host, "unknown.invalid") {
		return Unknown
	}
	// Without a scheme, curl picks a protocol by the start of the host. Braces make several addresses.
	const otherHosts = "169.254.* metadata metadata.* 100.100.100.200 *fd00:ec2:* *::ffff:* dict.* ftp.* *{*"
	isHTTP := scheme == "http" || scheme == "https"
	return yesIf(isHTTP && host != "" && !glob.Any(otherHosts, host))
}
