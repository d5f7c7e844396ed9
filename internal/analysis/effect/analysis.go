package effect

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// Analysis is the effects of one line, with the means to find the files that they are about.
type Analysis struct {
	Effects
	// Walker has read the folders that the analysis needed; its bounds are the whole call's.
	Walker filewalk.Walker
	// DotGlob is set when the line makes wildcards match hidden files too.
	DotGlob bool
	// Inherited are the variables that the line uses and has not set. A name may be repeated.
	Inherited []string
	// Written is the text that the line leaves in files, by their clean paths. It may hold [Unknown] pieces.
	Written map[string]string
}

// Matches returns the files that a file's glob matches now.
func (a *Analysis) Matches(file *File) []string {
	if file.Pattern == "" {
		return nil
	}
	return a.Walker.Glob(file.Pattern, a.DotGlob)
}

// Expand returns the words that one of [Run.Words] becomes in a folder.
func (a *Analysis) Expand(dir, word string) []string {
	if !IsGlob(word) || !Known(word) || !Known(dir) {
		return []string{Plain(word)}
	}
	if dependsOnShell(word) {
		a.Guessed = true
	}
	absolute := a.Walker.Machine.Join(dir, word)
	matches := a.Walker.Glob(Pattern(absolute), a.DotGlob)
	if len(matches) == 0 {
		return []string{Plain(word)}
	}
	// The matches of a relative word are relative too.
	folderLength := max(0, len(absolute)-len(word))
	for i := range matches {
		matches[i] = matches[i][folderLength:]
	}
	return matches
}

// dependsOnShell reports whether a glob has a bracket, whose ranges and classes go by the
// locale, or a name such as .*, which matches .. before Bash 5.2.
func dependsOnShell(word string) bool {
	if strings.ContainsRune(word, bracket) {
		return true
	}
	for name := range strings.SplitSeq(word, "/") {
		if IsGlob(name) && name[0] == '.' && glob.Name(Pattern(name), "..") {
			return true
		}
	}
	return false
}
