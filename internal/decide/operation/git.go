package operation

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/gitstate"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/policy"
)

// The subcommands of git that compare files with the index, and those that also bring them up to date.
// None of them prints what is in a file, unless it is given one of the options that follow.
var (
	gitCompares = []string{
		"status", "add", "commit", "describe", "ls-files", "update-index", "diff-files", "diff-index", "submodule",
	}
	gitChecksOut = []string{
		"checkout", "switch", "restore", "reset", "merge", "pull", "rebase", "cherry-pick", "revert", "stash", "bisect",
		"clone", "worktree", "read-tree", "checkout-index", "sparse-checkout",
	}
	gitShows      = []string{"-p", "--patch", "-v", "--verbose", "-F", "--file", "--pathspec-from-file"}
	gitSummarises = []string{"--quiet", "--name-only", "--name-status", "--stat", "--numstat", "--shortstat"}
)

// gitHasSteps are the subcommands that start git again for a part of their work.
var gitHasSteps = []string{
	"stash", "worktree", "merge", "pull", "rebase", "am", "cherry-pick", "revert", "bisect", "clone", "gc",
	"maintenance", "repack", "submodule--helper",
}

var hookManagers = []string{"pre-commit", "pre_commit", "lint-staged", "lefthook"}

func (j *Judge) isGit(p *Process) bool {
	name := path.Base(p.File)
	return (name == "git" || strings.HasPrefix(name, "git-")) && j.isInstalled(p.File)
}

// isInGitFolder reports whether a path is in a repository's own folder, which a bare one need not call .git.
func isInGitFolder(m *machine.Machine, name string) bool {
	if strings.Contains(name, "/.git/") {
		return true
	}
	repository := git.Discover(m, path.Dir(name))
	return repository != nil && machine.Within(repository.Dir, name)
}

// isGitsWork reports whether git is comparing a tracked file, or checking one out.
func (j *Judge) isGitsWork(r *policy.Request, p *Process, a Access, changes bool) bool {
	run := p.run()
	if !j.isGit(p) || run == nil || len(run.Path) == 0 || a.IsFolder {
		return false
	}
	checksOut := slices.Contains(gitChecksOut, run.Path[0])
	compares := slices.Contains(gitCompares, run.Path[0]) || (run.Path[0] == "diff" && run.Has(gitSummarises...))
	if !checksOut && (changes || !compares) {
		return false
	}
	m := r.Policy.Machine
	repository := git.Find(m, path.Dir(a.Real))
	if repository == nil {
		return false
	}
	if !changes {
		return !run.Has(gitShows...) && j.tracked.holds(m, repository, a.Real)
	}
	// The index gets a new file only after git has written it, and git empties a folder before it removes it.
	return !a.Exists || m.IsDir(a.Real) || j.tracked.holds(m, repository, a.Real)
}

// trackedFiles is the index that was read last.
type trackedFiles struct {
	index string
	info  fs.FileInfo
	names []string // sorted
}

// holds takes an index that cannot be read for an empty one.
func (t *trackedFiles) holds(m *machine.Machine, repository *git.Repository, name string) bool {
	index := repository.Dir + "/index"
	info, err := m.FS.Stat(index)
	isSame := err == nil && t.info != nil && index == t.index
	if !isSame || info.Size() != t.info.Size() || !info.ModTime().Equal(t.info.ModTime()) {
		*t = trackedFiles{index: index, info: info}
		t.names, _ = repository.Tracked()
		slices.Sort(t.names)
	}
	rest, _ := machine.Below(repository.Top, name)
	_, isTracked := slices.BinarySearch(t.names, rest)
	return isTracked
}

// isStepOfCaller reports whether a git command is a step of the program that starts it. "git stash" ends with
// "git reset --hard", and a hook manager sets the unstaged changes aside while it checks a commit.
func (j *Judge) isStepOfCaller(caller *Process, command *effect.Run) bool {
	run := caller.run()
	if command.Name != "git" || command.Is("git push") || run == nil {
		return false
	}
	if j.isGit(caller) {
		runsUsersCommand := slices.Contains(caller.Argv, "foreach")
		return len(run.Path) > 0 && slices.Contains(gitHasSteps, run.Path[0]) && !runsUsersCommand
	}
	name, _ := j.identify(caller)
	return slices.Contains(hookManagers, name)
}

// usesOwnRepository reports whether a command is git in a repository that a watched process has made, as a
// test does. A push must also go to such a repository.
func (j *Judge) usesOwnRepository(r *policy.Request, run int) bool {
	effects := &r.Effects().Effects
	command := &effects.Runs[run]
	if command.Name != "git" || command.Elsewhere {
		return false
	}
	m := r.Policy.Machine
	views := gitstate.Views(m, effects, run)
	isOthers := func(view *gitstate.View) bool {
		if !j.isOwnRepository(view.OnDisk()) {
			return true
		}
		return command.Is("git push") && !j.pushesToOwn(m, command, view)
	}
	return len(views) > 0 && !slices.ContainsFunc(views, isOthers)
}

func (j *Judge) isOwnRepository(repository *git.Repository) bool {
	return repository != nil && j.made.covers(repository.Common()+"/objects") && j.isScratch(repository.Top)
}

// pushesToOwn reports whether each place that a push could go to is a repository that a watched process has made.
func (j *Judge) pushesToOwn(m *machine.Machine, push *effect.Run, view *gitstate.View) bool {
	config := view.Config()
	if !view.KnowsConfig() || len(config.Subsections("url")) > 0 || push.Has("--repo", "--receive-pack", "--exec") {
		return false
	}
	remotes := config.Subsections("remote")
	var places []string
	if len(push.Operands) > 0 && !slices.Contains(remotes, push.Operands[0].Text) {
		places = append(places, push.Operands[0].Text)
	}
	for _, remote := range remotes {
		places = slices.Concat(places, config.All("remote."+remote+".url"), config.All("remote."+remote+".pushurl"))
	}
	isOthers := func(place string) bool {
		place = strings.TrimPrefix(place, "file://")
		dir := m.Resolve(m.Join(view.OnDisk().Top, place))
		return strings.Contains(place, ":") || !m.IsDir(dir) || !j.isOwnRepository(git.Discover(m, dir))
	}
	return len(places) > 0 && !slices.ContainsFunc(places, isOthers)
}
