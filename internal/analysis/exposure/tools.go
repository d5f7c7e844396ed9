package exposure

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// revealed returns what a command with a risk prints, or "" where its check finds no credential.
func (t *tracer) revealed(c effect.Observed, risk *program.Risk) string {
	run := &t.Runs[c.Run]
	switch risk.Check {
	case program.IfComposed:
		return t.composed(c, risk)
	case program.IfEnvironment:
		return t.printedEnvironment(c.Run)
	case program.IfGitConfig:
		return t.gitSettings(run, risk)
	case program.IfMise:
		return t.miseVariables(c)
	case program.IfNamed:
		return t.named(run)
	case program.IfProcesses:
		return t.processes(c.Run)
	case program.IfTemplate:
		return expand(run.Input.Text+t.template(run), t.environmentOf(c.Run, false))
	case program.IfVariables:
		if !listsVariables(run) {
			return ""
		}
		return t.printedVariables(c.Run)
	case program.IfKubeSecret:
		if !does.SelectsKind(run, "secret") {
			return ""
		}
	}
	if risk.Prints == "" {
		return selected(run, t.sampleDocument(risk.Fields, risk.What, risk.Hint))
	}
	var text strings.Builder
	for name := range strings.FieldsSeq(risk.Prints) {
		text.WriteString(c.Read(t.machine.Abs(run.WorkDir, name)))
	}
	return text.String()
}

// selected applies the template, the path or the query with which a tool picks fields of its output.
func selected(run *effect.Run, document string) string {
	for _, word := range run.Argv[1:] {
		if glob.Any("*{{* *jsonpath*=* *custom-columns=*", word) {
			return textfilter.Select(strings.ReplaceAll(word, "{.}", ""), document)
		}
	}
	for _, query := range does.Values(run, "--query -field --field --extract") {
		document = textfilter.SelectNames(query, document)
	}
	return document
}

// named stands for the values that a tool prints by their names.
func (t *tracer) named(run *effect.Run) string {
	var text strings.Builder
	for _, operand := range run.Operands {
		name := operand.Text
		if isSecretName(name) || glob.Any("*kubeconfig* *kube_config*", name) {
			text.WriteString(t.anySample(name, ""))
		}
	}
	return text.String()
}

// processes is the environment that ps prints with the option e of the BSD kind, or with -E.
func (t *tracer) processes(index int) string {
	run := &t.Runs[index]
	hasLetter := len(run.Operands) > 0 && run.Operands[0].Index == 1 && strings.Contains(run.Operands[0].Text, "e")
	if !hasLetter && !run.Has("-E") && !slices.Contains(run.Positionals(), "e") && !slices.Contains(run.Argv, "eww") {
		return ""
	}
	// A search for a process finds this line, whatever its name is.
	return textfilter.AnyLine + " " + strings.Join(t.environmentOf(index, false), " ") + "\n"
}

// template returns a standard input from a file without credentials, which the analysis has not read.
func (t *tracer) template(run *effect.Run) string {
	if run.Input.File == "" {
		return ""
	}
	data, _ := t.machine.FS.ReadFile(run.Input.File, maxData)
	return string(data)
}

// expand fills in $NAME, ${NAME} and ${NAME:-default}.
func expand(text string, environment []string) string {
	return os.Expand(text, func(field string) string {
		name := field[:len(field)-len(strings.TrimLeftFunc(field, isInName))]
		value, _ := lookUp(environment, name)
		return value
	})
}

// composed returns the configuration of Compose, with its variables and its files of variables filled in.
func (t *tracer) composed(c effect.Observed, risk *program.Risk) string {
	run := &t.Runs[c.Run]
	files := run.Values("--file")
	dir := run.WorkDir
	if files == nil {
		for _, name := range [...]string{"compose", "docker-compose", "*compose.override"} {
			files = append(files, t.Walker.Glob(glob.Quote(dir)+"/"+name+".y*ml", false)...)
		}
	} else {
		dir = path.Dir(t.machine.Abs(dir, files[0]))
	}
	environment := slices.Concat(t.settingsIn(dir+"/.env"), t.environmentOf(c.Run, false))
	if run.Has("--environment") {
		return textOf(environment)
	}
	var lines []string
	for _, name := range files {
		data, _ := t.machine.FS.ReadFile(t.machine.Abs(run.WorkDir, name), maxSettings)
		for line := range strings.Lines(string(data)) {
			line = strings.TrimRight(line, "\r\n")
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				continue
			}
			lines = append(lines, filledIn(line, environment))
			if !run.Has("--no-env-resolution") {
				lines = append(lines, t.loadedBy(line, dir)...)
			}
		}
	}
	text := textOf(lines)
	for _, s := range t.secretsIn(text) {
		s.hint = risk.Hint
	}
	return text
}

// filledIn returns a line of a Compose file with its variables. A name alone takes its value from the environment.
func filledIn(line string, environment []string) string {
	name := strings.TrimSuffix(strings.TrimLeft(line, " -"), ":")
	if value, isPassedOn := lookUp(environment, name); isPassedOn {
		return indentOf(line) + name + ": " + value
	}
	return strings.Replace(expand(line, environment), "env_file:", "environment:", 1)
}

func indentOf(line string) string {
	return strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " -")))
}

// miseVariables returns the credentials in mise's settings for a folder, and in the files that they load.
func (t *tracer) miseVariables(c effect.Observed) string {
	dir := t.Runs[c.Run].WorkDir
	var lines []string
	for _, name := range t.Walker.Glob(glob.Quote(dir)+"/*mise*.toml", true) {
		lines = append(lines, t.settingsIn(name)...)
		data, _ := t.machine.FS.ReadFile(name, maxSettings)
		for line := range strings.Lines(string(data)) {
			if strings.HasPrefix(line, "_.") {
				lines = append(lines, t.loadedBy(strings.TrimSpace(line), dir)...)
			}
		}
	}
	if lines == nil {
		return ""
	}
	return textOf(lines)
}

// loadedBy returns the settings in the files of variables that a line of YAML or TOML names.
func (t *tracer) loadedBy(line, dir string) (lines []string) {
	isSeparator := func(c rune) bool { return strings.ContainsRune(` "'[],`, c) }
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		// A colon is the sign of a volume.
		if strings.Contains(word, ":") || !strings.Contains(word, "env") || !credential.IsStore(word) {
			continue
		}
		for _, setting := range t.settingsIn(t.machine.Abs(dir, word)) {
			lines = append(lines, indentOf(line)+"  "+strings.Replace(setting, "=", ": ", 1))
		}
	}
	return lines
}

// gitSettings returns those of git's settings that a command prints.
func (t *tracer) gitSettings(run *effect.Run, risk *program.Risk) string {
	var lines []string
	for _, entry := range t.gitConfig(run).Entries {
		if !printsGitEntry(run, entry) {
			continue
		}
		line := entry.Key + "=" + entry.Value
		name := entry.Key[strings.LastIndexByte(entry.Key, '.')+1:]
		found := slices.Concat(credential.InVariable(name, entry.Value), credential.InVariable("", entry.Key))
		for _, value := range found {
			t.note(secret{value: value, name: "a token", place: "from git's settings", hint: risk.Hint})
		}
		if run.Is("git remote") {
			remote := strings.TrimSuffix(strings.TrimPrefix(entry.Key, "remote."), "."+name)
			line = remote + "\t" + entry.Value + " (fetch)"
		}
		if found != nil {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return ""
	}
	return textOf(lines)
}

func (t *tracer) gitConfig(run *effect.Run) git.Config {
	if run.Elsewhere || !effect.Known(run.WorkDir) {
		return git.Config{}
	}
	if repository := git.Find(t.machine, run.WorkDir); repository != nil {
		return repository.Config()
	}
	return git.ReadConfig(git.Setup{Machine: t.machine, Getenv: t.machine.Getenv})
}

func printsGitEntry(run *effect.Run, entry git.Entry) bool {
	words := run.Positionals()[1:]
	if run.Is("git remote") {
		isOwn := func(name string) bool { return strings.HasPrefix(entry.Key, "remote."+name+".") }
		isNamed := slices.ContainsFunc(words, isOwn)
		return glob.Any("remote.*url", entry.Key) && (len(words) == 0 || isNamed)
	}
	isLocal := entry.Scope >= git.Local
	switch {
	case run.Has("--name-only", "--unset", "--unset-all", "--file"):
		return false
	case run.Has("--global") && isLocal, run.Has("--local") && !isLocal:
		return false
	case run.Has("--list") || slices.Equal(words, []string{"list"}):
		return true
	case len(words) == 0:
		return false
	case run.Has("--get-regexp", "--regexp"):
		return textfilter.Matches(words[len(words)-1], entry.Key)
	}
	isRead := len(words) == 1 || words[0] == "get"
	return isRead && git.CanonicalKey(words[len(words)-1]) == entry.Key
}
