package justfile

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// call works out an operator or a function. One that is not known here has an unknown value.
func (r *runner) call(e *expression, s *scope) string {
	if e.text == "&&" || e.text == "||" {
		return r.logical(e, s)
	}
	arguments := make([]string, len(e.operands))
	for i, operand := range e.operands {
		arguments[i] = r.evaluate(operand, s)
	}
	name := strings.TrimSuffix(e.text, "_native")
	if strings.HasSuffix(name, "_dir") {
		name += "ectory"
	}
	if name == "+" {
		return strings.Join(arguments, "")
	}
	if len(arguments) == 0 {
		return r.constant(name, e.place, s)
	}
	first := arguments[0]
	switch name {
	case "env", "env_var", "env_var_or_default":
		return r.environmentValue(first, arguments[1:])
	case "shell":
		return r.output(first, arguments[1:], e.place, s)
	case "read":
		return r.output("cat -- "+effect.Quote(first), nil, e.place, s)
	case "error":
		r.stopped = r.stopped || (len(r.Decisions()) == 0 && !r.Repeats())
		return ""
	case "require", "which":
		return effect.Unknown + "/" + first
	case "absolute_path", "canonicalize":
		return r.path(r.dirOf(s.module), first)
	case "path_exists":
		return r.pathExists(r.path(r.dirOf(s.module), first))
	}
	if len(arguments) == 1 {
		return changeText(name, first)
	}
	return r.combineTexts(name, arguments)
}

// logical is &&, which ends at the first empty value, or ||, which ends at the first that is not.
func (r *runner) logical(e *expression, s *scope) (text string) {
	for i, operand := range e.operands {
		text = r.evaluate(operand, s)
		isEmpty := text == ""
		if text == effect.Unknown && i < len(e.operands)-1 {
			isEmpty = r.Decide(recipe.Condition{Text: operand.text + "\x00empty"})
		}
		if isEmpty && e.text == "&&" {
			return ""
		}
		if !isEmpty && e.text == "||" {
			return text
		}
	}
	return text
}

// constant works out a function without arguments.
func (r *runner) constant(name string, place recipe.Place, s *scope) string {
	root := s.module
	for root.parent != nil {
		root = root.parent
	}
	switch name {
	case "os":
		return r.system()
	case "os_family":
		if r.system() == "windows" {
			return "windows"
		}
		return "unix"
	case "just_executable":
		return "just"
	case "is_dependency":
		return strconv.FormatBool(s.isDependency)
	case "home_directory":
		return r.Machine.Home
	case "invocation_directory":
		return r.Dir
	case "justfile":
		return root.file
	case "justfile_directory":
		return path.Dir(root.file)
	case "module_file":
		return s.module.file
	case "module_directory":
		return path.Dir(s.module.file)
	case "source_file":
		return place.File
	case "source_directory":
		return path.Dir(place.File)
	}
	return effect.Unknown
}

// environmentValue is env(). A variable that is not set here may yet be in the agent's shell, or in .env.
func (r *runner) environmentValue(name string, fallback []string) string {
	if text, isSet := r.Getenv(name); isSet {
		return text
	}
	if name == "HOME" {
		return r.Machine.Home
	}
	if len(fallback) == 0 || r.Decide(recipe.Condition{Text: name, Unset: name}) {
		return effect.Unknown
	}
	return fallback[0]
}

func (r *runner) pathExists(file string) string {
	if !effect.Known(file) || !r.Spend(recipe.FileCost) {
		return effect.Unknown
	}
	return strconv.FormatBool(r.Machine.Exists(file) || r.IsWritten(file))
}

// changeText works out a function of one text.
func changeText(function, text string) string {
	switch function {
	case "quote":
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	case "trim":
		return strings.TrimSpace(text)
	case "trim_start":
		return strings.TrimLeft(text, " \t\r\n")
	case "trim_end":
		return strings.TrimRight(text, " \t\r\n")
	case "uppercase":
		return strings.ToUpper(text)
	case "lowercase":
		return strings.ToLower(text)
	}
	if !effect.Known(text) {
		return effect.Unknown
	}
	switch function {
	case "clean":
		return path.Clean(text)
	case "parent_directory":
		return path.Dir(text)
	case "file_name":
		return path.Base(text)
	case "file_stem":
		return strings.TrimSuffix(path.Base(text), path.Ext(text))
	case "extension":
		return strings.TrimPrefix(path.Ext(text), ".")
	case "without_extension":
		return strings.TrimSuffix(text, path.Ext(text))
	}
	return effect.Unknown
}

// combineTexts works out a function of two or more texts.
func (r *runner) combineTexts(function string, arguments []string) string {
	first := arguments[0]
	second := arguments[1]
	switch function {
	case "append", "prepend":
		return r.extendWords(second, first, function == "append")
	case "join":
		return joinPaths(arguments)
	case "trim_start_match":
		return strings.TrimPrefix(first, second)
	case "trim_end_match":
		return strings.TrimSuffix(first, second)
	case "trim_start_matches":
		return trimAll(first, second, strings.CutPrefix)
	case "trim_end_matches":
		return trimAll(first, second, strings.CutSuffix)
	}
	if len(arguments) != 3 || !r.Spend((1+len(first))*len(arguments[2])) {
		return effect.Unknown
	}
	if function == "replace" {
		return strings.ReplaceAll(first, second, arguments[2])
	}
	if function != "replace_regex" || slices.ContainsFunc(arguments, effect.HasMarks) {
		return effect.Unknown
	}
	if pattern := r.compile(second, first); pattern != nil {
		return pattern.ReplaceAllString(first, arguments[2])
	}
	return effect.Unknown
}

func (r *runner) extendWords(text, extra string, atEnd bool) string {
	words := strings.Fields(text)
	if !r.Spend(len(words) * len(extra)) {
		return ""
	}
	for i, word := range words {
		if atEnd {
			words[i] = word + extra
		} else {
			words[i] = extra + word
		}
	}
	return strings.Join(words, " ")
}

// joinPaths joins paths. One that is absolute replaces those before it.
func joinPaths(paths []string) string {
	var parts []string
	for _, part := range paths {
		if path.IsAbs(part) {
			parts = nil
		}
		parts = append(parts, strings.TrimSuffix(part, "/"))
	}
	return strings.Join(parts, "/")
}

func trimAll(text, part string, cut func(text, part string) (string, bool)) string {
	for found := part != ""; found; {
		text, found = cut(text, part)
	}
	return text
}
