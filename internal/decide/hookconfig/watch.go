package hookconfig

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// Pin is a variable that a managed watch fixes. Claude Code's own shell runs before the prefix, and a project
// could otherwise run code in it.
type Pin struct{ Name, Value string }

// Pins returns those variables.
func Pins() [2]Pin {
	return [...]Pin{{Name: "CLAUDE_CODE_SHELL", Value: "/bin/bash"}, {Name: "BASH_ENV"}}
}

// UserPrefixDir returns the folder of the prefixes that a user installs. config is Claude Code's folder.
func UserPrefixDir(config string) string { return path.Join(config, "hooks") }

// RunPrefixDir returns the folder of the prefixes that "guardrail run" writes.
func RunPrefixDir(m *machine.Machine) string { return path.Join(settings.DefaultStateDir(m), "shells") }

// HasPrefixName reports whether a value of [PrefixVariable] is an absolute path with the name of guardrail's.
func HasPrefixName(value string) bool {
	return path.IsAbs(value) && strings.HasPrefix(path.Base(value), PrefixName)
}

// IsOwnPrefix reports whether a value of [PrefixVariable] is guardrail's. A repository can give any file
// that name, so it must also be in one of the guarded folders that guardrail writes it to.
func IsOwnPrefix(s *settings.Settings, value string) bool {
	if !HasPrefixName(value) || path.Clean(value) != value {
		return false
	}
	m := s.Machine
	// A managed policy may be meant for other machines.
	folders := []string{UserPrefixDir(s.Config), RunPrefixDir(m), m.ManagedDir, machine.ManagedDirOf("linux")}
	return slices.ContainsFunc(folders, func(dir string) bool { return path.IsAbs(dir) && machine.Within(dir, value) })
}

// ForeignPrefix returns somebody else's program that gets Claude Code's commands under a value of
// [PrefixVariable], or "". That is the value itself, or what guardrail's own prefix hands them to.
func ForeignPrefix(s *settings.Settings, value string) string {
	if !IsOwnPrefix(s, value) {
		return value
	}
	own, _ := ReadPrefix(s.Machine, value) // A missing one hands nothing on.
	return own.Next(s.Machine, s.Config)
}

// Next returns the prefix that this one hands commands to, or "". One of a higher scope cannot know at its
// installation what each user has set. config is Claude Code's folder.
func (p Prefix) Next(m *machine.Machine, config string) string {
	if p.Chain != "" || config == "" {
		return p.Chain
	}
	doc, _ := jsondoc.ReadFile(m.FS, path.Join(config, settings.UserFile)) // A broken file sets nothing.
	value := doc.Get("env", PrefixVariable).Str()
	if !HasPrefixName(value) {
		return value
	}
	users, _ := ReadPrefix(m, value) // A missing one hands nothing on.
	return users.Chain
}

// Watch is the state of the watch for a Claude Code that starts under a policy.
type Watch struct {
	// Installed is set if a hook or a settings file asks for the watch.
	Installed bool
	// File is the prefix that is in force, and Prefix what it says. Scope is that of the setting that names it.
	File  string
	Scope rule.Scope
	Prefix
	// Off says why commands do not enter the watch, or is nil.
	Off *diag.Problem
}

// WatchOf reads the state of the watch from the settings.
func WatchOf(p *policy.Policy) Watch {
	var w Watch
	w.Installed = slices.ContainsFunc(OwnEntries(p), func(h *Handler) bool { return h.OwnHook().Watch })
	value := p.Machine.Getenv(PrefixVariable)
	for source, set := range p.Values("env", PrefixVariable) {
		value = set.Text
		w.Scope = source.Scope
		w.Installed = w.Installed || IsOwnPrefix(p.Settings, value)
	}
	w.Off = WatchOff(p, value)
	if w.Off != nil {
		return w
	}
	w.Installed = true
	w.File = value
	var isWhole bool
	w.Prefix, isWhole = ReadPrefix(p.Machine, value)
	if !isWhole {
		w.Off = watchOff(value+" is missing or has been changed, and every command needs it", installWatch)
	}
	return w
}

const installWatch = "run guardrail install --watch, and restart Claude Code"

// WatchOff says why commands do not enter the watch while [PrefixVariable] has a value, or returns nil.
func WatchOff(p *policy.Policy, value string) *diag.Problem {
	if p.Machine.OS != "linux" {
		return watchOff("it needs Linux", "use the agent's own sandbox here")
	}
	if IsOwnPrefix(p.Settings, value) {
		return nil
	}
	source, set := p.Highest(jsondoc.String, "env", PrefixVariable)
	if set == nil || set.Text != value || source.Scope == rule.User {
		return watchOff(PrefixVariable+" does not name guardrail's prefix", installWatch)
	}
	hints := "remove that, or install the watch with a higher --scope, which keeps that prefix too"
	return watchOff(p.Place(set.At(source.File))+" sets "+PrefixVariable+" to "+cmp.Or(value, "nothing"), hints)
}

func watchOff(message, hint string) *diag.Problem {
	return &diag.Problem{Code: "watch-off", Message: message, Hint: hint}
}
