package approve

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/policy"
)

// A repository's configuration can run code. So git is approved only in the repository that the call starts in.

// approveGit is [line.approveCommand] for git in any folder of the repository, and for all its local readers.
func (l *line) approveGit(r *policy.Request, run *effect.Run, c command) (policy.Reason, bool) {
	c, ok := l.enterRepository(withoutSystemFolder(c))
	isElsewhere := run.WorkDir != l.Dir
	if !ok || (isElsewhere && l.mayHaveMadeRepository()) {
		return policy.Reason{}, false
	}
	l.reliesOnOrder = l.reliesOnOrder || isElsewhere
	there := *r
	there.Dir = c.dir
	if reason, ok := approveAsWritten(&there, c); ok {
		return reason, true
	}
	return onlyReads, l.readsLocally(c)
}

// enterRepository returns a git command without -C and --no-pager, in the folder where it works. It reports
// false if the command has other options of git's own, or if that folder is in another repository.
func (l *line) enterRepository(c command) (command, bool) {
	m := l.Policy.Machine
	if c.argv[0] != "git" {
		return c, false
	}
	args := c.argv[1:]
	for len(args) > 1 && program.Lists("-C -P --no-pager", args[0]) {
		if args[0] == "-C" {
			c.dir = m.Resolve(m.Join(c.dir, args[1]))
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || (!isPlainName(args[0]) && args[0] != "--version") {
		return c, false
	}
	c.argv = slices.Concat([]string{"git"}, args)
	if c.dir == l.Dir {
		return c, true
	}
	top, found := l.checkoutOf(c.dir)
	own, _ := l.checkoutOf(l.Dir)
	return c, found && top == own && l.mayRead(c.dir)
}

// checkoutOf returns the top of the working tree that git finds from a folder, if that is certain.
func (l *line) checkoutOf(dir string) (top string, found bool) {
	m := l.Policy.Machine
	dir = m.Resolve(dir)
	repository := git.Find(m, dir)
	if repository == nil || !m.IsDir(dir) {
		return "", false
	}
	// With a HEAD, git may take a folder itself for a repository. Its other parts can be anywhere.
	for ; dir != repository.Top; dir = path.Dir(dir) {
		if m.Exists(dir+"/HEAD") || m.IsLink(dir+"/HEAD") {
			return "", false
		}
	}
	return repository.Top, true
}

// repositoryAt returns the repository that git uses in a folder, if its files say all about it.
func (l *line) repositoryAt(dir string) *git.Repository {
	m := l.Policy.Machine
	for name := range strings.FieldsSeq(repositoryVariables) {
		if m.Getenv(name) != "" {
			return nil
		}
	}
	top, found := l.checkoutOf(dir)
	if !found {
		return nil
	}
	return git.Find(m, top)
}

// repositoryVariables make git use other parts than those that it would find.
const repositoryVariables = `GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_NAMESPACE
	GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_GRAFT_FILE GIT_REPLACE_REF_BASE GIT_ICASE_PATHSPECS`

// pathspecFilter returns a test that passes at least the files that some pathspecs pick, by their names from the top.
func (l *line) pathspecFilter(repository *git.Repository, dir string, words []string) (func(string) bool, bool) {
	m := l.Policy.Machine
	dir = m.Resolve(dir)
	for _, word := range words {
		isInside := machine.Within(repository.Top, path.Clean(m.Join(dir, word)))
		hasMagic := strings.HasPrefix(word, ":") || strings.ContainsAny(word, `[?\`)
		if !isInside || hasMagic {
			return nil, false
		}
	}
	return repository.ParsePathspecs(dir, words).Match, true
}

// mayHaveMadeRepository reports whether the line may turn a folder into a repository before git runs there.
func (l *line) mayHaveMadeRepository() bool {
	writes := func(file effect.File) bool { return file.Access != effect.Reads && !l.scratch[file.Path] }
	return l.ranOthers || slices.ContainsFunc(l.effects.Files, writes)
}

// countSettled returns [line.settled].
func (l *line) countSettled() int {
	for i := range l.effects.Runs {
		usesGit := program.Lists("git gh glab", l.effects.Runs[i].Name)
		if !usesGit || does.ReadOnly(l.Policy.Machine, &l.effects.Effects, i) == does.Yes {
			continue
		}
		if l.concurrent {
			return 0
		}
		return i
	}
	return len(l.effects.Runs)
}
