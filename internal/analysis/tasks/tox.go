package tasks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// toxRun is one environment of a call of tox, which has no shell.
type toxRun struct {
	*reader
	toxConfig
	name string
	args []string
}

// toxConfig is tox's settings in TOML, or else in INI.
type toxConfig struct {
	document
	ini iniFile
}

func (r *reader) tox() {
	runsNothing := r.wantsHelp() || r.Has("--notest", "--listenvs", "--listenvs-all", "--showconfig", "--version")
	if runsNothing || (r.subcommand() != "" && !program.Lists("run run-parallel legacy", r.subcommand())) {
		return
	}
	config := r.findToxConfig()
	_, args := r.aroundDashes()
	wanted := cmp.Or(strings.Join(r.Values("-e"), ","), r.getenv("TOXENV"), config.defaultEnvironments())
	for _, name := range expandList(wanted) {
		t := &toxRun{reader: r, toxConfig: config, name: name, args: args}
		r.once([]string{name}, t.run)
	}
}

func (r *reader) findToxConfig() toxConfig {
	start := r.dirAfter("--conf")
	if !r.Machine.IsDir(start) {
		config, _ := r.loadToxConfig(start)
		return config
	}
	for dir := range upwards(start) {
		for _, name := range [...]string{"tox.ini", pyprojectName, "tox.toml"} {
			if config, found := r.loadToxConfig(path.Join(dir, name)); found {
				return config
			}
		}
	}
	return toxConfig{}
}

func (r *reader) loadToxConfig(file string) (config toxConfig, found bool) {
	if path.Ext(file) != ".toml" {
		text, found := r.Read(file)
		return toxConfig{document: document{file: file}, ini: parseINI(text, 1)}, found
	}
	config.document = toolTable(r.load(file), "tox")
	if legacy := config.Get("legacy_tox_ini"); legacy != nil {
		return toxConfig{document: document{file: file}, ini: parseINI(legacy.Str(), int(legacy.Line)+1)}, true
	}
	return config, config.exists()
}

func (c toxConfig) defaultEnvironments() string {
	names := c.Get("env_list").Strings()
	for _, line := range slices.Concat(c.ini["tox"]["envlist"], c.ini["tox"]["env_list"]) {
		names = append(names, line.text)
	}
	return cmp.Or(strings.Join(names, ","), "py")
}

// expandList returns the names in a list such as "py{312,313}-unit, lint".
func expandList(list string) (names []string) {
	isInBraces := false
	separates := func(c rune) bool {
		isInBraces = c == '{' || (isInBraces && c != '}')
		return c == ',' && !isInBraces
	}
	for pattern := range strings.FieldsFuncSeq(strings.ReplaceAll(list, " ", ""), separates) {
		names = append(names, alternatives(pattern)...)
	}
	return names
}

func (t *toxRun) run() {
	for _, key := range [...]string{"commands_pre", "commands", "commands_post"} {
		for command := range t.setting(key).Elements() {
			t.command(t.at(command).Line, t.tomlWords(command))
		}
		for _, line := range t.iniSetting(key) {
			t.iniCommand(line)
		}
	}
}

func (t *toxRun) command(line int, words []string) {
	if len(words) > 0 && (words[0] == "-" || words[0] == "!") { // These say what to make of a failure.
		words = words[1:]
	}
	folder := t.setting("change_dir").Str()
	for _, line := range slices.Concat(t.iniSetting("changedir"), t.iniSetting("change_dir")) {
		folder = line.text
	}
	dir := t.within(t.dir(), fillBraces(folder, t.field))
	t.add(Step{Place: Place{File: t.file, Line: line}, Script: effect.Join(words), Dir: dir})
}

func (t *toxRun) setting(key string) *jsondoc.Value {
	return cmp.Or(t.Get("env", t.name, key), t.Get("env_run_base", key))
}

func (t *toxRun) tomlWords(command *jsondoc.Value) (words []string) {
	for word := range command.Elements() {
		isArguments := word.Get("replace").Str() == "posargs"
		switch {
		case (isArguments || word.Str() == "{posargs}") && len(t.args) > 0:
			words = append(words, t.args...)
		case isArguments || word.Str() == "{posargs}":
			words = append(words, word.Get("default").Strings()...)
		case word.Kind() == jsondoc.String:
			words = append(words, fillBraces(word.Text, t.field))
		default:
			words = append(words, effect.Unknown)
		}
	}
	return words
}

// iniSetting returns the lines that the environment's own section gives to a key, or else the base section.
func (t *toxRun) iniSetting(key string) []iniLine {
	for section, keys := range t.ini {
		names, isEnvironment := strings.CutPrefix(section, "testenv:")
		lines, isSet := keys[key]
		if isEnvironment && isSet && slices.Contains(expandList(names), t.name) {
			return lines
		}
	}
	return t.ini["testenv"][key]
}

// iniCommand runs a line. That may start with the factors that it is for, or stand for the lines of another key.
func (t *toxRun) iniCommand(line iniLine) {
	text := line.text
	if factors, rest, found := strings.Cut(text, ": "); found && isFactorList(factors) {
		if !slices.ContainsFunc(expandList(factors), t.hasFactors) {
			return
		}
		text = strings.TrimSpace(rest)
	}
	if other, isReference := t.referredTo(strings.Trim(text, "{}")); isReference {
		t.once([]string{t.name, text}, func() {
			for _, each := range other {
				t.iniCommand(each)
			}
		})
		return
	}
	t.command(line.number, splitWords(fillBraces(strings.TrimPrefix(text, "-"), t.field)))
}

func isFactorList(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789_.-!{},"
	return strings.Trim(strings.ToLower(strings.ReplaceAll(text, ", ", ",")), letters) == ""
}

// hasFactors reports whether the environment's name meets a condition such as py312-!lint.
func (t *toxRun) hasFactors(condition string) bool {
	for factor := range strings.SplitSeq(condition, "-") {
		name, isNegated := strings.CutPrefix(factor, "!")
		if slices.Contains(strings.Split(t.name, "-"), name) == isNegated {
			return false
		}
	}
	return true
}

// referredTo returns the lines that a field such as [testenv]commands stands for.
func (t *toxRun) referredTo(field string) (lines []iniLine, found bool) {
	section, key, _ := strings.Cut(field, "]")
	lines, found = t.ini[strings.TrimPrefix(section, "[")][key]
	return lines, found
}

func (t *toxRun) field(field string) (string, bool) {
	name, rest, _ := strings.Cut(field, ":")
	if lines, found := t.referredTo(field); found && len(lines) == 1 {
		return lines[0].text, true
	}
	switch strings.ReplaceAll(name, "_", "") {
	case "posargs":
		return cmp.Or(effect.Join(t.args), rest), true
	case "envpython":
		return "python", true
	case "envname":
		return t.name, true
	case "toxinidir", "toxroot":
		return t.dir(), true
	case "/":
		return name, true
	case "env":
		variable, fallback, _ := strings.Cut(rest, ":")
		return cmp.Or(t.getenv(variable), fallback), true
	}
	return effect.Unknown, field != ""
}
