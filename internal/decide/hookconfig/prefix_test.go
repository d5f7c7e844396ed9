package hookconfig

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Whatever a path or a user's prefix holds, the script is read back as it was written.
func FuzzPrefix(f *testing.F) {
	f.Add("/usr/bin/guardrail", "", true)
	f.Add("/it's $(here)/*", "~/a b --flag=\"; exit", false)
	f.Fuzz(func(t *testing.T, program, chain string, observe bool) {
		text := program + chain
		isUnprintable := func(c rune) bool { return !unicode.IsPrint(c) }
		isPlain := utf8.ValidString(text) && !strings.ContainsFunc(text, isUnprintable)
		if !isPlain {
			return
		}
		want := Prefix{Program: "/" + program + "/guardrail", Chain: chain, Replaces: chain, IsHooked: observe}
		want.Observe = observe
		files := &machine.Memory{}
		files.AddFile("/prefix", want.Script(), 0o755)
		if got, isWhole := ReadPrefix(&machine.Machine{FS: files}, "/prefix"); got != want || !isWhole {
			t.Errorf("got %+v from %s", got, want.Script())
		}
	})
}
