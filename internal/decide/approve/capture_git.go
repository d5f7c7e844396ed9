package approve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/policy"
)

// idPrefix starts each stand-in for the id of a commit.
const idPrefix = "c0111117c0111117c0111117c0111117"

// gitOutputs returns all that a git command may print, or nil. Any may fail, and print nothing.
func (l *line) gitOutputs(run *effect.Run) []string {
	if !effect.Known(run.Dir) {
		return nil
	}
	c, ok := l.enterRepository(command{dir: run.Dir, argv: run.Argv})
	if !ok {
		return nil
	}
	switch strings.Join(c.argv[1:], " ") {
	case "rev-parse --show-toplevel":
		return l.topOutputs(c.dir)
	case "branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD":
		l.branchRuns = append(l.branchRuns, run.Command())
		return l.branchOutputs(c.dir)
	}
	inv := program.Parse(c.argv)
	if inv.Is("git log") {
		return l.logOutputs(c.dir, inv)
	}
	if slices.Contains(c.argv, "--") {
		return nil // rev-parse prints it again.
	}
	return l.commitOutputs(inv)
}

// logOutputs is [line.gitOutputs] for the id of the last commit, or of the last that has changed some files.
func (l *line) logOutputs(dir string, inv *program.Invocation) []string {
	format, _ := inv.Value("--format", "--pretty")
	count, _ := inv.Value("-n")
	printsID := program.Lists("%H %h format:%H format:%h", format)
	printsOne := inv.Has("-1") || count == "1"
	namesRevision := len(inv.Operands) > 0 && inv.Operands[0].Index < inv.Dashes
	repository := l.repositoryAt(dir)
	if !printsID || !printsOne || len(inv.Options) != 2 || namesRevision {
		return nil
	}
	if repository == nil {
		return nil
	}
	if config := repository.Config(); config.Err != nil || config.Last("log.showsignature").IsTrue() {
		return nil // Git would print what gpg says too.
	}
	if len(inv.Operands) > 0 {
		return []string{l.standIn("", "HEAD"), ""}
	}
	return []string{l.standIn("HEAD"), ""}
}

// standIn returns a new word for the id of a revision, or of the merge base of two. With
// an empty first one, it is any ancestor of the second.
func (l *line) standIn(revisions ...string) string {
	if l.origins == nil {
		l.origins = map[string][]string{}
	}
	id := fmt.Sprintf("%s%08d", idPrefix, len(l.origins))
	l.origins[id] = revisions
	return id
}

func (l *line) topOutputs(dir string) []string {
	repository := l.repositoryAt(dir)
	if repository == nil || !isPlainName(repository.Top) {
		return nil
	}
	if config := repository.Config(); config.Err != nil || config.Get("core.worktree") != "" {
		return nil
	}
	return []string{repository.Top, ""}
}

func (l *line) branchOutputs(dir string) []string {
	repository := l.repositoryAt(dir)
	if repository == nil {
		return nil
	}
	branch, err := repository.Head()
	if err != nil || !isPlainName(branch) {
		return nil
	}
	// Git writes more of a name that a tag has too, and HEAD for a branch without commits.
	return []string{branch, "heads/" + branch, "refs/heads/" + branch, "HEAD", ""}
}

// commitOutputs is [line.gitOutputs] for a command that prints the id of one object.
func (l *line) commitOutputs(inv *program.Invocation) []string {
	var revisions []string
	for _, operand := range inv.Operands {
		if !isOneRevision(operand.Text) {
			return nil
		}
		revisions = append(revisions, operand.Text)
	}
	isMergeBase := inv.Is("git merge-base") && len(revisions) == 2 && len(inv.Options) == 0
	isTip := inv.Is("git rev-list") && len(revisions) == 1 && inv.Has("-1") && len(inv.Options) == 1
	isParsed := inv.Is("git rev-parse") && len(revisions) == 1 && hasOnly(inv, "--short --verify -q --quiet")
	if !isMergeBase && !isTip && !isParsed {
		return nil
	}
	outputs := []string{l.standIn(revisions...), ""}
	if isParsed {
		outputs = append(outputs, revisions[0]) // It prints a word that is no revision as it is.
	}
	return outputs
}

// isOneRevision reports whether a word is a name with steps such as ~2 after it, and no range, path or search.
func isOneRevision(word string) bool {
	name, steps := git.CutSteps(word)
	isName := (isPlainName(name) && !strings.Contains(name, "..")) || name == "@{u}" || name == "@{upstream}"
	return isName && strings.Trim(steps, "~^0123456789") == ""
}

func holdsID(word string) bool { return strings.Contains(word, idPrefix) }

// captureHolds reports whether what was assumed of the captures is enough for a run, and its reason.
func (l *line) captureHolds(at int, reason policy.Reason) bool {
	run := &l.effects.Runs[at]
	if slices.Contains(l.branchRuns, at) {
		l.reliesOnOrder = true
		return !l.ranOthers && at < l.settled
	}
	if !slices.ContainsFunc(run.Argv, holdsID) || run.Name == "echo" {
		return true
	}
	// To any other program an id is the name of a file, which is not known.
	takesRevisions := run.Name == "git" && !run.Has("--no-index") && !holdsID(run.WorkDir)
	return takesRevisions || l.trusted[run.Offset] || (reason.Entry != nil && run.Name == "gh")
}
