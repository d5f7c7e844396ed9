package makefile

import (
	"path"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
	"github.com/guardrail/guardrail/internal/base/glob"
)

const wildcards = "*?["

// pathFunction is $(wildcard), $(realpath) or $(abspath).
func (m *maker) pathFunction(function, names string) string {
	return m.mapWords(names, func(name string) string {
		if function == "abspath" {
			return m.path(name)
		}
		if !effect.Known(m.path(name)) {
			return effect.Unknown
		}
		matches := m.glob(name)
		m.missedFile = m.missedFile || matches == nil
		if function == "realpath" && matches != nil {
			return m.Machine.Resolve(m.path(name))
		}
		return strings.Join(matches, " ")
	})
}

// glob returns the files that a name with wildcards matches.
func (m *maker) glob(name string) []string {
	if strings.HasPrefix(name, "~/") {
		name = m.path(name)
	}
	first := strings.IndexAny(name, wildcards)
	if first < 0 {
		needsFolder := strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/.")
		if !m.exists(name) || (needsFolder && !m.Machine.IsDir(m.path(name))) {
			return nil
		}
		return []string{name}
	}
	dir, _ := path.Split(name[:first])
	segment, rest, hasRest := strings.Cut(name[len(dir):], "/")
	if !m.Spend(recipe.FileCost) || !m.Enter() {
		return nil
	}
	defer m.Leave()
	var matches []string
	for _, entry := range m.Machine.List(m.path(dir + ".")) {
		isHidden := entry.Name()[0] == '.' && segment[0] != '.'
		if isHidden || !m.Spend(recipe.ItemCost+len(segment)) || !glob.Name(segment, entry.Name()) {
			continue
		}
		if !hasRest {
			matches = append(matches, dir+entry.Name())
		} else if !entry.Type().IsRegular() {
			matches = append(matches, m.glob(dir+entry.Name()+"/"+rest)...)
		}
	}
	return matches
}

// fileNames returns the names in a rule or an include. A wildcard that matches nothing stays as it is.
func (m *maker) fileNames(text string) []string {
	words := m.words(text)
	for i, word := range words {
		words[i] = cleanName(word)
	}
	if !strings.ContainsAny(text, wildcards) {
		return words
	}
	var names []string
	for _, word := range words {
		var matches []string
		if strings.ContainsAny(word, wildcards) && effect.Known(word) {
			matches = m.glob(word)
		}
		if matches == nil {
			names = append(names, word)
		}
		names = append(names, matches...)
	}
	return names
}

func (m *maker) exists(name string) bool {
	_, found := m.modified(name)
	return found
}

// modified returns when a file was last changed, and whether there is one.
func (m *maker) modified(name string) (time.Time, bool) {
	file := m.path(name)
	if !effect.Known(file) || !m.Spend(recipe.FileCost) {
		return time.Time{}, false
	}
	if info, err := m.Machine.FS.Stat(file); err == nil {
		return info.ModTime(), true
	}
	return time.Time{}, m.IsWritten(file)
}

// searchPath is a vpath line: the folders in which to look for some files.
type searchPath struct {
	pattern pattern
	dirs    []string
}

func (m *maker) addSearchPath(files, dirs string) {
	list := strings.FieldsFunc(dirs, func(c rune) bool { return c == ':' || c == ' ' || c == '\t' })
	if len(list) > 0 {
		m.searchPaths = append(m.searchPaths, searchPath{pattern: parsePattern(files), dirs: list})
	}
}

// locate returns the name under which a file is found in the folder or on a search path.
func (m *maker) locate(name string) (located string, modified time.Time, found bool) {
	modified, found = m.modified(name)
	if found || path.IsAbs(name) {
		return name, modified, found
	}
	for _, search := range m.searchPaths {
		_, applies := search.pattern.match(name)
		for i := 0; m.Spend(1) && applies && i < len(search.dirs); i++ {
			located = path.Join(search.dirs[i], name)
			modified, found = m.modified(located)
			if found {
				return located, modified, true
			}
		}
	}
	return name, modified, false
}
