package powershell

import (
	"slices"
	"strings"
)

// This file turns Get-ChildItem, and the filters after it, into a command of find.

func (c *Command) isOneOf(names string) bool {
	return c != nil && len(c.Words) > 0 && hasWord(names, c.name())
}

func (c *Command) isListing() bool {
	return c.isOneOf("get-childitem gci ls dir") || c.filtersListing()
}

func (c *Command) filtersListing() bool {
	return c.isOneOf("where-object where ?") && c.Before.isListing() && !c.Before.listsEnvironment()
}

func (c *Command) listsEnvironment() bool {
	isEnvironment := func(word string) bool { return strings.HasPrefix(strings.ToLower(word), "env:") }
	return slices.ContainsFunc(c.Argv(), isEnvironment)
}

// putsOutFiles reports whether a command puts out files, and not their names as text.
func (c *Command) putsOutFiles() bool { return c.isListing() || c.isOneOf("get-item gi") }

// findTest returns the test of find for a Where-Object. Only a comparison of the name is evaluated.
func (c *Command) findTest() []string {
	notEvaluated := []string{"-user", "any"}
	words := strings.Fields(strings.NewReplacer("{", " ", "}", " ", "$_.", "").Replace(strings.ToLower(c.Text)))
	if len(words) != 4 || strings.Contains(words[3], "$") || !hasWord("name extension", words[1]) {
		return notEvaluated
	}
	pattern := strings.Trim(words[3], `'"`)
	if words[1] == "extension" {
		pattern = "*" + pattern
	}
	switch words[2] {
	case "-eq", "-like":
		return []string{"-iname", pattern}
	case "-ne", "-notlike":
		return []string{"!", "-iname", pattern}
	}
	return notEvaluated
}

// findTests returns the tests with which find lists what Get-ChildItem does.
func findTests(program string, bound map[string][]string) []string {
	if program != "find" {
		return nil
	}
	tests := []string{"-mindepth", "1"}
	if !isOn(bound["recurse"]) && bound["depth"] == nil {
		tests = append(tests, "-maxdepth", "1")
	}
	if !isOn(bound["force"]) {
		tests = append(tests, "!", "-name", ".*")
	}
	for _, excluded := range bound["exclude"] {
		tests = append(tests, "!", "-iname", excluded)
	}
	if wanted := slices.Concat(bound["filter"], bound["include"]); len(wanted) > 0 {
		tests = append(tests, "(", "-false")
		for _, pattern := range wanted {
			tests = append(tests, "-o", "-iname", pattern)
		}
		tests = append(tests, ")")
	}
	return tests
}
