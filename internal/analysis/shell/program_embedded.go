package shell

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/sqltext"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// embedded analyses the commands, files and addresses in a program's settings, and in the variables
// that the line has given it.
func (a *analyzer) embedded(c *command) {
	table := c.Embedded()
	if table == nil {
		return
	}
	var values []program.Argument
	// What a variable names is run without that variable, or PAGER="git log" would have no end.
	s := c.state
	for _, name := range c.variables.Names() {
		a.spend(wordCost)
		role := table.VariableRole(name)
		if role == "" {
			continue
		}
		if value, assigned := s.variables.Variable(name); assigned {
			values = append(values, program.Argument{Text: value, Role: role})
			s.bind(name, variable{})
		}
	}
	for _, value := range values {
		speculative := a.speculative
		a.speculative = true // The program may have no use for it.
		a.useEmbedded(c, value, s)
		a.speculative = speculative
	}
	for i := range c.Options {
		a.useEmbedded(c, table.Setting(&c.Options[i]), s)
	}
	a.useEmbedded(c, table.Stored(c.Invocation), s)
}

// sqlEscapes analyses the commands and files in the SQL that a client is given, as in psql -c '\! ls'.
func (a *analyzer) sqlEscapes(c *command) {
	client := c.SQLClient()
	if client == nil {
		return
	}
	texts := []string{a.in}
	for i := range c.Options {
		if c.Options[i].In(client.Text) || c.Options[i].In(client.Setup) {
			texts = append(texts, c.Options[i].Text)
		}
	}
	if client.InOperands && len(c.Operands) > 0 {
		texts = append(texts, c.operands()[1:]...)
	}
	for _, text := range texts {
		a.spend(len(text))
		for _, escape := range sqltext.Escapes(client.Dialect, effect.Plain(text)) {
			a.useEmbedded(c, escape, c.state)
		}
	}
}

func (a *analyzer) useEmbedded(c *command, value program.Argument, s state) {
	switch value.Role {
	case program.Script, program.Words:
		a.runEmbedded(c, value, s)
	case program.URL, program.Host:
		for address := range strings.FieldsFuncSeq(value.Text, separatesAddresses) {
			a.reachEmbedded(address)
		}
	case program.Remote:
		for address := range strings.FieldsFuncSeq(value.Text, separatesAddresses) {
			a.reachRemote(address)
		}
	case program.Read, program.Write:
		a.touch(c.dir, value.Text, accessOf(c, value, walk{}))
	}
}

// reachEmbedded leaves out what is no host: the value of a variable that is unset, and a socket or a file.
func (a *analyzer) reachEmbedded(address string) {
	if address != effect.Unknown && address[0] != '/' && !strings.HasPrefix(address, "file:") {
		a.reach(address)
	}
}

func separatesAddresses(c rune) bool { return c == ' ' || c == ',' || c == '|' }

// runEmbedded runs shell text here, or with the role Words on the other machine.
func (a *analyzer) runEmbedded(c *command, value program.Argument, s state) {
	outer := a.context
	a.in = ""
	a.out = nil
	if value.Role == program.Words {
		s = a.goElsewhere(c)
	}
	// Git marks a credential helper with !, and less marks a filter with |.
	a.child(strings.TrimLeft(value.Text, "!|"), nil, s)
	a.context = outer
}
