// Package does answers whether a command or a tool call has a consequence, such as "read-only".
// What it knows about each program is data in package program.
package does

// Answer is whether a command has a consequence. The zero value is Unknown.
type Answer uint8

// The answers.
const (
	Unknown Answer = iota // a word that cannot be known decides it
	No
	Yes
)

// Finding is an answer with what is behind it.
type Finding struct {
	Answer Answer
	// What is a clause that names what would be lost or shown, or why that is not known. It holds no secret.
	What string
	// Hint is the safe way to do the work.
	Hint string
}

func (a Answer) String() string {
	switch a {
	case No:
		return "no"
	case Yes:
		return "yes"
	}
	return "unknown"
}

func yesIf(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}

// And is No if either is, and Yes if both are.
func (a Answer) And(other Answer) Answer {
	if a == No || other == Yes {
		return a
	}
	return other
}

// or is Yes if either is, and No if both are.
func (a Answer) or(other Answer) Answer {
	if a == Yes || other == No {
		return a
	}
	return other
}

func (a Answer) not() Answer {
	if a == Unknown {
		return Unknown
	}
	return yesIf(a == No)
}
