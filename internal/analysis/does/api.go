package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// apiOnlyReads judges gh api and glab api. A field makes the request a POST, unless a method is given.
func (c *command) apiOnlyReads() Answer {
	if len(c.Operands) != 1 {
		return No
	}
	endpoint := c.Operands[0].Text
	answer := keepsMethod(c.Values("--header")).And(c.asksForNoVariables(endpoint))
	method, hasMethod := c.Value("--method")
	switch {
	case !effect.Known(method):
		return answer.And(Unknown)
	case endpoint == "graphql" || endpoint == "/graphql":
		return answer.And(c.sendsOnlyQueries())
	case hasMethod:
		return answer.And(yesIf(strings.EqualFold(method, "GET") || strings.EqualFold(method, "HEAD")))
	}
	return answer.And(yesIf(!c.Has("--field", "--raw-field")))
}

// keepsMethod answers whether no header asks the server to take the request for one of another method.
func keepsMethod(headers []string) Answer {
	answer := Yes
	for _, header := range headers {
		name, _, _ := strings.Cut(header, ":")
		isFile := strings.HasPrefix(name, "@")
		overrides := strings.Contains(strings.ToLower(header), "method")
		answer = answer.And(yesIfKnown(name)).And(yesIf(!isFile && !overrides))
	}
	return answer
}

// asksForNoVariables knows that GitLab, unlike GitHub, hands out the values of a project's secrets.
func (c *command) asksForNoVariables(request string) Answer {
	const credentials = "*variables* */triggers* */terraform/state* */secure_files*"
	return yesIf(c.Name != "glab" || !glob.Any(credentials, strings.ToLower(request)))
}

func (c *command) sendsOnlyQueries() Answer {
	answer := Yes
	hasQuery := false
	typed := c.Values("--field")
	for _, field := range slices.Concat(c.Values("--raw-field"), typed) {
		key, document, _ := strings.Cut(field, "=")
		answer = answer.And(yesIfKnown(key))
		if !strings.HasPrefix(key, "query") {
			continue
		}
		hasQuery = true
		if file, isFile := strings.CutPrefix(document, "@"); isFile {
			document = c.fileText(file)
		}
		if effect.Known(document) {
			answer = answer.And(yesIf(hasOnlyQueries(document))).And(c.asksForNoVariables(document))
		} else {
			answer = answer.And(Unknown)
		}
	}
	if answer == Yes && !hasQuery {
		return No
	}
	return answer
}

// hasOnlyQueries reports whether a GraphQL document has no mutation and no subscription. Those
// words are keywords only outside all brackets.
func hasOnlyQueries(document string) bool {
	depth := 0
	for rest := document; rest != ""; {
		switch {
		case rest[0] == '#':
			// Servers differ on whether a carriage return ends a comment.
			line, after, _ := strings.Cut(rest, "\n")
			if strings.Contains(strings.TrimSuffix(line, "\r"), "\r") {
				return false
			}
			rest = after
			continue
		case rest[0] == '"':
			rest = afterGraphQLString(rest)
			continue
		case rest[0] == '{' || rest[0] == '(':
			depth++
		case rest[0] == '}' || rest[0] == ')':
			depth--
		case depth <= 0 && (strings.HasPrefix(rest, "mutation") || strings.HasPrefix(rest, "subscription")):
			return false
		}
		rest = rest[1:]
	}
	return depth == 0
}

// afterGraphQLString returns what follows the string that a text starts with.
func afterGraphQLString(text string) string {
	quote := `"`
	if strings.HasPrefix(text, `"""`) {
		quote = `"""`
	}
	for rest := text[len(quote):]; rest != ""; rest = rest[1:] {
		switch {
		case strings.HasPrefix(rest, quote):
			return rest[len(quote):]
		case strings.HasPrefix(rest, `\`+quote):
			rest = rest[len(quote):]
		case strings.HasPrefix(rest, `\\`) && len(quote) == 1:
			rest = rest[1:]
		}
	}
	return ""
}
