// Package makefile works out the commands that GNU make would run. It runs nothing, and writes nothing.
//
// A variable that is set nowhere is empty, as it is for make. Where a condition tests one, it may yet
// be in the environment of the agent's shell, so the other branch gives conditional commands.
package makefile

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/tasks/recipe"
)

// Options is make's command line.
type Options struct {
	// StartDir is the folder that make is started in, and Dir the one after each -C.
	StartDir    string
	Dir         string
	Files       []string // -f
	IncludeDirs []string // -I
	Statements  []string // --eval
	OldFiles    []string // -o
	NewFiles    []string // -W
	// Flags holds the letters of the switches that a recursive make inherits, such as "kn".
	Flags string
	// Operands are goals and assignments.
	Operands []string
}

// maker is one run of make.
type maker struct {
	*recipe.Run
	Options
	variables
	rules

	goals []string
	// overrides are the assignments of the command line.
	overrides []string
	// place is the line that is being read or expanded.
	place recipe.Place
	// guard is the condition of that line.
	guard *guard
	// job is the target whose recipe is being expanded.
	job *job
	// commonEnv is the environment of the recipes that have no variables of their own.
	commonEnv []string
	// findsShell is set while SHELL is expanded.
	findsShell bool

	// stopped is set once make has surely ended with an error, and mayHaveStopped once it probably has.
	stopped        bool
	mayHaveStopped bool
	// missedFile is set once a wildcard has matched nothing. An earlier command may yet make the file.
	missedFile bool
}

// Follow adds the commands that make would run.
func Follow(run *recipe.Run, options Options) {
	m := load(run, options)
	m.remakeMakefiles()
	for _, goal := range m.goals {
		m.update(goal, nil)
	}
	// An operand that is not known may be empty, or an option.
	if slices.ContainsFunc(m.goals, isGoal) {
		return
	}
	m.mayHaveStopped = m.mayHaveStopped || len(m.goals) > 0
	for _, goal := range m.Vary(func() string { return m.value(".DEFAULT_GOAL") }) {
		m.Assume(goal.Decisions, func() { m.update(strings.TrimSpace(goal.Text), nil) })
	}
}

func isGoal(word string) bool { return strings.ReplaceAll(word, effect.Unknown, "") != "" }

// Targets returns the targets in a folder's Makefile that people would ask for: not files, nor helpers.
func Targets(run *recipe.Run, dir string) (targets []recipe.Target) {
	m := load(run, Options{StartDir: dir, Dir: dir})
	for _, t := range m.targetList {
		isHidden := strings.HasPrefix(t.name, ".") || strings.HasPrefix(t.name, "_") || strings.HasPrefix(t.name, "-")
		isFile := !t.phony && (strings.ContainsAny(t.name, "./") || t.name == "FORCE")
		isPublic := !isHidden && !isFile && effect.Known(t.name)
		if isPublic && len(t.rules) > 0 {
			targets = append(targets, recipe.Target{Place: t.rules[0].place, Name: t.name})
		}
	}
	return targets
}

// load reads the command line and the makefiles.
func load(run *recipe.Run, options Options) *maker {
	m := &maker{Run: run, Options: options}
	m.globals = map[string]*variable{}
	m.targets = map[string]*target{}
	for _, operand := range m.Operands {
		m.readOperand(operand)
	}
	for _, statement := range m.Statements {
		m.parse(statement, recipe.Place{File: path.Join(m.Dir, "Makefile"), Line: 1}, false)
	}
	if extra, _ := m.Getenv("MAKEFILES"); extra != "" {
		m.include(extra, true)
		m.firstTargets = nil
	}
	for _, file := range m.Files {
		m.readFile(file)
	}
	if m.Files == nil {
		m.readDefaultFile()
	}
	m.finishRules()
	return m
}

func (m *maker) readOperand(operand string) {
	a, isAssignment := parseAssignment(operand)
	if !isAssignment {
		m.goals = append(m.goals, operand)
		return
	}
	a.origin = fromCommandLine
	m.overrides = append(m.overrides, operand)
	m.assign(a)
}

func (m *maker) readDefaultFile() {
	for _, name := range [...]string{"GNUmakefile", "makefile", "Makefile"} {
		// Where case does not count, the reason should still name the file as people know it.
		if name == "makefile" && m.Machine.OS != "linux" && m.Machine.Exists(m.path("Makefile")) {
			continue
		}
		if m.readFile(name) {
			return
		}
	}
}

// readFile reads a makefile, and reports whether there is one.
func (m *maker) readFile(name string) bool {
	file := m.path(name)
	// A file that includes itself does so under a condition, which may be one that is not known.
	if slices.Contains(m.reading, file) && m.InDoubt() {
		return true
	}
	text, found := m.Text(file)
	if !found {
		return false
	}
	m.makefiles = append(m.makefiles, cleanName(name))
	m.define("MAKEFILE_LIST", &definition{action: appends, simple: true, text: cleanName(name), origin: fromFile})
	m.reading = append(m.reading, file)
	m.parse(text, recipe.Place{File: file, Line: 1}, false)
	m.reading = m.reading[:len(m.reading)-1]
	return true
}

// include reads the makefiles that an include line names.
func (m *maker) include(names string, optional bool) {
	for _, name := range m.fileNames(names) {
		found := m.readFile(name)
		for i := 0; !found && i < len(m.IncludeDirs); i++ {
			found = m.readFile(path.Join(m.IncludeDirs[i], name))
		}
		// With -p make prints the variables of a file that is not read here, such as .env.
		if !found && m.hasFlag("p") && m.exists(name) {
			m.addEffect("cat -- " + effect.Quote(name))
		}
		if !found {
			m.makefiles = append(m.makefiles, name)
			m.missedInclude = m.missedInclude || m.maySetVariables(name, optional)
		}
	}
}

// maySetVariables reports whether make may read something in an included file that was not read here, such as .env.
func (m *maker) maySetVariables(name string, optional bool) bool {
	info, err := m.Machine.FS.Stat(m.path(name))
	if err != nil {
		return !optional
	}
	return info.Size() > 0
}

func (m *maker) path(name string) string {
	if effect.StartsUnknown(name) {
		return name
	}
	return m.Machine.Abs(m.Dir, name)
}

func (m *maker) hasFlag(letter string) bool { return strings.Contains(m.Flags, letter) }

// done reports whether nothing more is to be read or run.
func (m *maker) done() bool { return m.stopped || m.Exhausted() }

// fail notes that make ends with an error here.
func (m *maker) fail() {
	// A list that is not known may be empty, and the recipe of a file that is up to date is not expanded.
	isOverUnknown := slices.ContainsFunc(m.locals, func(l local) bool { return !effect.Known(l.value) })
	isUpToDate := m.job != nil && m.job.unsure
	if m.Repeats() || m.InDoubt() || isOverUnknown || isUpToDate {
		return
	}
	decisions := m.Decisions()
	isForFile := m.job != nil && strings.ContainsAny(m.job.name, "./")
	dependsOnFiles := m.missedFile || m.missedInclude || isForFile
	m.stopped = len(decisions) == 0 && !dependsOnFiles && !m.mayHaveStopped
	m.mayHaveStopped = true
	// What follows runs only if the variables that were missed are set after all.
	for _, decision := range decisions {
		m.required = append(m.required, decision.Unset)
	}
}

// inheritedFlags returns the value of MAKEFLAGS, by which a recursive make inherits the command line.
func (m *maker) inheritedFlags() string {
	words := []string{m.Flags}
	for _, dir := range m.IncludeDirs {
		words = append(words, "-I"+escapeFlag(dir))
	}
	if len(m.overrides) > 0 {
		words = append(words, "--")
	}
	for _, override := range m.overrides {
		words = append(words, escapeFlag(override))
	}
	return strings.Join(words, " ")
}

func escapeFlag(word string) string {
	return strings.ReplaceAll(strings.ReplaceAll(word, `\`, `\\`), " ", `\ `)
}

// SplitFlags returns the words of a command line that the value of MAKEFLAGS stands for.
func SplitFlags(value string) (words []string) {
	var word []byte
	for i := 0; i <= len(value); i++ {
		if i < len(value) && !isSpace(value[i]) {
			if value[i] == '\\' && i+1 < len(value) {
				i++
			}
			word = append(word, value[i])
		} else if len(word) > 0 {
			words = append(words, string(word))
			word = nil
		}
	}
	if len(words) > 0 && words[0][0] != '-' && !strings.Contains(words[0], "=") {
		words[0] = "-" + words[0]
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "--" })
}

// level returns how many makes have started this one.
func (m *maker) level() int {
	text, _ := m.Getenv("MAKELEVEL")
	level, _ := strconv.Atoi(text)
	return level
}
