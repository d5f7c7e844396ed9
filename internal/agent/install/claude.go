package install

import (
	"cmp"
	"fmt"
	"path"

	"github.com/guardrail/guardrail/internal/agent/protocol"
	"github.com/guardrail/guardrail/internal/base/fileplan"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/claudecode"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

func init() { register(&claude) }

var claude = Agent{
	Agent:            &protocol.Claude,
	Installer:        claudeInstaller{},
	ProjectVariable:  "CLAUDE_PROJECT_DIR",
	ModelledVersion:  claudecode.Version,
	FailsClosedSince: "2.1.295", // It brought onFailure.
}

// claudeInstaller writes a plugin for the user, and an entry in a settings file for the other scopes.
type claudeInstaller struct{}

// claudeManifest makes a folder under skills/ a plugin, which outlives a broken settings file.
const claudeManifest = `{
  "name": "guardrail",
  "description": "Enforces what the permission rules mean. Remove it with: guardrail uninstall"
}
`

// claudePlace is where a scope keeps the entry.
type claudePlace struct {
	top      string // the folder that was there before
	file     string
	manifest string // in user scope
}

func claudePlaceOf(m *machine.Machine, scope rule.Scope) (claudePlace, error) {
	s := settings.Load(m, m.Dir, settings.Flags{})
	project := s.Start
	inRepository := s.Repository != nil && s.Repository.Top != m.Home
	if inRepository && !m.IsDir(path.Join(project, ".claude")) {
		project = s.Repository.Top
	}
	switch scope {
	case rule.User:
		if s.Config == "" {
			return claudePlace{}, fmt.Errorf("there is no home folder; set %s or CLAUDE_CONFIG_DIR", m.HomeVariable())
		}
		plugin := path.Join(s.Config, settings.OwnPluginDir)
		return claudePlace{
			top:      s.Config,
			file:     path.Join(plugin, "hooks/hooks.json"),
			manifest: path.Join(plugin, extension.ManifestFile),
		}, nil
	case rule.Project:
		return claudePlace{top: project, file: path.Join(project, settings.ProjectFile)}, nil
	case rule.Local:
		return claudePlace{top: project, file: path.Join(project, settings.LocalFile)}, nil
	case rule.Managed:
		file := path.Join(m.ManagedDir, settings.DropInDir, "50-guardrail.json")
		return claudePlace{top: m.ManagedDir, file: file}, nil
	}
	return claudePlace{}, fmt.Errorf("--scope takes user, project, local or managed, not %q", scope)
}

func (claudeInstaller) Install(m *machine.Machine, setup Setup) (*fileplan.Plan, error) {
	place, err := claudePlaceOf(m, setup.Scope)
	if err != nil {
		return nil, err
	}
	if setup.Watch && m.OS != "linux" {
		return nil, ErrNoWatch
	}
	program := sharedProgram(m) // A project's entry is everybody's, so it holds no path.
	if setup.Scope != rule.Project {
		program, err = binary(m)
		if err != nil {
			return nil, err
		}
	}
	plan := &fileplan.Plan{Notes: claudeLimits(m, setup.Scope, program)}
	err = plan.Edit(m, place.file, func(before []byte) ([]byte, error) {
		origin := rule.Origin{Scope: setup.Scope, File: place.file}
		return withEntry(origin, before, newClaudeHandler(m.OS, m.Native(program), setup))
	})
	if err == nil {
		err = watchPlaceOf(m, setup.Scope, place).plan(plan, setup)
	}
	if err != nil || place.manifest == "" {
		return plan, err
	}
	return plan, plan.Edit(m, place.manifest, func(before []byte) ([]byte, error) {
		if doc, _ := jsondoc.Parse("", before); before != nil && doc.Get("name").Str() != "guardrail" {
			return nil, foreignPlugin(place.manifest, "move its folder away")
		}
		return []byte(cmp.Or(string(before), claudeManifest)), nil
	})
}

func (claudeInstaller) Uninstall(m *machine.Machine, scope rule.Scope) (*fileplan.Plan, error) {
	place, err := claudePlaceOf(m, scope)
	if err != nil {
		return nil, err
	}
	plan := &fileplan.Plan{Top: place.top}
	if err := watchPlaceOf(m, scope, place).uninstall(plan); err != nil {
		return nil, err
	}
	emptied := false
	err = plan.Edit(m, place.file, func(before []byte) ([]byte, error) {
		after, err := claudeList.without(place.file, before)
		emptied = after == nil
		return after, err
	})
	if err != nil || place.manifest == "" {
		return plan, err
	}
	return plan, plan.Edit(m, place.manifest, func(before []byte) ([]byte, error) {
		if emptied && string(before) == claudeManifest {
			return nil, nil
		}
		return before, nil
	})
}

// withEntry returns a file with the entry as guardrail's only one, for every tool.
func withEntry(origin rule.Origin, data []byte, entry claudeHandler) ([]byte, error) {
	source := settings.ParseSource(origin, data)
	if source.State == settings.Discarded {
		return nil, fmt.Errorf("no hook would load from this file, so it is left alone: %w", source.Problem)
	}
	return claudeList.with(origin.File, data, entry)
}

var claudeList = hookList{event: hookconfig.PreToolUse, grouped: true}

// claudeLimits says what an entry in a scope cannot withstand.
func claudeLimits(m *machine.Machine, scope rule.Scope, program string) (notes []string) {
	switch scope {
	case rule.Managed:
		notes = append(notes, "Claude Code ignores managed files where the server or device management "+
			"delivers a policy, unless that policy merges them.")
		return append(notes, systemBinaryNotes(m, program)...)
	case rule.Project:
		notes = append(notes, "Claude Code does not load a project's hook when it is started in a subfolder.",
			"Everyone who works here needs "+program+" on the PATH, or has every call blocked.")
		if OnPath(m, program) == "" {
			notes = append(notes, "It is not on your PATH now.")
		}
	}
	switches := "disableAllHooks or enabledPlugins"
	if scope != rule.User {
		switches = "disableAllHooks"
		notes = append(notes, "A syntax error in this file drops the hook with it; a user hook survives that.")
	}
	return append(notes, "A repository's "+switches+" can switch this hook off. "+
		"Only a managed one (--scope managed) survives that.")
}
