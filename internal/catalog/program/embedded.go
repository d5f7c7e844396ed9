package program

import (
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
)

// Embedded lists where a program takes a command, a file or an address that is no argument of its
// own. Each entry is a name and a role, as in GIT_SSH_COMMAND=script. A | joins several names.
type Embedded struct {
	// Variables are those of the environment.
	Variables string
	// Options lists the options whose value is a setting: its key, an = or a blank, and its value.
	Options string
	// Keys are globs for the keys of those settings, in lower case.
	Keys string
}

// Embedded returns what the table says of the program, or nil.
func (inv *Invocation) Embedded() *Embedded { return inv.row.Embedded }

// VariableRole returns what the program does with a variable, or "".
func (e *Embedded) VariableRole(name string) Role {
	_, role, _ := strings.Cut(findWord(e.Variables, name), "=")
	return Role(role)
}

// KeyRole returns what the program does with the value of a setting, or "".
func (e *Embedded) KeyRole(key string) Role {
	key = strings.ToLower(key)
	for entry := range strings.FieldsSeq(e.Keys) {
		patterns, role, _ := strings.Cut(entry, "=")
		for pattern := range strings.SplitSeq(patterns, "|") {
			if glob.Wildcard(pattern, key) {
				return Role(role)
			}
		}
	}
	return ""
}

// Setting returns the value in an option such as -o ProxyCommand=nc, with its role. That is empty
// for any other option.
func (e *Embedded) Setting(option *Option) Argument {
	if option.Role == "" || !option.In(e.Options) {
		return Argument{}
	}
	return e.setting(option.Text)
}

// Stored returns the value in "config set KEY VALUE", with its role. That is empty for any other command.
func (e *Embedded) Stored(inv *Invocation) Argument {
	if len(inv.Path) == 0 || inv.Path[0] != "config" {
		return Argument{}
	}
	text, isSet := strings.CutPrefix(strings.Join(inv.Positionals(), " "), "config set ")
	if !isSet || inv.Handler == HandleGit { // Git's settings count when a later command may use them.
		return Argument{}
	}
	return e.setting(text)
}

func (e *Embedded) setting(text string) Argument {
	text = strings.TrimSpace(text)
	end := strings.IndexAny(text, "= \t")
	if end < 0 {
		return Argument{}
	}
	return Argument{Text: strings.TrimLeft(text[end:], "= \t"), Role: e.KeyRole(text[:end])}
}
