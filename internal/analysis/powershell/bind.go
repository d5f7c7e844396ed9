package powershell

import (
	"slices"
	"strings"
)

// parameter returns the name in a word such as -Path or -Path:x.
func (w Word) parameter() (string, bool) {
	if !w.Bare || len(w.Values) == 0 {
		return "", false
	}
	name := strings.TrimLeft(w.Values[0], "-–—")
	isParameter := name != w.Values[0] && name != ""
	name, _, _ = strings.Cut(name, ":")
	return strings.ToLower(name), isParameter
}

// parameter returns the parameter that a name is short for, or "".
func (c *cmdlet) parameter(short string) string {
	names := c.positional + " " + c.named + " literalpath filepath recurse force whatif append" + common
	for name := range strings.FieldsSeq(names) {
		if strings.HasPrefix(name, short) {
			if name == "literalpath" || name == "filepath" {
				return "path"
			}
			return name
		}
	}
	if short == "lp" || short == "pspath" {
		return "path"
	}
	return ""
}

// bind gives each argument to its parameter. A switch has the value "true".
func (c *cmdlet) bind(command *Command) map[string][]string {
	bound := map[string][]string{}
	var unnamed [][]string
	isMethod := strings.HasPrefix(c.names, "[")
	for words := command.Words[1:]; len(words) > 0; words = words[1:] {
		short, isParameter := words[0].parameter()
		name := c.parameter(short)
		switch {
		case !isParameter && isMethod: // Its arguments are one list.
			unnamed = slices.AppendSeq(unnamed, slices.Chunk(words[0].Values, 1))
		case !isParameter:
			unnamed = append(unnamed, words[0].Values)
		case strings.Contains(words[0].Values[0], ":") && !strings.HasSuffix(words[0].Values[0], ":"):
			_, attached, _ := strings.Cut(words[0].Values[0], ":")
			bound[name] = slices.Concat(bound[name], []string{attached}, words[0].Values[1:])
		case hasWord(c.positional+" "+c.named+common, name) && len(words) > 1:
			words = words[1:]
			bound[name] = words[0].Values
		default:
			bound[name] = []string{"true"}
		}
	}
	for name := range strings.FieldsSeq(c.positional) {
		if bound[name] == nil && len(unnamed) > 0 {
			bound[name] = unnamed[0]
			unnamed = unnamed[1:]
		}
	}
	if c.positional == "inputobject" { // It takes all that are left.
		bound[c.positional] = slices.Concat(bound[c.positional], slices.Concat(unnamed...))
	}
	return bound
}
