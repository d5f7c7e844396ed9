package program

import (
	"slices"
	"strings"
	"testing"
)

// A risk that is listed under an alias, or with a capital in its command, would never apply.
func TestRisksAreWellFormed(t *testing.T) {
	for _, table := range riskTables {
		for i := range table {
			row := &table[i]
			for name := range strings.FieldsSeq(row.Names) {
				if Parse([]string{name}).Risks() != row {
					t.Errorf("%s is an alias, or is in an earlier row", name)
				}
			}
			for _, risk := range slices.Concat(row.Drops, row.Reveals) {
				checkRisk(t, row.Names, risk)
			}
		}
	}
}

func checkRisk(t *testing.T, names string, risk Risk) {
	t.Helper()
	for pattern := range strings.FieldsSeq(risk.Commands + " " + risk.Except) {
		if slices.Contains(strings.Split(pattern, "/"), "") || pattern != strings.ToLower(pattern) {
			t.Errorf("%s: %s can match nothing", names, pattern)
		}
	}
	if risk.Check == Always && risk.What == "" && risk.Prints == "" {
		t.Errorf("%s: %q does not say what it loses or shows", names, risk.Commands)
	}
	if risk.Check == IfCodeWipes && risk.Language == NoLanguage {
		t.Errorf("%s: %q has no language", names, risk.Commands)
	}
}
