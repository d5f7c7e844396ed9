package prefix

import (
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	setUp = `source /s.sh 2>/dev/null || true && { 'eval' 'set-up'; } >/dev/null || :`
	tail  = " && pwd -P >| /tmp/claude-1-cwd"
)

func TestUnwrap(t *testing.T) {
	for text, want := range map[string]string{
		setUp + ` && eval 'echo '"'"'a b'"'"' "$HOME"' < /dev/null` + tail: `echo 'a b' "$HOME"`,
		setUp + " && eval 'cat <<E\nx\nE'" + tail:                          "cat <<E\nx\nE",
		"export A=1\n" + setUp + ` && eval "echo \$A"` + tail:              "echo $A",
		`eval ls` + tail:                         "ls",
		`eval 'git push'`:                        "",
		`eval 'git push' && true` + tail:         "",
		`eval "git push $(cat remote)"` + tail:   "",
		`eval "git push $REMOTE"` + tail:         "",
		`eval 'git push' 'and more'` + tail:      "",
		`eval 'git push` + tail:                  "",
		`echo "eval 'git push'` + tail + `" end`: "",
		"":                                       "",
	} {
		got, output := unwrap(text)
		if got != want || (want != "" && output != "/tmp/claude-1-cwd") {
			t.Errorf("%s: got %q and %q, want %q", text, got, output, want)
		}
	}
}

func FuzzUnwrap(f *testing.F) {
	f.Add("git push")
	f.Add("echo 'a' && eval 'b'" + tail)
	f.Fuzz(func(t *testing.T, line string) {
		unwrap(line + tail)
		got, _ := unwrap(setUp + " && eval '" + strings.ReplaceAll(line, "'", `'"'"'`) + "'" + tail)
		if got != line && utf8.ValidString(line) && !strings.ContainsAny(line, "\x00\r") {
			t.Errorf("got %q, want %q", got, line)
		}
	})
}
