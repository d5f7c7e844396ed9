package policy

// Capabilities are the ways in which the agent that makes a call differs from Claude Code.
// The zero value is Claude Code itself.
type Capabilities struct {
	// OwnTools is set when any tool that is called exists, whether or not Claude Code would offer it.
	OwnTools bool
	// OwnServers is set when MCP servers are configured in files that guardrail does not read. The
	// managed lists then know a server only by its name.
	OwnServers bool
	// OwnMainThread is set when the "agent" setting and --agent do not apply to the main thread.
	OwnMainThread bool
	// OwnShell is set when the agent chooses its shell in ways that guardrail cannot see.
	OwnShell bool
	// OnlyBash is set when it runs every line in Bash, whatever the user's shell is.
	OnlyBash bool
	// PlainSearch is set when the Grep tool shows denied files too, and grep in the shell is the system's.
	PlainSearch bool
	// LooseInputs is set when a tool may read the names and values of its inputs in any case.
	LooseInputs bool
	// WritesToSymlinks is set when the file tools write through a symlink, which Claude Code's refuse.
	WritesToSymlinks bool
	// IgnoresSettings is set when the agent does not apply Claude Code's settings itself. guardrail
	// then says all that they forbid, and no check of Claude Code's can replace its prompt.
	IgnoresSettings bool
}

// OtherAgent returns the capabilities of an agent that has nothing to do with Claude Code.
func OtherAgent() Capabilities {
	return Capabilities{
		OwnTools:         true,
		OwnServers:       true,
		OwnMainThread:    true,
		OwnShell:         true,
		PlainSearch:      true,
		LooseInputs:      true,
		WritesToSymlinks: true,
		IgnoresSettings:  true,
	}
}
