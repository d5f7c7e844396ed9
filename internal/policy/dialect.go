package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// shells says which shell runs the line of a Bash call.
type shells uint8

const (
	onlyBash shells = iota
	onlyZsh
	// likelyZsh is for a user of zsh whose agent may take Bash all the same.
	likelyZsh
	// bashOrZsh is for a machine that has zsh, and names neither shell.
	bashOrZsh
)

// shells chooses as the agent does. Claude Code takes the first of CLAUDE_CODE_SHELL and SHELL that
// names a Bash or a zsh, and else looks for one.
func (r *Request) shells() shells {
	m := r.Policy.Machine
	if r.Capabilities.OnlyBash {
		return onlyBash
	}
	named := r.shellVariable("SHELL")
	if own := r.shellVariable("CLAUDE_CODE_SHELL"); !r.Capabilities.OwnShell && isShell(own) && m.Exists(own) {
		named = own
	}
	isZsh := strings.Contains(path.Base(named), "zsh")
	switch {
	case isZsh && (r.Capabilities.OwnShell || !m.Exists(named)):
		return likelyZsh
	case isZsh:
		return onlyZsh
	case !isShell(named) && hasZsh(m):
		return bashOrZsh
	}
	return onlyBash
}

// shellVariable returns a variable as the agent has it. Claude Code applies the "env" of its settings.
func (r *Request) shellVariable(name string) string {
	if _, value := r.Policy.Highest(jsondoc.String, "env", name); value != nil && !r.Capabilities.OwnShell {
		return value.Str()
	}
	return r.Policy.Machine.Getenv(name)
}

func isShell(name string) bool {
	return strings.Contains(path.Base(name), "bash") || strings.Contains(path.Base(name), "zsh")
}

func hasZsh(m *machine.Machine) bool {
	places := []string{"/bin/zsh", "/usr/bin/zsh", "/usr/local/bin/zsh", "/opt/homebrew/bin/zsh"}
	return slices.ContainsFunc(places, m.Exists)
}

// MayRunZsh reports whether zsh may be the shell that runs the call's line.
func (r *Request) MayRunZsh() bool { return r.RunsShell() && r.shells() != onlyBash }

// Line returns the call's command line as the agent's shell reads it. [Request.Script] is always
// Bash's reading, since that is the one on which Claude Code decides.
func (r *Request) Line() *shell.Script {
	if r.line != nil {
		return r.line
	}
	r.line = r.Script
	switch r.shells() {
	case onlyZsh, likelyZsh:
		r.line = shell.Zsh.Parse(r.Main())
	case bashOrZsh:
		if r.Script.Err == nil {
			break
		}
		if zsh := shell.Zsh.Parse(r.Main()); zsh.Err == nil {
			r.line = zsh
		}
	}
	return r.line
}

// InOtherShell returns the same request as the other shell would run it. It returns nil where the
// shell is known, or makes no difference.
func (r *Request) InOtherShell() *Request {
	if !r.RunsShell() {
		return nil
	}
	if possible := r.shells(); possible == onlyBash || possible == onlyZsh {
		return nil
	}
	if shell.IsPlain(r.Main(), &r.Effects().Effects) {
		return nil
	}
	line := *r.Script
	if r.Line().Dialect == shell.Bash {
		line = *shell.Zsh.Parse(r.Main())
	}
	// Whether the line parses has been judged for the likelier shell. This one runs what comes before the error.
	if line.Err != nil && effect.IsSyntaxError(line.Err) {
		line.Err = nil
	}
	other := *r
	other.line = &line
	other.effects = nil
	other.followed = nil
	return &other
}
