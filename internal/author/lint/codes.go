package lint

import (
	"slices"

	"github.com/guardrail/guardrail/internal/base/diag"
)

// Code is a kind of finding. Its name never changes.
type Code struct {
	Name    diag.Code
	Summary string
	// Fix is the usual fix. A finding's own hint is more exact.
	Fix string
}

// codes are in the order in which the findings of one severity are listed.
var codes = [...]Code{
	{
		Name:    "launch-refused",
		Summary: "Claude Code refuses to start",
		Fix:     "Correct the managed file or the flag that the finding names.",
	},
	{
		Name:    "file-discarded",
		Summary: "Claude Code discards the whole file",
		Fix:     "Remove comments and trailing commas, and give each key its type.",
	},
	{
		Name:    "file-not-read",
		Summary: "Claude Code does not read the file",
		Fix:     "Start Claude Code at the top of the repository, or merge the managed sources.",
	},
	{
		Name:    "repeated-key",
		Summary: "A repeated key hides its earlier value",
		Fix:     "Merge the two values under one key.",
	},
	{
		Name:    "invalid-value",
		Summary: "A value is dropped or misread",
		Fix:     "Give the value its type.",
	},
	{
		Name:    "misplaced-key",
		Summary: "A key is at the wrong level, or is misspelled",
		Fix:     "Move the key, or correct its name.",
	},
	{
		Name:    "wrong-scope",
		Summary: "A setting has no effect in this scope",
		Fix:     "Move the setting to a scope that Claude Code reads it from.",
	},
	{
		Name:    "credential",
		Summary: "A credential is saved in the file",
		Fix:     "Take the secret from the environment, and replace the one that was saved.",
	},
	{
		Name:    "invalid-entry",
		Summary: "An entry or a waiver of the guardrail block is malformed",
		Fix:     "Give an entry its rule, a waiver its rule and its commands, and each value its type.",
	},
	{
		Name:    "unknown-field",
		Summary: "The guardrail block has a field, a fact or a consequence that is not known",
		Fix:     "Correct the name. Until then the entry applies more widely than it is meant to.",
	},
	{
		Name:    NotEnforced,
		Summary: "No installed hook applies the guardrail block",
		Fix:     "Run guardrail install, with --approve for allow entries.",
	},
	{
		Name:    "malformed-rule",
		Summary: "A rule is not Tool or Tool(specifier)",
		Fix:     "Write one Tool or Tool(specifier) in each string.",
	},
	{
		Name:    "unknown-tool",
		Summary: "A name is that of no tool",
		Fix:     "Correct the name of the tool, or remove the rule.",
	},
	{
		Name:    "ignored-rule",
		Summary: "Claude Code ignores a rule of this form",
		Fix:     "Write the rule in the form that the finding gives.",
	},
	{
		Name:    "path-on-wrong-tool",
		Summary: "A path is on a tool other than Read or Edit",
		Fix:     "Write Read(path) or Edit(path), which cover the other file tools too.",
	},
	{
		Name:    "dead-path",
		Summary: "A path pattern does not name the files that it seems to",
		Fix:     "Start an absolute path with //, and one in the home folder with ~/. Give each path its own rule.",
	},
	{
		Name:    "misses-home",
		Summary: "A relative rule does not cover the credentials in the home folder",
		Fix:     "Add the same rule with ~/ at its start.",
	},
	{
		Name:    "dead-pattern",
		Summary: "A command, domain or name pattern matches nothing",
		Fix:     "Write the pattern that the finding gives.",
	},
	{
		Name:    "exact-not-prefix",
		Summary: "A rule matches one exact command, and reads like a prefix",
		Fix:     "End the rule with a space and *, so that it covers further words.",
	},
	{
		Name:    "dead-exception",
		Summary: "An exception matches nothing that its entry does",
		Fix:     "Correct the exception, or use a waiver.",
	},
	{
		Name:    "dead-entry",
		Summary: "An entry's exceptions or conditions leave nothing of its rule",
		Fix:     "Make the exceptions or the conditions narrower.",
	},
	{
		Name:    "dead-condition",
		Summary: "A condition can never hold",
		Fix:     "Remove the condition, or put it on commands that have the fact.",
	},
	{
		Name:    "dead-waiver",
		Summary: "A waiver lifts nothing",
		Fix:     "Name a rule of the same file, and a command that only guardrail objects to.",
	},
	{
		Name:    "any-code",
		Summary: "An allow rule amounts to running any code",
		Fix:     "Allow the commands that you need by name.",
	},
	{
		Name:    "opens-task",
		Summary: "An allow rule opens a task or a script that a deny or ask rule covers",
		Fix:     "Allow only the tasks that you need by name, or put the covered one under ask or deny.",
	},
	{
		Name:    "shadowed-rule",
		Summary: "A stricter rule always wins",
		Fix:     "Remove the rule, or narrow the stricter one.",
	},
	{
		Name:    "overridden-rule",
		Summary: "guardrail's hook stops what an allow rule allows",
		Fix:     "Remove the allow rule, or waive the stricter one for this command.",
	},
	{
		Name:    "malformed-hook",
		Summary: "Claude Code skips a malformed hook",
		Fix:     "Give the hook the shape that the finding describes.",
	},
	{
		Name:    "hook-never-fires",
		Summary: "A hook never fires",
		Fix:     "Correct its event, its matcher or its condition.",
	},
	{
		Name:    "hook-cannot-start",
		Summary: "A hook's program or script cannot be run",
		Fix:     "Make the script executable, save it as UTF-8 with LF, and give its whole path.",
	},
	{
		Name:    "hook-cannot-block",
		Summary: "A hook cannot stop the call",
		Fix:     "Exit with 2 from a PreToolUse hook that is not async.",
	},
	{
		Name:    "hook-input",
		Summary: "A hook reads a variable that Claude Code does not set",
		Fix:     "Read the call from the JSON on standard input.",
	},
	{
		Name:    "hook-timeout",
		Summary: "A hook's timeout is in milliseconds",
		Fix:     "Give the timeout in seconds.",
	},
	{
		Name:    "hook-off",
		Summary: "A hook that decides calls is switched off",
		Fix:     "Undo what switches it off, or make it a managed hook.",
	},
	{
		Name:    "subagent-skipped",
		Summary: "Claude Code skips a subagent",
		Fix:     "Give it valid frontmatter with a name and a description, in UTF-8.",
	},
	{
		Name:    "invalid-yaml",
		Summary: "Frontmatter loads only because Claude Code repairs it",
		Fix:     "Quote the value, or write it as a block.",
	},
	{
		Name:    "subagent-tools",
		Summary: "A subagent's tools are not those that it appears to have",
		Fix:     "List whole tools under the key tools.",
	},
	{
		Name:    "plugin-not-loaded",
		Summary: "A plugin or a marketplace does not load",
		Fix:     "Correct the manifest, the hooks or the marketplace entry that the finding names.",
	},
	{
		Name:    "server-not-loaded",
		Summary: "An MCP server does not load",
		Fix:     "Correct the server's entry as the finding says.",
	},
	{
		Name:    "ignored-field",
		Summary: "Claude Code ignores a field",
		Fix:     "Remove the field, or write what the finding gives in its place.",
	},
	{
		Name:    "unpinned-server",
		Summary: "An MCP server runs whatever version is newest",
		Fix:     "Name a version of the package or the image.",
	},
	{
		Name:    "pasted-script",
		Summary: "A one-off script is saved as a rule",
		Fix:     "Remove the rule.",
	},
	{
		Name:    "redundant-rule",
		Summary: "Another rule already covers this one",
		Fix:     "Remove the rule.",
	},
}

// Codes returns every kind of finding.
func Codes() []Code { return slices.Clone(codes[:]) }
