package enforce

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Nearly every build removes its own output. A rule such as Bash(rm -rf *) is not about that, so
// no Bash rule applies to a command of a followed file that only cleans up. That holds for a narrow
// rule too: a wider rule must never stop less, or the proofs of diff would be wrong.

// outputNames are the usual names of build output, for projects that do not ignore it.
const outputNames = `dist build out target obj coverage htmlcov node_modules tmp temp .tmp .cache _build _site
	__pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .eggs *.egg-info .coverage coverage.* .next
	.nuxt .turbo .parcel-cache .svelte-kit .nyc_output .gradle *.tsbuildinfo *.pyc *.pyo *.o *.class *.tmp *.log *~`

// keptNames are ignored by git too, but no build makes them again.
const keptNames = `.env* *.env *.db *.sqlite* *.pem *.key *.tfstate* secrets data pgdata uploads backups`

// onlyCleansUp reports whether a command removes files and does nothing else, and none of them is worth keeping.
func (c *check) onlyCleansUp(run *effect.Run) bool {
	if len(run.Path) > 0 {
		return false
	}
	// Of what is removed elsewhere, only the files that a container shares are known.
	removes := !run.Elsewhere && (run.Takes(program.Remove) || run.Takes(program.Purge))
	files := c.Effects().Files
	for i := range files {
		file := &files[i]
		if file.Command() != run.Command() || file.Redirected {
			continue
		}
		if !deletes(file) || !c.removesOnlyDisposable(run, file) {
			return false
		}
		removes = true
	}
	return removes
}

func (c *check) removesOnlyDisposable(run *effect.Run, file *effect.File) bool {
	name := path.Clean(file.Path)
	known, _, hasUnknown := strings.Cut(name, effect.Reserved)
	if hasUnknown {
		// Nothing is known of "$OUT", "./$OUT" or "$ROOT/$OUT". Something is of "src/$MODULE".
		for _, folder := range [...]string{"", run.Dir, c.Policy.Start} {
			if known == folder+"/" {
				return true
			}
		}
	}
	names := []string{name}
	if file.Pattern != "" || hasUnknown {
		pattern := file.Pattern
		if pattern == "" {
			pattern = glob.Quote(name)
		}
		if path.Base(pattern) == "*" && slices.Contains(c.temporaryFolders(), path.Dir(name)) {
			return false // These are everybody's temporary files.
		}
		names = append(names, c.Effects().Walker.Glob(effect.Fill(pattern, "*"), false)...)
	}
	for _, each := range names {
		if !c.isDisposable(c.accessedForms(file, each)) && !c.listsOnlyDisposable(file, each) {
			return false
		}
	}
	return true
}

func (c *check) temporaryFolders() []string {
	m := c.Policy.Machine
	folders := []string{"/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/private/var/folders", m.Home + "/.cache"}
	if own := m.Getenv("TMPDIR"); own != "" {
		folders = append(folders, m.Abs("/", own))
	}
	return folders
}

// isDisposable reports whether a path is a temporary file, build output, or in the project and not there yet.
func (c *check) isDisposable(forms []string) bool {
	m := c.Policy.Machine
	name := forms[len(forms)-1]
	top := m.Resolve(c.Policy.Start)
	repository := git.Find(m, top)
	if repository != nil {
		top = repository.Top
	}
	below, inProject := machine.Below(top, name)
	if !inProject {
		isInside := func(folder string) bool { return name != folder && machine.Within(folder, name) }
		return !machine.Within(name, top) && slices.ContainsFunc(c.temporaryFolders(), isInside)
	}
	switch {
	case !m.Exists(name):
		return true
	case name == top, hasNameOf(keptNames, path.Base(name)):
		return false
	case c.Effects().Walker.IsIgnored(name):
		return true
	}
	isOutput := func(part string) bool { return hasNameOf(outputNames, part) }
	return slices.ContainsFunc(strings.Split(below, "/"), isOutput) && !holdsTracked(repository, below)
}

func hasNameOf(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if glob.Name(pattern, name) {
			return true
		}
	}
	return false
}

// holdsTracked reports whether git tracks a path or anything below it. The repository may be nil.
func holdsTracked(repository *git.Repository, name string) bool {
	if repository == nil {
		return false
	}
	tracked, _ := repository.Tracked() // A repository without an index tracks nothing yet.
	return slices.ContainsFunc(tracked, func(file string) bool { return machine.Within("/"+name, "/"+file) })
}

// listsOnlyDisposable reports whether a program such as find picks nothing but build output below a folder.
func (c *check) listsOnlyDisposable(file *effect.File, root string) bool {
	if !isListing(file) || !machine.Within(c.Policy.Start, root) {
		return false
	}
	rest := *file.Below
	rest.Ignoring = filewalk.IgnoreAsGit
	rest.ByGit = true
	rest.Choose = func(entry filewalk.Entry) filewalk.Choice {
		if entry.Depth > 0 && hasNameOf(outputNames, entry.Name) {
			return filewalk.Skip
		}
		return file.Below.Choice(entry)
	}
	everything := rule.NewPaths([]*rule.Rule{guardRule(root)})
	search := filewalk.Search{
		Root:      c.Policy.Machine.Resolve(root),
		As:        root,
		Selection: &rest,
		Rules:     []*rule.Paths{everything},
	}
	return len(c.Effects().Walker.Find(search)) == 0
}
