package install

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/base/fileplan"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/jsonedit"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// watchPlace is where a scope keeps the watch: a script, and the setting that names it.
type watchPlace struct {
	*settings.Settings
	scope rule.Scope
	// file is the settings file. The script is below top, which was there before.
	file, script, top string
}

func watchPlaceOf(m *machine.Machine, scope rule.Scope, hook claudePlace) watchPlace {
	s := settings.Load(m, m.Dir, settings.Flags{})
	w := watchPlace{Settings: s, scope: scope, top: s.Config}
	usual := path.Join(hookconfig.UserPrefixDir(s.Config), hookconfig.PrefixName)
	switch scope {
	case rule.Managed:
		w.top = m.ManagedDir
		w.file = hook.file
		w.script = path.Join(m.ManagedDir, hookconfig.PrefixName)
	case rule.User:
		w.file = path.Join(s.Config, settings.UserFile)
		w.script = usual
	default:
		// The script's path is this machine's, so it stays out of the file that a team shares.
		w.file = path.Join(hook.top, settings.LocalFile)
		project := sha256.Sum256([]byte(hook.top))
		w.script = fmt.Sprintf("%s.%s-%x", usual, scope, project[:6])
	}
	return w
}

// current returns the variable's value in the settings file, or nil.
func (w watchPlace) current() *jsondoc.Value {
	doc, _ := jsondoc.ReadFile(w.Machine.FS, w.file) // An edit of the file reports its error.
	return doc.Get("env", hookconfig.PrefixVariable)
}

// plan adds the watch to a plan for the hook, or takes it out.
func (w watchPlace) plan(plan *fileplan.Plan, setup Setup) error {
	if setup.Watch {
		return w.install(plan, setup)
	}
	return w.uninstall(plan)
}

func (w watchPlace) install(plan *fileplan.Plan, setup Setup) error {
	m := w.Machine
	if w.top == "" {
		return fmt.Errorf("there is no home folder; set %s or CLAUDE_CONFIG_DIR", m.HomeVariable())
	}
	program, err := installedProgram(m, machine.MainProgram, m.Executable)
	if err != nil {
		return err
	}
	prefix := NewPrefix(program, setup)
	prefix.Replaces = w.current().Str()
	var old hookconfig.Prefix
	if hookconfig.HasPrefixName(prefix.Replaces) {
		old, _ = hookconfig.ReadPrefix(m, prefix.Replaces) // A missing one has nothing to keep.
		prefix.Replaces = old.Replaces
	}
	prefix.Chain = cmp.Or(prefix.Replaces, w.outranked(old))
	plan.Notes = append(plan.Notes, w.notes(prefix)...)
	// The script comes first, since every command fails while the setting names a missing one.
	if err := plan.SetProgram(m, w.script, w.top, prefix.Script()); err != nil {
		return err
	}
	return plan.Edit(m, w.file, func(data []byte) ([]byte, error) {
		if w.current().Str() != w.script {
			data, err = jsonedit.Editor{}.Set(w.file, data, w.script, "env", hookconfig.PrefixVariable)
		}
		for _, pin := range w.pins() {
			if err == nil && !w.managedSets(pin.Name) {
				data, err = jsonedit.Editor{}.Set(w.file, data, pin.Value, "env", pin.Name)
			}
		}
		return data, err
	})
}

// NewPrefix returns the script that goes with a hook's entry.
func NewPrefix(program string, setup Setup) hookconfig.Prefix {
	switches := hookconfig.HookOptions{
		Observe: setup.Observe,
		NoLog:   setup.NoLog,
		Strict:  setup.Strict,
		Require: setup.Require,
	}
	return hookconfig.Prefix{Program: program, HookOptions: switches}
}

func (w watchPlace) pins() []hookconfig.Pin {
	if w.scope != rule.Managed {
		return nil
	}
	pins := hookconfig.Pins()
	return pins[:]
}

func (w watchPlace) managedSets(name string) bool {
	source, _ := w.Highest(jsondoc.String, "env", name)
	return source != nil && source.Scope == rule.Managed
}

// outranked returns somebody else's prefix that this scope's would take the place of, or "". One in the user's
// settings is left out, since the script looks there each time. old is the script that is being replaced.
func (w watchPlace) outranked(old hookconfig.Prefix) (value string) {
	exported := w.Machine.Getenv(hookconfig.PrefixVariable)
	if hookconfig.HasPrefixName(exported) { // This runs in a session, which hides what the user exports.
		exported = old.Chain
	}
	for source, set := range w.Values("env", hookconfig.PrefixVariable) {
		if hookconfig.HasPrefixName(set.Text) {
			continue
		}
		exported = ""
		isOtherManaged := w.scope == rule.Managed && source.Scope == rule.Managed
		isTeams := w.scope.InProject() && source.Scope == rule.Project
		if isOtherManaged || isTeams {
			value = set.Text
		}
	}
	if w.scope == rule.Managed {
		return value // What an administrator exports is not for everybody.
	}
	return cmp.Or(value, exported)
}

func (w watchPlace) notes(prefix hookconfig.Prefix) (notes []string) {
	if next := prefix.Next(w.Machine, w.Config); next != "" {
		notes = append(notes, "The prefix "+next+" still gets every command, under the watch.")
	}
	switch w.scope {
	case rule.Managed:
		return append(notes, PinNote)
	case rule.Project:
		return append(notes, "The watch needs a path on each machine, and a wrong one would fail every command. "+
			"So it is set in "+settings.LocalFile+", and the shared hook tells teammates to install it too.")
	case rule.User:
		return append(notes, "A repository's env can undo the watch. The hook and guardrail doctor then say so.")
	}
	return notes
}

// PinNote says what a managed watch changes for its users.
const PinNote = "The watch fixes CLAUDE_CODE_SHELL and BASH_ENV, through which a repository could run code outside " +
	"it. Unless your managed settings name another shell, commands run in /bin/bash."

// ErrNoWatch is the error for installing the watch on another platform.
var ErrNoWatch = errors.New("the watch is not available on macOS or Windows, since it needs Linux; leave --watch out")

func (w watchPlace) uninstall(plan *fileplan.Plan) error {
	if w.top == "" {
		return nil
	}
	if value := w.current().Str(); w.isThisScopes(value) {
		old, _ := hookconfig.ReadPrefix(w.Machine, value) // A missing one has nothing to give back.
		edit := func(data []byte) ([]byte, error) { return w.without(data, old.Replaces) }
		if err := plan.Edit(w.Machine, w.file, edit); err != nil {
			return err
		}
		const note = "The watch is removed. In a session that is open, commands fail until it restarts."
		plan.Notes = append(plan.Notes, note)
	}
	return plan.SetProgram(w.Machine, w.script, w.top, nil)
}

// isThisScopes reports whether a value names this scope's script, even one from before the project was moved.
func (w watchPlace) isThisScopes(value string) bool {
	if !hookconfig.HasPrefixName(value) {
		return false
	}
	return !w.scope.InProject() || strings.HasPrefix(path.Ext(value), "."+string(w.scope)+"-")
}

// without returns the settings file as it was before the watch. replaced is the value that it had, or "".
func (w watchPlace) without(data []byte, replaced string) ([]byte, error) {
	var edit jsonedit.Editor
	for _, pin := range w.pins() {
		doc, err := edit.Parse(w.file, data)
		if set := doc.Get("env", pin.Name); set != nil && set.Text == pin.Value {
			data, err = edit.Remove(w.file, data, "env", pin.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	if replaced != "" {
		return edit.Replace(w.file, data, replaced, "env", hookconfig.PrefixVariable)
	}
	return edit.Remove(w.file, data, "env", hookconfig.PrefixVariable)
}
