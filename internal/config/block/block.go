// Package block reads the "guardrail" key of a settings file: the entries, which say what plain
// rules cannot, and the waivers. Claude Code ignores that key.
//
// What is not understood never switches a deny or ask entry off, and never lets an allow entry
// or a waiver apply.
package block

import (
	"slices"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Key is the settings key that holds the block.
const Key = "guardrail"

// Block is what one settings file has under [Key].
type Block struct {
	Entries []*Entry
	Waivers []*Waiver
	// Problems say what is not understood, and what is done about it.
	Problems []*diag.Problem
	// Unreadable are those of the problems that hide which calls an entry is meant to stop.
	Unreadable []*diag.Problem
	// NotApplied are those of the problems that only keep an allow entry or a waiver from applying.
	NotApplied []*diag.Problem
}

// Lists returns the keys of a block.
func Lists() []string { return []string{"deny", "ask", "allow", "waive"} }

// EntryFields returns the keys of an entry.
func EntryFields() []string { return []string{"rule", "except", "when", "unless", "reason"} }

// WaiverFields returns the keys of a waiver.
func WaiverFields() []string { return []string{"rule", "for", "reason"} }

// Entry is one item of the deny, ask or allow list.
type Entry struct {
	Verdict  rule.Verdict
	Position diag.Position
	*rule.Origin
	// Rules are as written. Those that are malformed are marked as skipped.
	Rules []*rule.Rule
	// Except are taken out of this entry alone.
	Except []*rule.Rule
	// When must all hold. Unless lifts the entry if it is not empty and all of it holds.
	When, Unless []Test
	// Reason is the team's own words.
	Reason string
}

// Waiver lifts guardrail's objection under some rules of the same file, for some commands.
type Waiver struct {
	Position diag.Position
	*rule.Origin
	Rules  []*rule.Rule
	For    []*rule.Rule
	Reason string
}

// Names reports whether a deny or ask rule is one of those that the waiver is about.
func (w *Waiver) Names(r *rule.Rule) bool {
	isSame := func(named *rule.Rule) bool {
		return named.Text == r.Text || (named.Tool == r.Tool && named.Spec == r.Spec)
	}
	return r.File == w.File && r.Scope == w.Scope && slices.ContainsFunc(w.Rules, isSame)
}

// Test is one fact of a condition, with the values of which it must have any.
type Test struct {
	// Fact is empty for a test that is not understood, of which nobody can say whether it holds.
	Fact     Fact
	Values   []string
	Position diag.Position
	// Written is what the file has for a test that is not understood.
	Written *jsondoc.Value
}

// Fact is something about a command that a condition can test.
type Fact string

// The facts.
const (
	Folder  Fact = "folder"
	Branch  Fact = "branch"
	Context Fact = "context"
	Does    Fact = "does"
)

// Facts returns the names of the facts.
func Facts() []string { return []string{string(Folder), string(Branch), string(Context), string(Does)} }

// The values of [Does].
const (
	ReadOnly    = "read-only"    // for certain changes nothing, and prints no credential
	LoseWork    = "lose-work"    // destroys content that exists nowhere else
	PrintSecret = "print-secret" // shows the agent a credential
	DropData    = "drop-data"    // wipes a database, a table, a volume or a disk
)

// Consequences returns the values that [Does] can have.
func Consequences() []string { return []string{ReadOnly, LoseWork, PrintSecret, DropData} }
