// Package inlinecode finds the literals in an interpreter's inline code that are handed to a
// call which starts a process, opens a file or fetches a URL. It does not run or fully
// parse the code, so what it finds is a suggestion, and what the code computes is missed.
package inlinecode

import "github.com/guardrail/guardrail/internal/catalog/program"

// Kind is what is done with a literal.
type Kind uint8

// The kinds of use.
const (
	Shell Kind = iota // Words[0] is shell text
	Exec              // Words are a command
	Read
	Write
	Remove
	RemoveTree
	Fetch
	Copy // Words are a source and a destination
	Move
)

// Use is one use of literals.
type Use struct {
	Kind  Kind
	Words []string
	// Adds marks a write that keeps what the file holds.
	Adds bool
}

// Size is roughly the bytes that a use takes up.
func (u Use) Size() (size int) {
	for _, word := range u.Words {
		size += 64 + len(word)
	}
	return size
}

// Scan returns the uses in some code. unknown is written in place of what the code computes.
func Scan(language program.Language, code, unknown string) []Use {
	if language == program.Sed {
		return scanSed(code, unknown)
	}
	s := scanner{
		lexer:     lexer{language: language, rest: code, unknown: unknown},
		code:      code,
		variables: map[string][]string{},
	}
	s.arguments(0, "")
	return s.uses
}
