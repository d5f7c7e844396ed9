package does

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/sqltext"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// sqlOnlyReads judges all the SQL that a database's client is given.
func (c *command) sqlOnlyReads() Answer {
	client := c.SQLClient()
	texts := c.sqlTexts(client)
	if len(texts) == 0 {
		return No // It may read an input that the line does not show.
	}
	answer := Yes
	for _, text := range texts {
		answer = answer.And(textOnlyReads(client.Dialect, text))
	}
	// The mysql client joins the pieces, so a string may start in one and end in the next.
	if client.Dialect == program.MySQL && len(texts) > 1 {
		answer = answer.And(textOnlyReads(client.Dialect, strings.Join(texts, " ")))
	}
	return answer
}

// takesAddressFromEnvironment reports whether the first operand is as in psql "$DATABASE_URL". What
// the user has put in the environment is taken for an address, and not for an option.
func (c *command) takesAddressFromEnvironment() bool {
	names := expandedNames(c.Part)
	expandsOnlyNames := strings.Count(c.Part, "$") == len(names) && !strings.Contains(c.Part, "`")
	isFromLine := c.Launched || !expandsOnlyNames || slices.ContainsFunc(names, c.isComputed)
	return c.Operands[0].Text == effect.Unknown && !isFromLine
}

// sqlTexts returns the pieces of SQL that the SQL shell runs. They may hold unknown pieces.
func (c *command) sqlTexts(client *program.SQLClient) []string {
	var setup, texts []string
	for i := range c.Options {
		option := &c.Options[i]
		switch {
		case option.In(client.Setup):
			setup = append(setup, option.Text)
		case option.In(client.Text):
			texts = append(texts, option.Text)
		case option.In(client.File):
			texts = append(texts, c.fileText(option.Text))
		}
	}
	if client.InOperands && len(c.Operands) > 1 {
		for _, operand := range c.Operands[1:] {
			texts = append(texts, operand.Text)
		}
	}
	isEmpty := strings.Join(texts, "") == ""
	if isEmpty && c.Input.Text != "" {
		texts = append(texts, c.inputText())
	}
	return append(setup, texts...)
}

// textOnlyReads is at best Unknown for a text with an unknown piece, which could end a string and start a statement.
func textOnlyReads(dialect program.Dialect, text string) Answer {
	if effect.Known(text) {
		return yesIf(sqltext.ReadOnly(dialect, effect.Plain(text)))
	}
	// The statements that are whole before the piece are certain, and so is the verb of the next.
	start, _, _ := strings.Cut(text, effect.Reserved)
	for _, statement := range sqltext.Statements(dialect, start) {
		if statement.Changes() {
			return No
		}
	}
	return Unknown
}
