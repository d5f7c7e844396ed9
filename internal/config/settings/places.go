package settings

import (
	"path"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// The settings files, each below the folder of its scope.
const (
	UserFile    = "settings.json"
	ProjectFile = ".claude/settings.json"
	LocalFile   = ".claude/settings.local.json"
	ManagedFile = "managed-settings.json"
	ServerFile  = "remote-settings.json" // Claude Code's copy of the server's policy, beside the user's file
)

// DropInDir holds further managed files, below the managed folder.
const DropInDir = "managed-settings.d"

// The places of a team's standard, below the managed folder.
const (
	StandardFile = DropInDir + "/60-guardrail-standard.json"
	// BundleLink leads to the files of the signed bundle that is installed, with ReceiptFile among them.
	BundleLink  = BundleStore + "/current"
	BundleStore = "guardrail"
	ReceiptFile = "receipt.json"
)

// OwnPluginDir holds a user's entry for guardrail's hook, below the configuration folder.
const OwnPluginDir = "skills/guardrail"

// ConfigDir returns the user's configuration folder for a Claude Code that starts in a folder:
// $CLAUDE_CONFIG_DIR or ~/.claude, and "" with neither.
func ConfigDir(m *machine.Machine, start string) string {
	if dir := m.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return m.Abs(start, dir)
	}
	if m.Home == "" {
		return ""
	}
	return path.Join(m.Home, ".claude")
}

// Folders are those that the settings files are below.
type Folders struct{ Config, Project, Managed string }

// File returns where a scope's settings are written. Any other scope gives the project's.
func (in Folders) File(scope rule.Scope) string {
	switch scope {
	case rule.User:
		return path.Join(in.Config, UserFile)
	case rule.Local:
		return path.Join(in.Project, LocalFile)
	case rule.Managed:
		return path.Join(in.Managed, ManagedFile)
	default:
		return path.Join(in.Project, ProjectFile)
	}
}

// StateDir returns the folder in which guardrail keeps its audit log, or "" when there is
// no home folder. No project's env block moves it.
func (s *Settings) StateDir() string {
	m := s.Machine
	variable := "XDG_STATE_HOME"
	if m.OS == "windows" {
		variable = "LOCALAPPDATA"
	}
	if dir := m.Slashed(s.Getenv(variable)); path.IsAbs(dir) {
		return path.Join(dir, "guardrail")
	}
	return DefaultStateDir(m)
}

// DefaultStateDir returns [Settings.StateDir] as it is when no variable moves it. The permits are always
// kept there: a project can set a variable in ways that guardrail does not see, as with direnv.
func DefaultStateDir(m *machine.Machine) string {
	if m.Home == "" {
		return ""
	}
	switch m.OS {
	case "darwin":
		return path.Join(m.Home, "Library/Application Support/guardrail")
	case "windows":
		return path.Join(m.Home, "AppData/Local/guardrail")
	}
	return path.Join(m.Home, ".local/state/guardrail")
}

// PermitDir holds the records of "guardrail permit", below the default state folder.
const PermitDir = "permits"
