package shell

import (
	"path"
	"slices"
	"strings"
)

// The options of zsh that change what a word expands to, by their names in lower case and without underscores.
const (
	splitsWords   = "shwordsplit"
	globsValues   = "globsubst"
	extendedGlobs = "extendedglob"
)

// zshOptionPrefix starts the names under which the state keeps those options.
const zshOptionPrefix = "<zsh>"

// plainOption returns an option's name as zsh compares it, and whether that spelling switches it on.
func plainOption(word string) (name string, isOn bool) {
	name, isNegated := strings.CutPrefix(strings.ReplaceAll(strings.ToLower(word), "_", ""), "no")
	return name, !isNegated
}

func (a *analyzer) setZshOption(word string, sets bool, s *state) {
	name, isOn := plainOption(word)
	isOn = isOn == sets
	switch name {
	case "globdots", "dotglob":
		a.DotGlob = a.DotGlob || isOn
	case splitsWords, globsValues, extendedGlobs:
		if isOn {
			s.set(zshOptionPrefix+name, "on")
		} else {
			s.set(zshOptionPrefix + name)
		}
	}
}

// takeZshOptions reads the options of set, or of zsh itself.
func (a *analyzer) takeZshOptions(words []string, s *state) {
	for len(words) > 0 && words[0] != "--" && strings.IndexAny(words[0], "-+") == 0 {
		word := words[0]
		words = words[1:]
		sets := word[0] == '-'
		switch {
		case strings.HasPrefix(word, "--"):
			a.setZshOption(strings.ReplaceAll(word, "-", ""), true, s)
		case strings.HasSuffix(word, "o") && len(words) > 0:
			a.setZshOption(words[0], sets, s)
			words = words[1:]
		case strings.Contains(word, "y"):
			a.setZshOption(splitsWords, sets, s)
		}
	}
}

// hasZshOption reports whether an option may be on. It may read files, so ask only where the answer matters.
func (a *analyzer) hasZshOption(name string, s *state) bool {
	if v := a.variable(s, zshOptionPrefix+name); v.assigned {
		return len(v.values) > 0
	}
	return a.startupSets(name)
}

// startupSets reports whether the user's start-up files switch an option on. The agent's shell
// keeps such options, and a script gets only those of .zshenv.
func (a *analyzer) startupSets(option string) bool {
	files := []string{".zshenv", ".zprofile", ".zshrc"}
	if a.launched {
		files = files[:1]
	}
	folder, isMoved := a.Machine.LookupEnv("ZDOTDIR")
	if !isMoved {
		folder = a.Machine.Home
	}
	isOption := func(word string) bool {
		name, isOn := plainOption(word)
		return isOn && name == option
	}
	for _, file := range files {
		text := a.storedText(path.Join(folder, file))
		a.spend(len(text))
		for line := range strings.Lines(text) {
			code, _, _ := strings.Cut(line, "#")
			words := strings.Fields(strings.ReplaceAll(code, ";", " "))
			sets := slices.Contains(words, "setopt") || slices.Contains(words, "-o")
			if sets && slices.ContainsFunc(words, isOption) {
				return true
			}
		}
	}
	return false
}
