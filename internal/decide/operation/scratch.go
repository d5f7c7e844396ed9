package operation

import (
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/policy"
)

// madeFiles holds the outermost files and folders that the watched processes have made.
type madeFiles map[string]bool

// maxMade bounds that list. What is made beyond it counts as the user's.
const maxMade = 200_000

func (made madeFiles) covers(name string) bool {
	for ; len(made) > 0 && len(name) > 1; name = path.Dir(name) {
		if made[name] {
			return true
		}
	}
	return false
}

// HasMade reports whether a path is, or is inside, something that a watched process has made.
func (j *Judge) HasMade(name string) bool { return j.made.covers(name) }

// NoteMade records that a process makes a path where there is nothing.
func (j *Judge) NoteMade(name string) {
	isAgentsWork := j.options.WholeAgent && j.isInProject(name)
	if len(j.made) < maxMade && !isAgentsWork {
		j.made[name] = true
	}
}

// NoteMoved records a rename. Build output that is set aside becomes the script's own, and a folder that
// receives one of the user's files is its own no longer.
func (j *Judge) NoteMoved(source Access, replaces bool) {
	from := source.Real
	to := source.To
	isOwn := j.made.covers(from)
	if !isOwn && source.IsFolder {
		isOwn = j.isBuildOutput(j.requestOf(j.first, j.policy.Machine.FS, effect.Effects{}), from)
	}
	if !isOwn && !j.isTemporary(from) {
		for name := to; len(name) > 1; name = path.Dir(name) {
			delete(j.made, name)
		}
	}
	if isOwn && !replaces && !j.made.covers(to) {
		j.NoteMade(to)
	}
	delete(j.made, from)
}

// projects returns the folders that the user works in. One that holds the home folder is too wide to count.
func (j *Judge) projects() []string {
	if j.projectDirs != nil {
		return j.projectDirs
	}
	dirs := []string{j.policy.Start}
	if j.policy.Repository != nil {
		dirs = append(dirs, j.policy.Repository.Top, j.policy.Repository.Main)
	}
	for _, dir := range j.policy.WorkingDirs() {
		dirs = append(dirs, dir.Path)
	}
	j.projectDirs = slices.Clip(slices.DeleteFunc(dirs, func(dir string) bool {
		return machine.Within(dir, j.policy.Machine.Home) || slices.Contains(j.temporaryFolders(), dir)
	}))
	return j.projectDirs
}

func (j *Judge) isInProject(name string) bool {
	return slices.ContainsFunc(j.projects(), func(dir string) bool { return machine.Within(dir, name) })
}

func (j *Judge) temporaryFolders() []string {
	dirs := []string{"/tmp", "/var/tmp", "/dev/shm"}
	if home := j.policy.Machine.Home; home != "" {
		dirs = append(dirs, j.policy.Machine.Resolve(home+"/.cache"))
	}
	if dir := j.policy.Getenv("TMPDIR"); path.IsAbs(dir) {
		dirs = append(dirs, j.policy.Machine.Resolve(dir))
	}
	return dirs
}

// isTemporary reports whether a path is inside a temporary folder. A project or a home folder that is kept
// there is not temporary, and neither are the folders above it.
func (j *Judge) isTemporary(name string) bool {
	m := j.policy.Machine
	kept := j.projects()
	if m.Home != "" {
		kept = append(kept, m.Resolve(m.Home))
	}
	return slices.ContainsFunc(j.temporaryFolders(), func(temporary string) bool {
		isKept := func(dir string) bool {
			return machine.Within(temporary, dir) && (machine.Within(dir, name) || machine.Within(name, dir))
		}
		return name != temporary && machine.Within(temporary, name) && !slices.ContainsFunc(kept, isKept)
	})
}

func (j *Judge) isScratch(name string) bool { return j.made.covers(name) || j.isTemporary(name) }

// changedPaths returns the real paths that a command changes or removes.
func changedPaths(r *policy.Request, run int) (names []string) {
	m := r.Policy.Machine
	for _, file := range r.Effects().Files {
		if file.Command() != run || (file.Access == effect.Reads && !file.Presumed) {
			continue
		}
		dir, last := path.Split(file.Path)
		if file.Access&effect.Removes != 0 && last != "" {
			names = append(names, path.Join(m.Resolve(dir), last)) // A symlink is removed, and not its target.
		} else {
			names = append(names, m.Resolve(file.Path))
		}
	}
	return names
}

// changesOnlyScratch reports whether all that a command can destroy is temporary, or the script's own.
func (j *Judge) changesOnlyScratch(r *policy.Request, run int) bool {
	if j.options.Strict {
		return false
	}
	if r.Effects().Runs[run].Name == "git" {
		return j.usesOwnRepository(r, run)
	}
	m := r.Policy.Machine
	existing := slices.DeleteFunc(changedPaths(r, run), func(name string) bool { return !m.Exists(name) })
	return len(existing) > 0 && !slices.ContainsFunc(existing, func(name string) bool { return !j.isScratch(name) })
}

// removesScratch reports whether a command is an rm that takes nothing of value from this machine.
func (j *Judge) removesScratch(r *policy.Request, run int) bool {
	m := r.Policy.Machine
	hasValue := func(name string) bool {
		isThere := m.Exists(name) || m.IsLink(name)
		return isThere && !j.isScratch(name) && !j.isBuildOutput(r, name)
	}
	return r.Effects().Runs[run].Name == "rm" && !slices.ContainsFunc(changedPaths(r, run), hasValue)
}

// isBuildOutput reports whether a path of the project can be built again, and no Read rule covers anything in it.
func (j *Judge) isBuildOutput(r *policy.Request, name string) bool {
	m := r.Policy.Machine
	if !j.isInProject(name) || !enforce.IsDisposable(r, name) {
		return false
	}
	var rules []*rule.Paths
	for _, list := range j.lists() {
		rules = append(rules, list.Deny.Reads(), list.Ask.Reads())
	}
	if j.isDependency(name) {
		return true
	}
	if slices.ContainsFunc(rules, func(paths *rule.Paths) bool { return len(paths.Match(name)) > 0 }) {
		return false
	}
	if m.IsLink(name) || !m.IsDir(name) {
		return true
	}
	walker := filewalk.Walker{Machine: m}
	hits := walker.Find(filewalk.Search{Root: name, As: name, Selection: j.heldFiles(), Rules: rules})
	return len(hits) == 0 && walker.Err == nil
}
