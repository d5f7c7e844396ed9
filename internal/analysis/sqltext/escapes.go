package sqltext

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Escapes returns what a text has its SQL shell do outside the database: shell text to run, and files
// to read or write. Each has its role.
func Escapes(dialect program.Dialect, text string) []program.Argument {
	var escapes []program.Argument
	l := lexer{syntax: syntaxesOf(dialect)[0], text: strings.TrimPrefix(text, "\uFEFF")}
	var before [2]token
	for t := l.next(); t.kind != endToken; t = l.next() {
		isMySQLWord := l.has(mysqlCommands) && !l.inStatement && t.isWord("SYSTEM SOURCE TEE")
		isMySQLCommand := l.has(mysqlCommands) && t.kind == commandToken && listed(`\! \.`, t.text)
		switch {
		case isMySQLWord || isMySQLCommand:
			line, _, _ := strings.Cut(l.rest(), "\n")
			l.at += len(line)
			escapes = append(escapes, escapeOf(t.text, line))
			continue
		case t.kind == commandToken:
			length := 1 + span(t.text[1:], isLetter)
			if strings.HasPrefix(t.text, `\!`) {
				length++
			}
			escapes = append(escapes, escapeOf(t.text[:length], t.text[length:]))
			continue
		case t.kind == literalToken && l.has(dotCommands) && before[1].isSymbol("("):
			escapes = append(escapes, program.Argument{Text: t.text, Role: roleOfFunction(before[0])})
		}
		before = [2]token{before[1], t}
		l.inStatement = t.kind != terminatorToken
	}
	return slices.DeleteFunc(escapes, func(escape program.Argument) bool { return escape.Role == "" })
}

// escapeOf reads one command of the SQL shell. The role is empty if it stays in the database.
func escapeOf(verb, rest string) program.Argument {
	rest = strings.TrimSpace(rest)
	if verb[0] != '\\' {
		verb = strings.ToLower(verb)
	}
	switch {
	case listed(`\! system .shell .system`, verb):
		return program.Argument{Text: rest, Role: program.Script}
	case listed(`\i \ir \include \include_relative \lo_import \. source .read .import`, verb):
		return fileOrPipe(rest, program.Read)
	case listed(`\o \out \g \gx \w \write tee .output .once .save`, verb):
		return fileOrPipe(rest, program.Write)
	case verb == `\copy`:
		return copyEscape(rest)
	}
	return program.Argument{}
}

// fileOrPipe reads the first word that is no option as a file, or all after a | as shell text.
func fileOrPipe(rest string, role program.Role) program.Argument {
	const quotes = `'";`
	if script, isPipe := strings.CutPrefix(strings.TrimLeft(rest, quotes), "|"); isPipe {
		return program.Argument{Text: strings.TrimRight(script, quotes), Role: program.Script}
	}
	for word := range strings.FieldsSeq(rest) {
		if word[0] != '-' && word != "stdout" {
			return program.Argument{Text: strings.Trim(word, quotes), Role: role}
		}
	}
	return program.Argument{}
}

// copyEscape reads the rest of psql's "\copy t FROM 'file'" or "\copy (…) TO PROGRAM 'command'".
func copyEscape(rest string) program.Argument {
	l := lexer{syntax: syntaxesOf(program.Psql)[0], text: rest}
	depth := 0
	for t := l.next(); t.kind != endToken; t = l.next() {
		switch {
		case t.isSymbol("("):
			depth++
		case t.isSymbol(")"):
			depth--
		case depth == 0 && t.isWord("FROM TO"):
			target := l.rest()
			next := l.next()
			switch {
			case next.isWord("PROGRAM"):
				return program.Argument{Text: l.next().text, Role: program.Script}
			case next.isWord("STDIN STDOUT PSTDIN PSTDOUT"):
				return program.Argument{}
			case t.isWord("FROM"):
				return fileOrPipe(target, program.Read)
			}
			return fileOrPipe(target, program.Write)
		}
	}
	return program.Argument{}
}

// roleOfFunction returns what a function of SQLite's shell or of DuckDB does with its first argument.
func roleOfFunction(name token) program.Role {
	switch {
	case name.isWord("READFILE READ_TEXT READ_BLOB READ_CSV READ_CSV_AUTO READ_JSON READ_JSON_AUTO READ_PARQUET"):
		return program.Read
	case name.isWord("WRITEFILE"):
		return program.Write
	}
	return ""
}
