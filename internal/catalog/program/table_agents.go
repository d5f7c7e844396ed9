package program

const (
	hookSwitches  = "--approve --observe --no-log --watch --strict --require "
	buildOptions  = hookSwitches + "-o|--out=fill --binary=name --group= --against=name --format= --lock= --os= "
	claudeOptions = `--bare --safe-mode --restricted --settings=peek --setting-sources= -p|--print --model= --agent=
		--agents= --permission-mode= --output-format= --input-format= --system-prompt= --append-system-prompt=
		--mcp-config=peek --plugin-dir=name --add-dir=name --allowedTools|--allowed-tools=
		--disallowedTools|--disallowed-tools= --tools= --max-turns= -h|--help -v|--version`
)

// agents are the coding agents, and guardrail itself.
var agents = []Program{
	{Names: "guardrail-shell", Operands: "script"},
	{
		Names:   "guardrail",
		Options: "-C|--folder=dir --host= --scope= --dry-run -h|--help",
		Traits:  Persistent,
		Commands: []Program{
			{
				Names:    "install uninstall init",
				Options:  hookSwitches + "--preset= --stack=",
				Operands: "text...",
				Traits:   Reconfigures,
			},
			{Names: "check status diff replay suggest doctor log help version", Operands: "text..."},
			{Names: "permit", Operands: "text..."},
			{Names: "run", Options: "--observe --strict --no-log --require", Operands: "command"},
			{
				Names:    "watch-shell",
				Options:  hookSwitches + "--hooked --chain= --replaces= --start=",
				Operands: "script",
			},
			{Names: "lint", Options: "--fix --accept= --fail-on= --format= --ignore= --reason=", Operands: "name..."},
			{Names: "test", Options: "--junit=write", Operands: "text..."},
			{Names: "report", Options: "-o|--out=write", Operands: "text..."},
			{
				Names:    "plugin",
				Commands: []Program{{Names: "build inspect", Options: buildOptions, Operands: "name..."}},
			},
			{
				Names: "managed",
				Commands: []Program{
					{
						Names:    "build sign",
						Options:  buildOptions + "--key=name --trust=name --serial=",
						Operands: "name...",
					},
					{Names: "keygen", Operands: "write"},
					{Names: "remove", Operands: "text...", Traits: Reconfigures},
					{
						Names:    "sync",
						Options:  "--pubkey=name --group= --timeout=",
						Operands: "remote",
						Traits:   Reconfigures,
					},
				},
			},
			{Names: "completion", Operands: "text...", Traits: SetsUpShell},
		},
	},
	{
		Names:    "claude|claude-code",
		Options:  claudeOptions,
		Operands: "text...",
		Traits:   Persistent,
		Unhooked: `--bare --safe-mode --restricted --setting-sources --settings=disableAllHooks
			--settings=enabledPlugins --settings=CLAUDE_ HOME CLAUDE_CONFIG_DIR CLAUDE_CODE_SAFE_MODE
			CLAUDE_CODE_SIMPLE`,
		Commands: []Program{
			{
				Names: "plugin|plugins",
				Commands: []Program{
					// Any plugin may carry rules.
					{Names: "uninstall|remove|rm disable", Operands: "text...", Traits: Reconfigures},
					{
						Names:    "marketplace",
						Commands: []Program{{Names: "remove|rm", Operands: "text...", Traits: Reconfigures}},
					},
				},
			},
			{Names: "auth doctor install mcp update|upgrade", Operands: "text..."},
		},
	},
	{
		Names: "codex",
		Options: `-c|--config= --disable= --enable= -m|--model= -p|--profile= -s|--sandbox= -C|--cd=dir -h|--help
			-V|--version`,
		Operands: "text...",
		Traits:   Persistent,
		Unhooked: "--disable=hooks --config=hooks --ignore-user-config HOME CODEX_HOME",
		Commands: []Program{
			{Names: "features", Commands: []Program{{Names: "disable", Operands: "text...", Traits: Reconfigures}}},
			{Names: "login logout mcp completion help", Operands: "text..."},
		},
	},
	{
		Names:    "gemini|gemini-cli",
		Options:  "-p|--prompt= -m|--model= -h|--help -v|--version",
		Operands: "text...",
		Unhooked: "HOME GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
		Commands: []Program{{Names: "mcp extensions", Operands: "text..."}},
	},
	{
		Names:    "copilot",
		Options:  "-p|--prompt= --model= --config-dir=name -h|--help -v|--version",
		Operands: "text...",
		Unhooked: "--config-dir HOME COPILOT_HOME",
	},
	{
		Names:    "opencode|opencode-ai",
		Options:  "--pure -m|--model= -f|--file=read -h|--help -v|--version",
		Operands: "text...",
		Traits:   Persistent,
		Unhooked: "--pure HOME XDG_CONFIG_HOME OPENCODE_PURE OPENCODE_DISABLE_PROJECT_CONFIG",
		Commands: []Program{{Names: "auth models upgrade", Operands: "text..."}},
	},
	{
		Names:    "cursor-agent",
		Options:  "-p|--print -m|--model= -h|--help -v|--version",
		Operands: "text...",
		Unhooked: "HOME",
	},
}
