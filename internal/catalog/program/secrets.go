package program

import (
	"cmp"
	"slices"
	"strings"
)

// Secrecy says which part of an argument is a credential. A table adds it to a role with a
// plus sign, as in "unsure+secret". The role keeps its meaning, and "+secret" alone is text.
type Secrecy string

// The kinds of secrecy.
const (
	Secret Secrecy = "secret" // all of the argument
	Login  Secrecy = "login"  // the password in user:password, user%password, user,password or user/password
	Pair   Secrecy = "pair"   // what follows the first = or :
	Header Secrecy = "header" // the value of an HTTP header, if its name says so
)

// separateSecrecy moves the secrecy out of each argument's role.
func (inv *Invocation) separateSecrecy() {
	for i := range inv.Options {
		inv.Options[i].separateSecrecy()
	}
	for i := range inv.Operands {
		inv.Operands[i].separateSecrecy()
	}
}

func (a *Argument) separateSecrecy() {
	if role, secrecy, found := strings.Cut(string(a.Role), "+"); found {
		a.Role = cmp.Or(Role(role), Text)
		a.Secrecy = Secrecy(secrecy)
	}
}

// TakesSecret reports whether a program of this name may have an argument with a [Secrecy].
func TakesSecret(name string) bool {
	found := lookup(name).program
	return found.Same != "" || found.marksSecret()
}

func (p *Program) marksSecret() bool {
	marks := func(roles string) bool { return strings.Contains(roles, "+") }
	if marks(p.Options) || marks(p.Operands) {
		return true
	}
	for i := range p.Commands {
		if p.Commands[i].marksSecret() {
			return true
		}
	}
	return slices.ContainsFunc(p.Forms, func(form Form) bool { return marks(form.Operands) })
}

// secretReader lists programs that take a credential on their standard input. Where there are
// words, one of them must be among the arguments.
type secretReader struct {
	names []string
	words string
}

var secretReaders = [...]secretReader{
	{names: []string{
		"chpasswd", "cryptsetup", "htpasswd", "kinit", "passwd", "smbpasswd", "sshpass", "su", "vncpasswd",
	}},
	{names: []string{"sudo"}, words: "-S -kS -Sk -Sv --stdin"},
	{names: []string{"docker", "podman", "gh", "glab", "wrangler"}, words: "secret login"},
	{names: []string{"flyctl", "gcloud"}, words: "secrets"},
	{names: []string{"cargo", "vault"}, words: "login"},
	{names: []string{"curl"}, words: "-K --config"},
	{names: []string{"git"}, words: "credential credential-store"},
	{names: []string{"openssl"}, words: "stdin -stdin"},
	{names: []string{"secret-tool"}, words: "store"},
	{names: []string{"vercel"}, words: "env"},
}

// MayReadSecret reports whether [ReadsSecret] could hold for a program that a text names.
func MayReadSecret(name, text string) bool {
	reader := secretReaderNamed(name)
	if reader == nil {
		return false
	}
	for word := range strings.FieldsSeq(reader.words) {
		if strings.Contains(text, word) {
			return true
		}
	}
	return reader.words == ""
}

// ReadsSecret reports whether a command takes a credential on its standard input.
func ReadsSecret(argv []string) bool {
	reader := secretReaderNamed(argv[0])
	if reader == nil {
		return false
	}
	selects := func(word string) bool { return findWord(reader.words, word) != "" }
	return reader.words == "" || slices.ContainsFunc(argv[1:], selects)
}

func secretReaderNamed(name string) *secretReader {
	name = lookup(name).canonical
	for i := range secretReaders {
		if slices.Contains(secretReaders[i].names, name) {
			return &secretReaders[i]
		}
	}
	return nil
}
