package approve

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/policy"
)

// gitShowsUnnamed reports whether git could print a file that may not be read. The history
// holds files that the working tree no longer has, so only a list of files, or a look at the commits,
// rules that out.
func (l *line) gitShowsUnnamed(run *effect.Run) bool {
	showsContent := printsContent(run.Invocation)
	if !showsContent && !run.Is("git show") {
		return false
	}
	repository := git.Find(l.Policy.Machine, l.Policy.Machine.Resolve(run.WorkDir))
	if repository == nil {
		return showsContent
	}
	if l.comparesOutside(repository, run) {
		return true
	}
	isInside := l.Policy.Inside(repository.Top)
	if isInside && !l.isRestricted(run.WorkDir) {
		return false
	}
	if !l.namesAnyObject(repository, run) && (!showsContent || namesOnlyFiles(l.Request, run)) {
		return false
	}
	if !isInside || run.Runs > l.settled {
		return true
	}
	if !keepsToIndex(l.Request, run) {
		return !l.historyShowsOnlyAllowed(run)
	}
	if !run.Is("git diff") {
		return false // git grep is an ordinary reader, and nothing has objected to it.
	}
	top := repository.Top
	selection := &filewalk.Selection{Tracked: true}
	tracked := filewalk.Search{Root: top, As: top, Selection: selection, Rules: l.readRules()}
	return len(l.effects.Walker.Find(tracked)) > 0 && !l.historyShowsOnlyAllowed(run)
}

// comparesOutside reports whether git diff is given a path outside its repository. It then compares
// whole folders as with --no-index, of which the analysis knows nothing.
func (l *line) comparesOutside(repository *git.Repository, run *effect.Run) bool {
	m := l.Policy.Machine
	isOutside := func(operand program.Argument) bool {
		return !machine.Within(repository.Top, m.Resolve(m.Join(run.WorkDir, operand.Text)))
	}
	return run.Is("git diff") && !run.Has("--no-index") && slices.ContainsFunc(run.Operands, isOutside)
}

// topsOf returns the paths by which rules know the top of the repository that a folder is in.
func (l *line) topsOf(dir string) (tops []string) {
	for _, form := range slices.Concat(l.FormsOf(dir), l.FormsOf(l.Dir)) {
		if repository := git.Find(l.Policy.Machine, form); repository != nil && !slices.Contains(tops, repository.Top) {
			tops = append(tops, repository.Top)
		}
	}
	return tops
}

// isRestricted reports whether a Read rule could cover a file of the repository that a folder is in.
func (l *line) isRestricted(dir string) bool {
	for _, top := range l.topsOf(dir) {
		for _, paths := range l.readRules() {
			if _, reachesBelow := paths.In(top); reachesBelow || len(paths.Match(top)) > 0 {
				return true
			}
		}
	}
	return false
}

// printsContent reports whether a git command may print the lines of files.
func printsContent(inv *program.Invocation) bool {
	// A setting, or any other option, makes git stash show print a patch.
	namesSummary := inv.Has("--stat", "--numstat", "--shortstat", "--name-only", "--name-status")
	return inv.Takes(program.Object) || inv.Is("git grep") || (inv.Is("git stash show") && !namesSummary)
}

// namesAnyObject reports whether git is given a hash or a tag that may be a file's or a folder's, which it then prints.
func (l *line) namesAnyObject(repository *git.Repository, run *effect.Run) bool {
	takesOnlyCommits := run.Is("git log") || run.Is("git blame")
	printsObjects := run.Is("git show") || run.Is("git grep") || (run.Takes(program.Object) && !takesOnlyCommits)
	if !printsObjects {
		return false
	}
	refs := repository.Refs()
	for _, operand := range run.Operands {
		if operand.Role == program.Pattern || operand.Index > run.Dashes {
			continue
		}
		revisions, _, _ := strings.Cut(operand.Text, ":")
		for revision := range strings.SplitSeq(revisions, "..") {
			name, _ := git.CutSteps(strings.TrimLeft(revision, ".^"))
			if mayBeHash(name) || mayBeTag(refs, name) {
				return true
			}
		}
	}
	return refs.Err != nil
}

// mayBeTag reports whether a name is that of a ref which, unlike a branch, may be any object.
func mayBeTag(refs *git.Refs, name string) bool {
	return slices.ContainsFunc([]string{name, "refs/" + name, git.Tags + name}, func(full string) bool {
		isBranch := strings.HasPrefix(full, git.Heads) || strings.HasPrefix(full, git.Remotes)
		if isBranch || !strings.HasPrefix(full, "refs/") {
			return false
		}
		_, exists := refs.Resolve(full)
		return exists
	})
}

// mayBeHash reports whether a name is a hash, or ends in one as v1-2-g3abc does.
func mayBeHash(name string) bool {
	const shortest = 4
	if at := strings.LastIndex(name, "-g"); at >= 0 {
		name = name[at+len("-g"):]
	}
	return len(name) >= shortest && strings.Trim(strings.ToLower(name), "0123456789abcdef") == ""
}

// namesOnlyFiles reports whether git is limited to files that appear in the line, each by its own name.
func namesOnlyFiles(r *policy.Request, run *effect.Run) bool {
	followsLines := run.Has("-L") && !run.Is("git blame")
	// Before the subcommand, -C names a folder.
	findsCopies := slices.ContainsFunc(run.Options, func(o program.Option) bool { return o.Depth > 0 && o.Is("-C") })
	if followsLines || findsCopies || run.Has("--follow", "--full-diff", "--find-copies", "--find-copies-harder") {
		return false
	}
	files := 0
	for _, operand := range run.Operands {
		if operand.Role == program.Pattern {
			continue
		}
		if strings.ContainsAny(operand.Text, `*?[\`) {
			return false
		}
		followsDashes := operand.Index > run.Dashes
		if strings.Contains(operand.Text, ":") {
			// After --, a colon starts the magic of a pathspec.
			return !followsDashes && printsOnlyObjectPaths(run)
		}
		if isFile(r, run.WorkDir, operand.Text) {
			files++
			continue
		}
		// Revisions come first. Anything else is a folder, or a file that is gone.
		if files > 0 || followsDashes || exists(r, run.WorkDir, operand.Text) {
			return false
		}
	}
	return files > 0
}

// printsOnlyObjectPaths reports whether every operand is a REV:path, which prints a file or lists a
// folder. A revision beside it would show its whole commit.
func printsOnlyObjectPaths(run *effect.Run) bool {
	if !run.Is("git show") && !run.Is("git cat-file") {
		return false
	}
	isOther := func(operand program.Argument) bool { return !isObjectPath(operand.Text) }
	return !slices.ContainsFunc(run.Operands, isOther)
}

// isObjectPath reports whether a word is REV:path, and not the search :/text.
func isObjectPath(word string) bool {
	_, name, found := strings.Cut(word, ":")
	return found && !strings.HasPrefix(name, "/") && !strings.ContainsAny(word, "{*?[(!^")
}

func exists(r *policy.Request, dir, name string) bool {
	return r.Policy.Machine.Exists(r.Policy.Machine.Join(dir, name))
}

func isFile(r *policy.Request, dir, name string) bool {
	info, err := r.Policy.Machine.FS.Stat(r.Policy.Machine.Join(dir, name))
	return err == nil && info.Mode().IsRegular()
}

// keepsToIndex reports whether git reads only files that the index lists now.
func keepsToIndex(r *policy.Request, run *effect.Run) bool {
	readsWorkingTree := run.Is("git diff") || run.Is("git grep")
	if !readsWorkingTree || run.Has("--staged", "--cached", "--no-index") {
		return false
	}
	return !slices.ContainsFunc(run.Operands, func(operand program.Argument) bool {
		isPath := operand.Index > run.Dashes || exists(r, run.WorkDir, operand.Text)
		isMagic := run.Is("git grep") && strings.ContainsAny(operand.Text, ":*?[")
		return operand.Role != program.Pattern && (!isPath || isMagic)
	})
}
