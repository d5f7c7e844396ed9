package main

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

// contents returns what an archive holds, with stand-ins for the binaries.
func contents(t *testing.T) []file {
	t.Helper()
	docs, err := documents("v1.2.3")
	check(t, err)
	for _, name := range programs {
		docs = append(docs, file{name: name, data: []byte("odd"), mode: executable})
	}
	return docs
}

func TestArchivesAreReproducible(t *testing.T) {
	first := contents(t)
	second := contents(t)
	for name, pack := range map[string]func([]file) ([]byte, error){"tar": tarred, "zip": zipped} {
		one, oneErr := pack(first)
		other, otherErr := pack(second)
		check(t, errors.Join(oneErr, otherErr))
		if !bytes.Equal(one, other) {
			t.Errorf("two builds of the %s differ", name)
		}
	}
}

func TestManPagesHaveEveryFlag(t *testing.T) {
	files := contents(t)
	i := slices.IndexFunc(files, func(f file) bool { return f.name == "man/guardrail-check.1" })
	if i < 0 || !bytes.Contains(files[i].data, []byte("allowedTools")) {
		t.Error("the man page of check lacks Claude Code's flags")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
