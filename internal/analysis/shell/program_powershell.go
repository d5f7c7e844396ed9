package shell

import (
	"encoding/base64"
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// startPowerShell runs what pwsh is given as a command, or on its standard input.
func (a *analyzer) startPowerShell(c *command) {
	text, isInline := powerShellText(c.words[1:], a.in)
	if takesCommandByDefault(c) {
		text = effect.Plain(strings.Join(c.words[c.Operands[0].Index:], " "))
	}
	if !isInline {
		return
	}
	if text == effect.Unknown {
		a.launch(unknownValue, c.state)
	} else {
		a.powerShell(text, c.state)
	}
	a.print(effect.Unknown)
}

// powerShellText returns the text that pwsh runs. It reports false for a script file.
func powerShellText(args []string, in string) (text string, isInline bool) {
	for i, word := range args {
		option := strings.ToLower(strings.TrimLeft(word, "-"))
		rest := args[i+1:]
		if !strings.HasPrefix(word, "-") || option == "" || len(rest) == 0 {
			continue
		}
		switch {
		case abbreviates(option, "file"):
			return "", false
		case abbreviates(option, "command") && rest[0] != "-":
			return effect.Plain(strings.Join(rest, " ")), true
		case option == "commandwithargs", option == "cwa":
			return effect.Plain(rest[0]), true
		case abbreviates(option, "encodedcommand"), option == "ec":
			return decodeCommand(rest[0]), true
		}
	}
	return in, true
}

// takesCommandByDefault reports whether Windows PowerShell is given text, and no option that says what it is.
func takesCommandByDefault(c *command) bool {
	isWindowsPowerShell := strings.Contains(strings.ToLower(path.Base(c.words[0])), "powershell")
	isSwitch := func(word string) bool { return strings.HasPrefix(strings.ToLower(word), "-no") }
	if !isWindowsPowerShell || len(c.Operands) == 0 {
		return false
	}
	return !slices.ContainsFunc(c.words[1:c.Operands[0].Index], func(word string) bool { return !isSwitch(word) })
}

// startCmd runs the line in "cmd /c LINE". Its lists, quotes, redirections and file commands are near enough
// to PowerShell's.
func (a *analyzer) startCmd(c *command) {
	startsLine := func(word string) bool { return program.Lists("/c /k //c", strings.ToLower(word)) }
	start := slices.IndexFunc(c.words, startsLine)
	if start < 0 {
		return
	}
	var line []string
	for word := range strings.FieldsSeq(effect.Plain(strings.Join(c.words[start+1:], " "))) {
		isSwitch := len(word) == 2 && word[0] == '/'
		switch {
		case strings.EqualFold(word, "/s"):
			line = append(line, "-Recurse")
		case !isSwitch:
			line = append(line, cmdVariables(word))
		}
	}
	a.powerShell(strings.Join(line, " "), c.state)
	a.print(effect.Unknown)
}

// cmdVariables writes each %NAME% of a word as PowerShell does.
func cmdVariables(word string) string {
	pieces := strings.Split(word, "%")
	if len(pieces)%2 == 0 {
		return word
	}
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = "${env:" + pieces[i] + "}"
	}
	return strings.Join(pieces, "")
}

func abbreviates(short, name string) bool { return strings.HasPrefix(name, short) }

// decodeCommand reads the value of -EncodedCommand, which is UTF-16 in base64.
func decodeCommand(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	text := string(utf16.Decode(units))
	if err != nil || effect.HasMarks(text) {
		return effect.Unknown
	}
	return text
}
