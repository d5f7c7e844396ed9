package shell

import (
	"net/url"
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/weburl"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// wgetImplied records the addresses in a list, and the files that are downloaded.
func (a *analyzer) wgetImplied(c *command) {
	if list, given := c.Value("-i"); given {
		for address := range strings.FieldsSeq(a.textOf(c, list)) {
			if strings.Contains(address, "://") {
				a.reach(address)
			}
		}
	}
	if !c.Has("-O", "-P", "--spider") {
		a.downloads(c)
	}
}

// rsyncRemote runs what rsync starts on the other machine in place of itself.
func (a *analyzer) rsyncRemote(c *command) {
	if text, given := c.Value("--rsync-path"); given {
		a.runEmbedded(c, program.Argument{Text: text, Role: program.Words}, c.state)
	}
}

// textOf returns what a small file of options or addresses holds, where "-" is the standard input.
func (a *analyzer) textOf(c *command, word string) string {
	const maxSize = 256 << 10
	if word == "-" {
		return a.in
	}
	name := a.clean(c.dir, word)
	text := a.content(name)
	if text != effect.Unknown || a.elsewhere || !effect.Known(name) {
		return text
	}
	data, _ := a.Walker.ReadFile(name, maxSize) // What cannot be read here is no more known than a variable.
	a.spend(len(data))
	return strings.ReplaceAll(string(data), effect.Reserved, "")
}

// fileOfURL returns the path in a file: address. The AWS client also takes fileb://, and relative paths.
func fileOfURL(address string) (name string, isFile bool) {
	scheme, rest, found := strings.Cut(address, ":")
	if !found || (!strings.EqualFold(scheme, "file") && scheme != "fileb") {
		return "", false
	}
	rest = strings.TrimPrefix(rest, "//")
	if local, isLocal := strings.CutPrefix(rest, "localhost/"); isLocal {
		rest = "/" + local
	}
	if plain, err := url.PathUnescape(rest); err == nil {
		rest = plain
	}
	return rest, true
}

// presumedPath returns the file that a word of unknown meaning names: by file://, by @, or as it is.
func presumedPath(word string) string {
	_, value, _ := strings.Cut(word, "=")
	for _, text := range [...]string{word, value} {
		if name, isFile := fileOfURL(text); isFile {
			return name
		}
		// A scoped package, such as @types/node, is no file unless there is one.
		if name, isFile := strings.CutPrefix(text, "@"); isFile {
			return name
		}
	}
	return word
}

// runDownloaded treats code of which nothing is known as a shell would, once the line has fetched some text.
func (a *analyzer) runDownloaded(c *command, code string) {
	_, isInline := c.Find(program.Code)
	namesInput := len(c.Operands) > 0 && c.Operands[0].Text == "-"
	isProgram := isInline || namesInput || c.Takes(program.ScriptFile)
	isFilter := c.Language == program.Awk || c.Language == program.Sed
	isUnknown := !effect.Known(code) && strings.TrimSpace(effect.Fill(code, "")) == ""
	if a.hasDownloaded && isProgram && !isFilter && isUnknown {
		a.child(effect.Unknown, nil, c.state)
	}
}

// downloads records the files that take their names from URLs.
func (a *analyzer) downloads(c *command) {
	dir, _ := c.Value("--output-dir")
	for _, operand := range c.Operands {
		if _, page := weburl.Split(withScheme(operand.Text)); !strings.HasSuffix(page, "/") {
			a.touch(a.clean(c.dir, dir), "./"+path.Base(page), effect.File{Access: effect.Writes})
		}
	}
}

// dockerRegistry records the host that an image is pulled from or pushed to, where its name has one.
func (a *analyzer) dockerRegistry(c *command) {
	if len(c.Path) != 1 || len(c.Operands) == 0 {
		return
	}
	switch c.Path[0] {
	case "pull", "push", "run", "create":
		host, _, qualified := strings.Cut(c.Operands[0].Text, "/")
		if qualified && strings.ContainsAny(host, ".:") {
			a.reach(host)
		}
	case "login":
		a.reach(c.Operands[len(c.Operands)-1].Text)
	}
}
