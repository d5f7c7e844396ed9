package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/author/diff"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// comparing is one run of the diff command.
type comparing struct {
	*app
	scope, format, failOn string
	json                  bool
	revisions             []*diff.Revision
	pairs                 []diff.Pair
}

// operand is OLD or NEW.
type operand struct {
	name string // as it was given; empty for the working tree
	kind operandKind
}

type operandKind int

const (
	fileOperand operandKind = iota
	folderOperand
	revisionOperand
)

func (a *app) diffCommand() *cobra.Command {
	c := &comparing{app: a}
	command := &cobra.Command{
		Use:   "diff [flags] [OLD [NEW]]",
		Short: "Say what a change to a policy means, and prove when it does not widen",
		Long: `Compares two settings files, two folders or two git revisions. With one revision,
by default HEAD, it compares that with the working tree. A...B is what B has changed since
it left A. In a folder or a revision it finds each project, plugin, standard and managed
policy. Nothing in them is run, and your own settings play no part.`,
		Example: `  guardrail diff
  guardrail diff --fail-on widen --format markdown origin/main...HEAD
  guardrail diff --scope managed old.json new.json`,
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.StringVar(&c.scope, "scope", "", "the `scope` of two files: user, project, local, flag or managed; "+
		"by default, what their names and keys suggest")
	flags.StringVar(&c.failOn, "fail-on", "", "exit with 1 on this `outcome`: widen or change")
	flags.StringVar(&c.format, "format", "text", "the output's `format`: text, markdown or json")
	flags.BoolVar(&c.json, "json", false, "print JSON")
	exclusive(command, "json", "format")
	return command
}

func (c *comparing) checkArguments(args []string) error {
	switch {
	case len(args) > 2:
		return errors.New("name two files, two folders, or one or two git revisions; see guardrail diff --help")
	case !slices.Contains([]string{"", "user", "project", "local", "flag", "managed"}, c.scope):
		return fmt.Errorf("--scope %s: use user, project, local, flag or managed", c.scope)
	case !slices.Contains([]string{"", "widen", "change"}, c.failOn):
		return fmt.Errorf("--fail-on %s: use widen or change", c.failOn)
	case !slices.Contains([]string{"text", "markdown", "json"}, c.format):
		return fmt.Errorf("--format %s: use text, markdown or json", c.format)
	}
	return nil
}

func (c *comparing) run(ctx context.Context, args []string) error {
	if err := c.checkArguments(args); err != nil {
		return err
	}
	before, after, err := c.open(ctx, args)
	if err != nil {
		return err
	}
	c.warnOfDiscarded(after)
	changes := diff.ComparePairs(c.pairs)
	if len(c.revisions) == 2 {
		changes = append(changes, diff.Unseen(c.revisions[0], c.revisions[1])...)
	}
	for _, revision := range c.revisions {
		if revision.Err != nil {
			return revision.Err
		}
	}
	if len(c.pairs) == 0 && len(changes) == 0 {
		return fmt.Errorf("no policy in %s or in %s: %s", before, after, policyHint)
	}
	if err := c.print(viewOfChanges(before, after, changes)); err != nil {
		return err
	}
	if c.fails(changes) {
		return exitStatus(1)
	}
	return nil
}

// fails reports whether the changes are what --fail-on names.
func (c *comparing) fails(changes diff.Changes) bool {
	switch c.failOn {
	case "widen":
		return changes.Widens()
	case "change":
		return len(changes) > 0
	}
	return false
}

func (c *comparing) print(view changesView) error {
	switch {
	case c.json || c.format == "json":
		return c.out.writeJSON(view)
	case c.format == "markdown":
		c.out.changesAsMarkdown(view)
	default:
		c.out.changes(view)
	}
	return nil
}

const policyHint = "name the folder that holds .claude/, .mcp.json, a plugin, " +
	"a standard's settings.json or a managed-settings.json"

// warnOfDiscarded names the files that count on neither side. Any other is among the changes.
func (c *comparing) warnOfDiscarded(after operand) {
	warned := map[string]bool{}
	for _, pair := range c.pairs {
		for _, source := range pair.After.Sources {
			sameState := func(old *settings.Source) bool { return old.File == source.File && old.State == source.State }
			file := after.file(diff.Origin(pair.After, source.File))
			staysDiscarded := source.State == settings.Discarded && slices.ContainsFunc(pair.Before.Sources, sameState)
			if staysDiscarded && !warned[file] {
				warned[file] = true
				c.warnf("Claude Code discards %s, before and after: %s", file, source.Problem.Message)
			}
		}
	}
}

// open finds the pairs of policies in two files, two folders, or one or two revisions.
func (c *comparing) open(ctx context.Context, args []string) (before, after operand, err error) {
	m := c.machine
	isFolder := func(name string) bool { return m.IsDir(m.Abs(m.Dir, name)) }
	isFile := func(name string) bool { return m.Exists(m.Abs(m.Dir, name)) && !isFolder(name) }
	both := func(is func(string) bool) bool { return len(args) == 2 && is(args[0]) && is(args[1]) }
	meantAsFiles := c.scope != "" || slices.ContainsFunc(args, isFile)
	switch {
	case both(isFile):
		return c.openFiles(args)
	case meantAsFiles && len(args) < 2:
		return before, after, errors.New("name two files, OLD and NEW")
	case meantAsFiles:
		other := args[0]
		if isFile(other) {
			other = args[1]
		}
		return before, after, fmt.Errorf("%s is not a file; name two files, two folders or two revisions", other)
	case both(isFolder):
		c.pairs, err = diff.Pairs(diff.Folder(m, m.Abs(m.Dir, args[0])), diff.Folder(m, m.Abs(m.Dir, args[1])), ".")
		return operand{name: args[0], kind: folderOperand}, operand{name: args[1], kind: folderOperand}, err
	}
	return c.openRevisions(ctx, args)
}

func (c *comparing) openFiles(names []string) (before, after operand, err error) {
	m := c.machine
	var contents [2][]byte
	for i, name := range names {
		if name == os.DevNull {
			continue
		}
		contents[i], err = m.FS.ReadFile(m.Abs(m.Dir, name), jsondoc.MaxFileSize)
		if err != nil {
			return before, after, jsondoc.Unreadable(name, err)
		}
	}
	named := m.Abs(m.Dir, names[1])
	if names[1] == os.DevNull {
		named = m.Abs(m.Dir, names[0])
	}
	namedAsSettings := strings.HasPrefix(path.Base(named), "settings")
	holdsOnlyServers := holdsKey(contents, "mcpServers") && !holdsKey(contents, "permissions", "hooks")
	load := diff.OfServers
	if c.scope == "" && path.Base(named) == diff.ManagedServersFile {
		load = diff.OfManagedServers
	} else if c.scope != "" || namedAsSettings || !holdsOnlyServers {
		scope := cmp.Or(rule.Scope(c.scope), c.likelyScope(named, contents))
		load = func(data []byte) *policy.Policy { return diff.OfFile(scope, data) }
	}
	if names[0] != os.DevNull || names[1] != os.DevNull {
		c.pairs = []diff.Pair{{Before: load(contents[0]), After: load(contents[1])}}
	}
	return operand{name: names[0], kind: fileOperand}, operand{name: names[1], kind: fileOperand}, nil
}

// likelyScope goes by a file's name. Where that says nothing, it picks a scope in which all
// that the file sets has an effect.
func (c *comparing) likelyScope(file string, contents [2][]byte) rule.Scope {
	name := path.Base(file)
	switch {
	case file == path.Join(c.machine.Home, ".claude/settings.json"):
		return rule.User
	case name == "settings.json" && c.belongsToStandard(file, contents):
		return rule.Managed
	case name == "settings.json":
		return rule.Project
	case name == "settings.local.json":
		return rule.Local
	case name == settings.ManagedFile || path.Base(path.Dir(file)) == settings.DropInDir:
		return rule.Managed
	case holdsKey(contents, settings.ManagedOnlyKeys()...):
		return rule.Managed
	}
	return rule.Flag
}

// belongsToStandard reports whether a settings.json is that of a standard or of one of its groups.
func (c *comparing) belongsToStandard(file string, contents [2][]byte) bool {
	dir := path.Dir(file)
	if path.Base(dir) == path.Dir(settings.ProjectFile) {
		return false
	}
	inGroup := path.Base(path.Dir(dir)) == diff.GroupsDir
	hasManifest := c.machine.Exists(path.Join(dir, extension.ManifestFile))
	return inGroup || hasManifest || holdsKey(contents, settings.ManagedOnlyKeys()...)
}

func holdsKey(contents [2][]byte, keys ...string) bool {
	return slices.ContainsFunc(contents[:], func(data []byte) bool {
		doc := jsondoc.ParseLenient("", data)
		return slices.ContainsFunc(keys, func(key string) bool { return doc.Get(key) != nil })
	})
}

func (c *comparing) openRevisions(ctx context.Context, names []string) (before, after operand, err error) {
	m := c.machine
	dir := m.Resolve(m.Dir)
	repository := git.Find(m, dir)
	if len(names) == 0 {
		names = []string{"HEAD"}
	}
	if repository == nil {
		const hint = "name two files or two folders that exist; there is no git repository here"
		return before, after, fmt.Errorf("%s: %s", strings.Join(names, " and "), hint)
	}
	if len(names) == 1 {
		names, err = diff.SplitRange(ctx, m, repository.Top, names[0])
		if err != nil {
			return before, after, err
		}
	}
	var trees []diff.Tree
	for _, name := range names {
		revision, err := diff.OpenRevision(ctx, m, repository.Top, name)
		if err != nil {
			return before, after, fmt.Errorf("cannot read %s as a file, a folder or a revision: %w", name, err)
		}
		trees = append(trees, revision)
		c.revisions = append(c.revisions, revision)
	}
	if len(names) == 1 {
		tree, err := diff.WorkingTree(ctx, m, repository)
		if err != nil {
			return before, after, err
		}
		trees = append(trees, tree)
		names = append(names, "")
	}
	folder, _ := machine.Below(repository.Top, dir)
	c.pairs, err = diff.Pairs(trees[0], trees[1], nearestProject(trees, folder))
	return operand{name: names[0], kind: revisionOperand}, operand{name: names[1], kind: revisionOperand}, err
}

// nearestProject returns the first folder, at or above one, that has a .claude in some tree, or ".".
// In a repository of several projects, that is the one which is meant.
func nearestProject(trees []diff.Tree, start string) string {
	for folder := path.Clean(start); folder != "."; folder = path.Dir(folder) {
		for _, tree := range trees {
			if _, err := tree.Stat(path.Join("/", folder, ".claude")); err == nil {
				return folder
			}
		}
	}
	return "."
}

// String names the operand in a message.
func (v operand) String() string { return cmp.Or(v.name, "the working tree") }

// file returns the name by which the user knows one of the operand's files.
func (v operand) file(name string) string {
	inside, ok := machine.Below(policy.AnyProject, name)
	switch {
	case name == "":
		return ""
	case v.kind == fileOperand:
		return v.name
	case !ok:
		return name
	case v.kind == folderOperand:
		return path.Join(v.name, inside)
	}
	return inside
}
