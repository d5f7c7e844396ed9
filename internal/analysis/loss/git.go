package loss

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/gitstate"
	"github.com/guardrail/guardrail/internal/base/git"
)

// gitCommand is a git command at work in one checkout.
type gitCommand struct {
	*world
	run      *effect.Run
	index    int
	checkout *checkout
	refs     *refs
	dir      string
	// operands are the words after the subcommand, apart from options and with globs expanded.
	operands []string
	// beforeDashes is how many of them come before a --.
	beforeDashes int
}

// applyGit runs a git command, and reports whether that covers its effects on files.
func (w *world) applyGit(index int) bool {
	run := &w.Runs[index]
	subcommand := run.Word(0)
	savesDiff := subcommand == "diff" && w.outputOf(index) != ""
	switch {
	case subcommand == "clone" || subcommand == "init":
		w.hasCloned = true
		return true
	case subcommand == "mv":
		return false
	case !run.MovesContent() && !savesDiff:
		return false
	}
	for _, g := range w.gitCommands(index) {
		g.apply()
	}
	return true
}

func (g *gitCommand) apply() {
	switch g.run.Word(0) {
	case "add":
		g.add()
	case "commit":
		g.commit()
	case "diff", "bundle", "format-patch":
		g.export()
	case "checkout", "switch":
		g.checkOut()
	case "restore":
		g.restore()
	case "reset":
		g.reset()
	case "checkout-index", "read-tree", "filter-repo":
		g.plumbing()
	case "apply":
		g.applyInReverse()
	case "clean":
		g.clean()
	case "rm":
		g.rm()
	case "stash":
		g.stash()
	case "branch":
		g.branch()
	case "tag":
		g.tag()
	case "update-ref":
		g.updateRef()
	case "reflog":
		g.reflog()
	case "merge", "rebase", "cherry-pick", "pull":
		g.merge()
	case "fetch":
		g.fetch()
	case "push":
		g.push()
	case "worktree":
		g.worktree()
	case "submodule":
		g.submodule()
	}
}

// gitCommands returns a command in each checkout that it works in, and that may hold work.
func (w *world) gitCommands(index int) (commands []*gitCommand) {
	run := &w.Runs[index]
	if strings.Contains(run.WorkDir, effect.Scratch) || w.isNewCheckout(run.WorkDir) {
		return nil
	}
	repository, isKnown := gitstate.Locate(w.disk.machine, &w.Effects, index)
	if !isKnown && surelyDiscards(run) {
		w.unknown = "works in a repository that cannot be known beforehand"
	}
	if !isKnown || repository == nil {
		return nil
	}
	c := w.disk.checkout(repository)
	if w.disk.zoneOf(c.Top) == temporary || w.isRemoved(c.Dir) {
		return nil
	}
	g := w.newGitCommand(index, c, w.disk.machine.Resolve(run.WorkDir))
	if w.isForEachSubmodule(run) {
		return g.inSubmodules(git.Pathspecs{})
	}
	return []*gitCommand{g}
}

// surelyDiscards leaves out the commands that nearly always only switch branches.
func surelyDiscards(run *effect.Run) bool {
	if run.Is("git checkout") || run.Is("git switch") {
		return run.Has("-f") || run.Dashes < len(run.Argv) || run.Word(1) == "."
	}
	return run.Discards() && !run.Inferred
}

// isNewCheckout reports whether a folder is not on the disk, and so holds no work of git's. One that
// the line only makes with mkdir belongs to the checkout around it.
func (w *world) isNewCheckout(dir string) bool {
	if !effect.Known(dir) {
		return false
	}
	dir = w.disk.machine.Resolve(dir)
	if w.disk.machine.IsDir(dir) && !w.isRemoved(dir) {
		return false
	}
	return !w.made[dir] || w.hasCloned
}

func (w *world) isForEachSubmodule(run *effect.Run) bool {
	for parent := run.Parent; parent != noRun; parent = w.Runs[parent].Parent {
		if w.Runs[parent].Is("git submodule foreach") {
			return true
		}
	}
	return false
}

func (w *world) newGitCommand(index int, c *checkout, dir string) *gitCommand {
	run := &w.Runs[index]
	g := &gitCommand{world: w, run: run, index: index, checkout: c, refs: w.refsOf(c), dir: dir}
	g.operands = slices.Clone(run.Path)
	g.beforeDashes = len(g.operands)
	for _, operand := range run.Operands {
		g.operands = append(g.operands, w.Expand(run.Dir, run.Words[operand.Index])...)
		if operand.Index < run.Dashes {
			g.beforeDashes = len(g.operands)
		}
	}
	g.operands = g.operands[1:]
	g.beforeDashes = max(0, g.beforeDashes-1)
	return g
}

// inSubmodules returns the command in each submodule that some pathspecs pick, and that is checked out.
func (g *gitCommand) inSubmodules(specs git.Pathspecs) (commands []*gitCommand) {
	for _, entry := range g.checkout.index() {
		if !entry.IsSubmodule() || !specs.Match(entry.Path) {
			continue
		}
		top := g.checkout.absolute(entry.Path)
		if c := g.disk.folder(top).checkout; c != nil && c.Top == top {
			commands = append(commands, g.newGitCommand(g.index, c, top))
		}
	}
	return commands
}

// has reports whether the subcommand has any of some options. Git's own -c and -C come before it.
func (g *gitCommand) has(names ...string) bool {
	for _, option := range g.run.Options {
		isOwn := option.Depth > 0 || len(g.run.Path) == 0
		if isOwn && slices.ContainsFunc(names, option.Is) {
			return true
		}
	}
	return false
}

func (g *gitCommand) operand(i int) string { return itemAt(g.operands, i) }

// operandsOrHere returns the pathspecs of a command that works below its folder unless it is given some.
func (g *gitCommand) operandsOrHere() []string {
	if len(g.operands) == 0 {
		return []string{"."}
	}
	return g.operands
}

// pathspecs reads some operands. An unknown piece may be anything, and puts the command in doubt.
func (g *gitCommand) pathspecs(words []string) git.Pathspecs {
	words = slices.Clone(words)
	if g.has("--pathspec-from-file") {
		words = append(words, effect.Unknown)
	}
	for i, word := range words {
		if effect.Known(word) {
			continue
		}
		g.doubt = true
		words[i] = effect.Fill(word, "*")
		if effect.StartsUnknown(word) {
			words[i] = ":/" + words[i]
		}
	}
	return g.checkout.ParsePathspecs(g.dir, words)
}

func (g *gitCommand) head() head { return g.refs.heads[g.checkout.Dir] }

func (g *gitCommand) headCommit() git.ID { return g.refs.valueOf(g.head()) }

// setHead checks out a branch, or a commit.
func (g *gitCommand) setHead(next head) {
	old := g.head()
	if old.branch == "" {
		g.refs.drop(tip{id: old.detached, name: "the detached HEAD"})
	}
	next.previous = old.branch
	g.refs.heads[g.checkout.Dir] = next
}

// moveHead gives the current branch a value.
func (g *gitCommand) moveHead(id git.ID) {
	if branch := g.head().branch; branch != "" {
		g.refs.set(git.Heads+branch, id, g.doubt)
	} else {
		g.setHead(head{detached: id})
	}
}
