package program

import (
	"slices"
	"strings"
	"testing"
)

// A use for a program that does not point to it would never apply.
func TestUsesAreWellFormed(t *testing.T) {
	for _, row := range slices.Concat(tables[:]...) {
		if row.Harmless == nil {
			continue
		}
		if slices.ContainsFunc(row.Harmless.Local, func(use Use) bool { return use.Only == "" }) {
			t.Errorf("%s: a local use does not list its options", row.Names)
		}
		for _, use := range slices.Concat(row.Harmless.ReadOnly, row.Harmless.DryRuns, row.Harmless.Local) {
			for name := range strings.FieldsSeq(use.For) {
				found := lookup(name)
				if found.canonical != name || found.program.Harmless != row.Harmless {
					t.Errorf("a use of %s is for %s", row.Names, name)
				}
			}
			for pattern := range strings.FieldsSeq(use.Commands + " " + use.Except) {
				if slices.Contains(strings.Split(pattern, "/"), "") {
					t.Errorf("%s: %s has an empty segment", row.Names, pattern)
				}
			}
			if use.Check == CheckSQL && row.SQL == nil {
				t.Errorf("%s does not say where its SQL is", row.Names)
			}
		}
	}
}
