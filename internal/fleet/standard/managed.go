package standard

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
)

// Target is the kind of machine that a managed policy is for.
type Target struct {
	// OS is linux, darwin or windows.
	OS string
	// Binary is where those machines have guardrail. Empty is the platform's usual place.
	Binary string
	// Locks are the locks to turn on, beyond those in the standard's settings.
	Locks []string
	// Hook has the switches of guardrail's hook.
	Hook hookconfig.HookOptions
}

// LockNames lists the values of [Target.Locks].
const LockNames = "bypass, hooks, rules, mcp, sideload"

func lockSettings(name string) object {
	switch name {
	case "bypass":
		return object{"permissions": object{"disableBypassPermissionsMode": "disable"}}
	case "hooks":
		return object{string(settings.HooksLock): true}
	case "rules":
		return object{string(settings.RulesLock): true}
	case "mcp":
		return object{string(settings.ServersLock): true}
	case "sideload":
		return object{string(settings.SideloadLock): true}
	}
	return nil
}

// additions returns the settings that a managed policy has beyond the standard's own: the
// locks, and the standard's servers on the allowlist wherever there is one.
func (s *Standard) additions(locks []string) (object, error) {
	added := object{}
	for _, name := range locks {
		lock := lockSettings(name)
		if lock == nil {
			return nil, fmt.Errorf("--lock takes %s, not %q", LockNames, name)
		}
		added = overlay(added, lock)
	}
	// The lock limits nothing without a list, so it gets one, even if that is empty.
	all := overlay(s.merged(settingsFile), added)
	if all[string(settings.ServersLock)] == true || all["allowedMcpServers"] != nil {
		added["allowedMcpServers"] = s.approvedServers()
	}
	return added, nil
}

func (s *Standard) approvedServers() []any {
	approved := []any{}
	for _, server := range s.servers() {
		// Claude Code ignores the name. The hook applies rules by it, whatever a user calls the server.
		entry := object{"name": server.Name}
		if server.URL != "" {
			entry["serverUrl"] = server.URL
		} else {
			command := []any{server.Entry.Get("command").Any()}
			entry["serverCommand"] = slices.Concat(command, list(server.Entry.Get("args").Any()))
		}
		approved = append(approved, entry)
	}
	return approved
}

// Managed is a standard as a managed policy.
type Managed struct {
	// Files have names that are relative to the managed folder. The settings are [bundle.DropIn].
	Files bundle.Files
	// Dir is that folder, as the target writes it.
	Dir string
	// Notes say what the policy does not do.
	Notes []string

	name, group string
	settings    object
}

// Managed builds the managed policy.
func (s *Standard) Managed(target Target) (*Managed, error) {
	if !slices.Contains([]string{"linux", "darwin", "windows"}, target.OS) {
		return nil, fmt.Errorf("--os takes linux, darwin or windows, not %q", target.OS)
	}
	targetMachine := &machine.Machine{OS: target.OS, ManagedDir: machine.ManagedDirOf(target.OS)}
	if target.OS == s.machine.OS {
		targetMachine.ManagedDir = s.machine.ManagedDir
	}
	binary := cmp.Or(target.Binary, "/usr/local/bin/guardrail")
	if target.OS == "windows" {
		binary = cmp.Or(target.Binary, `C:\Program Files\guardrail\guardrail.exe`)
	}
	if err := checkBinary(targetMachine, binary); err != nil {
		return nil, err
	}
	if target.Hook.Watch && target.OS != "linux" {
		return nil, install.ErrNoWatch
	}
	added, err := s.additions(target.Locks)
	if err != nil {
		return nil, err
	}
	// Forward slashes suit both a shell and a program on Windows.
	scriptsDir := targetMachine.Native(path.Join(targetMachine.ManagedDir, bundle.ScriptsDir))
	root := strings.ReplaceAll(scriptsDir, `\`, "/")
	merged := withRoot(overlay(s.settings(), added), root).(object)
	setup := install.Setup{Scope: rule.Managed, HookOptions: target.Hook}
	merged = withGuard(merged, target.OS, binary, setup)
	files := s.managedFiles(root)
	notes := s.serverNotes(added["allowedMcpServers"] != nil)
	if setup.Watch {
		merged = withWatch(merged, files, root, binary, setup)
		notes = append(notes, install.PinNote)
	}
	files[bundle.DropIn] = pretty(merged)
	if member(merged, block.Key)["allow"] != nil && !target.Hook.Approve {
		notes = append(notes, "The allow entries count only in a build with --approve.")
	}
	return &Managed{
		Files:    files,
		Dir:      targetMachine.Native(targetMachine.ManagedDir),
		Notes:    notes,
		name:     s.Name,
		group:    s.Group,
		settings: merged,
	}, nil
}

// managedFiles returns the scripts, subagents and skills. root is the scripts' folder on the target.
func (s *Standard) managedFiles(root string) bundle.Files {
	files := bundle.Files{}
	for name, file := range s.within(scriptDirs...) {
		files[path.Join(bundle.ScriptsDir, name)] = file
	}
	// A plugin has its skills beside its scripts, but a managed policy has them in another folder.
	skillsDir := path.Join(path.Dir(root), bundle.ExtensionsDir, "skills")
	for name, file := range s.within(extensionDirs...) {
		if path.Ext(name) == ".md" {
			text := strings.ReplaceAll(string(file.Data), rootVariable+"/skills/", skillsDir+"/")
			file.Data = []byte(withRootInText(text, root))
		}
		files[path.Join(bundle.ExtensionsDir, name)] = file
	}
	return files
}

// checkBinary refuses a path that a user's PATH or folder would decide, or that guardrail
// would not know for its own hook.
func checkBinary(targetMachine *machine.Machine, binary string) error {
	if err := install.CheckProgram(binary); err != nil {
		return err
	}
	slashed := targetMachine.Slashed(binary)
	name := strings.TrimSuffix(path.Base(slashed), ".exe")
	isOwn := name == machine.MainProgram || name == machine.HookProgram
	if !path.IsAbs(slashed) || !isOwn {
		const format = "--binary takes the absolute path of a file named guardrail or guardrail-hook, not %q"
		return fmt.Errorf(format, binary)
	}
	return nil
}

func (s *Standard) serverNotes(hasAllowlist bool) (notes []string) {
	servers := s.servers()
	if len(servers) > 0 && !hasAllowlist {
		return []string{"Users can add any MCP server; --lock mcp admits only those of the standard."}
	}
	for _, server := range servers {
		approved := "The server " + server.Name + " is approved "
		if mentionsRoot(strings.Join(server.Command, " ")) {
			notes = append(notes, approved+"as it is in the managed folder. The plugin's copy of it will not load.")
		} else if strings.Contains(server.Target(), "${") {
			notes = append(notes, approved+"with a variable in it, which each user can set as they like.")
		}
	}
	return notes
}
