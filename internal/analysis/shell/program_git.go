package shell

import (
	"strings"

	"github.com/guardrail/guardrail/internal/base/git"
)

// gitObject returns the path in REV:path, which is relative to the top of the repository
// unless it starts with a dot. Any other word is a path or a revision as it is.
func (a *analyzer) gitObject(dir, word string) string {
	_, name, hasColon := strings.Cut(word, ":")
	isPathspec := git.IsExclusion(word) || strings.HasPrefix(word, ":(")
	if !hasColon || isPathspec {
		return word
	}
	if len(name) > 1 && name[1] == ':' {
		name = name[2:] // a stage, as in :2:path
	}
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		return name
	}
	if repository := git.Find(a.Machine, dir); repository != nil {
		return repository.Top + "/" + name
	}
	return name
}

func (a *analyzer) gitOutput(c *command) string {
	switch {
	case c.Is("git rev-parse") && c.words[len(c.words)-1] == "--show-toplevel":
		if repository := git.Find(a.Machine, c.dir); repository != nil {
			return repository.Top + "\n"
		}
	case c.Is("git ls-files") && !c.Has("--stage"):
		return a.listWalk(c)
	case searchesIndex(c):
		return a.searchOutput(c)
	}
	return a.gitHeadOutput(c)
}
