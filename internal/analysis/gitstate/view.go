package gitstate

import (
	"errors"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/git"
)

var errNoRepository = errors.New("the folder is in no repository")

// View is a repository as one command finds it, on one way through the line.
type View struct {
	line       *line
	run        int
	world      *change
	dir        string
	repository *repository // nil where it is not known
}

func (l *line) view(world *change, run int) *View {
	place := l.place(run)
	return &View{line: l, run: run, world: world, dir: place.dir, repository: place.in(world)}
}

// concerns reports whether a change may be one to the view's own or common git folder.
func (v *View) concerns(c *change) bool {
	if c.dir == "" || v.repository == nil {
		return true
	}
	if c.kind == switched || c.kind == busy {
		return c.dir == v.repository.own
	}
	return c.dir == v.repository.common
}

// has reports whether the line has made a change of any of some kinds.
func (v *View) has(kinds ...changeKind) bool {
	for c := v.world; c != nil; c = c.older {
		if slices.Contains(kinds, c.kind) && v.concerns(c) {
			return true
		}
	}
	return false
}

// rewritten reports whether the line may write any of some files directly.
func (v *View) rewritten(files ...string) bool {
	return v.line.effects.MayChange(v.line.machine, v.run, files...)
}

// Head returns the branch that is checked out, or "" where HEAD is detached.
func (v *View) Head() (branch string, known bool) {
	r := v.repository
	if r == nil {
		return "", false
	}
	for c := v.world; c != nil; c = c.older {
		if c.kind == lostAll {
			return "", false
		}
		if c.kind == switched && v.concerns(c) {
			return c.name, effect.Known(c.name)
		}
	}
	// A repository that the line copies into the folder would hide the one that is found today.
	return r.head, r.headErr == nil && !v.rewritten(r.own+"/HEAD", v.dir+"/.git/HEAD")
}

// Switched reports whether the line itself has chosen the branch.
func (v *View) Switched() bool { return v.has(switched) }

// Rebasing returns the branch that an unfinished rebase on the disk will move, or "".
func (v *View) Rebasing() string {
	if v.repository == nil || v.repository.disk == nil {
		return ""
	}
	return v.repository.disk.Rebasing()
}

// Resolve follows symbolic refs from a full name. It returns the last name, and whether that
// ref is known to exist.
func (v *View) Resolve(name string) (string, bool) {
	for c := v.world; c != nil; c = c.older {
		isAboutRef := c.kind == madeRef || c.kind == deletedRef
		if isAboutRef && c.name == name && v.concerns(c) {
			return name, c.kind == madeRef
		}
	}
	if v.repository == nil || v.repository.refs == nil {
		return name, false
	}
	return v.repository.refs.Resolve(name)
}

// Has reports whether the ref with a full name is known to exist.
func (v *View) Has(name string) bool {
	_, exists := v.Resolve(name)
	return exists
}

// Expand returns the full names of the refs that a short name means, in git's order of preference.
func (v *View) Expand(short string) []string {
	return slices.DeleteFunc(git.FullNames(short), func(name string) bool { return !v.Has(name) })
}

// Refs returns the full names that start with a prefix, and reports whether those are all.
func (v *View) Refs(prefix string) (names []string, all bool) {
	if v.repository != nil && v.repository.refs != nil {
		names = v.repository.refs.List(prefix)
	}
	var decided []string
	for c := v.world; c != nil; c = c.older {
		isAboutRef := c.kind == madeRef || c.kind == deletedRef
		if !isAboutRef || !v.concerns(c) || slices.Contains(decided, c.name) {
			continue
		}
		decided = append(decided, c.name)
		names = slices.DeleteFunc(names, func(name string) bool { return name == c.name })
		if c.kind == madeRef && strings.HasPrefix(c.name, prefix) {
			names = append(names, c.name)
		}
	}
	return names, v.knowsRefs()
}

func (v *View) knowsRefs() bool {
	r := v.repository
	return r != nil && r.refs != nil && r.refs.Err == nil && !v.has(lostRefs, lostAll)
}

// Config returns the command's configuration, as far as it is known. Its values may hold
// [effect.Unknown] pieces.
func (v *View) Config() *git.Config {
	config := v.configOnDisk().Config
	var changes []*change
	for c := v.world; c != nil; c = c.older {
		if v.concerns(c) {
			changes = append(changes, c)
		}
	}
	for _, c := range slices.Backward(changes) {
		switch c.kind {
		case added:
			config.Add(c.entry)
		case unset:
			config.Unset(c.entry.Scope, c.entry.Key)
		}
	}
	return &config
}

// KnowsConfig reports whether [View.Config] is all of the configuration.
func (v *View) KnowsConfig() bool {
	return v.repository != nil && v.configOnDisk().known && !v.has(lostConfig, lostAll)
}

func (v *View) configOnDisk() *diskConfig {
	l := v.line
	key := configKey{run: v.run}
	key.branch, _ = v.Head() // No include holds for a branch that is not known.
	if v.repository != nil {
		key.dir = v.repository.own
	}
	if l.configs[key] == nil {
		if l.configs == nil {
			l.configs = map[configKey]*diskConfig{}
		}
		l.configs[key] = v.readConfig(key.branch)
	}
	return l.configs[key]
}

func (v *View) readConfig(branch string) *diskConfig {
	l := v.line
	setup := git.Setup{
		Machine: l.machine,
		Dir:     v.dir,
		Home:    l.getenv(v.run, "HOME"),
		Getenv:  func(name string) string { return l.getenv(v.run, name) },
		Branch:  branch,
		Options: l.optionEntries(v.run),
	}
	if v.repository != nil {
		setup.Repository = v.repository.disk
	}
	config := git.ReadConfig(setup)
	hasUnknownKey := slices.ContainsFunc(config.Entries, func(entry git.Entry) bool { return !effect.Known(entry.Key) })
	hasUnknownFile := slices.ContainsFunc(config.Files, effect.HasMarks)
	known := config.Err == nil && !hasUnknownKey && !hasUnknownFile && !v.rewritten(config.Files...)
	return &diskConfig{Config: config, known: known}
}

// RemoteFor returns the remote that a branch fetches from.
func RemoteFor(config *git.Config, branch string) string {
	if remote := config.Get("branch." + branch + ".remote"); remote != "" {
		return remote
	}
	if remotes := config.Subsections("remote"); len(remotes) == 1 {
		return remotes[0]
	}
	return "origin"
}
