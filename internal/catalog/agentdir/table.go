package agentdir

// The agents, by their names for --host.
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	Copilot  = "copilot"
	OpenCode = "opencode"
	Cursor   = "cursor"
)

// table has a row for each agent but Claude Code, whose files package settings finds.
var table = [...]row{
	{
		name:         Codex,
		marker:       "CODEX_THREAD_ID",
		route:        WholeAgent,
		belowHome:    ".codex",
		variable:     "CODEX_HOME",
		linux:        "codex",
		mac:          "/etc/codex",
		windows:      "OpenAI/Codex",
		userFiles:    []string{"hooks.json", "config.toml"},
		projectFiles: []string{".codex/hooks.json", ".codex/config.toml"},
	},
	{
		name:          Gemini,
		marker:        "GEMINI_CLI",
		route:         ByPath,
		belowHome:     ".gemini",
		variable:      "GEMINI_CLI_HOME",
		belowVariable: ".gemini",
		linux:         "gemini-cli",
		mac:           "/Library/Application Support/GeminiCli",
		windows:       "gemini-cli",
		userFiles:     []string{"settings.json", "trustedFolders.json", ".env"},
		projectFiles:  []string{".gemini/settings.json", ".gemini/.env"},
	},
	{
		name:         Copilot,
		route:        WholeAgent,
		belowHome:    ".copilot",
		variable:     "COPILOT_HOME",
		linux:        "github-copilot",
		mac:          "/etc/github-copilot",
		windows:      "GitHub/Copilot",
		userFiles:    []string{"hooks", "settings.json", "config.json"},
		projectFiles: []string{".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json"},
	},
	{
		name:          OpenCode,
		marker:        "OPENCODE",
		route:         ByShell,
		belowHome:     ".config/opencode",
		variable:      "XDG_CONFIG_HOME",
		belowVariable: "opencode",
		linux:         "opencode",
		mac:           "/Library/Application Support/opencode",
		windows:       "opencode",
		// A plugin runs in OpenCode's process, where it can undo another.
		userFiles: []string{"plugin", "plugins", "opencode.json", "opencode.jsonc"},
		projectFiles: []string{
			".opencode/plugin", ".opencode/plugins", ".opencode/opencode.json", ".opencode/opencode.jsonc",
			"opencode.json", "opencode.jsonc",
		},
	},
	{
		name:         Cursor,
		marker:       "CURSOR_AGENT",
		belowHome:    ".cursor",
		linux:        "cursor",
		mac:          "/Library/Application Support/Cursor",
		windows:      "Cursor",
		userFiles:    []string{"hooks.json"},
		projectFiles: []string{".cursor/hooks.json"},
	},
}
