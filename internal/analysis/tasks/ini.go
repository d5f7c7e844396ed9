package tasks

import (
	"strings"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

// iniFile holds the lines of each key of each section, as Python's configparser reads them.
type iniFile map[string]map[string][]iniLine

type iniLine struct {
	text   string
	number int
}

// parseINI reads a text that starts on a line of its file. An indented line belongs to the key above it.
func parseINI(text string, number int) iniFile {
	file := iniFile{}
	section := map[string][]iniLine{}
	key := ""
	for line := range strings.Lines(strings.TrimPrefix(text, jsondoc.BOM)) {
		value := strings.TrimSpace(line)
		switch {
		case value == "" || value[0] == '#' || value[0] == ';':
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			section[key] = withLine(section[key], iniLine{text: value, number: number})
		case value[0] == '[':
			section = map[string][]iniLine{}
			file[strings.Trim(value, "[]")] = section
			key = ""
		default:
			key, value, _ = strings.Cut(value, "=")
			key = strings.TrimSpace(key)
			section[key] = withLine(nil, iniLine{text: strings.TrimSpace(value), number: number})
		}
		number++
	}
	return file
}

// withLine adds a line that is not empty. It goes on the last one if that ends in a backslash.
func withLine(lines []iniLine, line iniLine) []iniLine {
	const maxJoined = 64 << 10
	if line.text == "" {
		return lines
	}
	if last := len(lines) - 1; last >= 0 && len(lines[last].text) < maxJoined {
		if start, goesOn := strings.CutSuffix(lines[last].text, `\`); goesOn {
			lines[last].text = start + " " + line.text
			return lines
		}
	}
	return append(lines, line)
}
