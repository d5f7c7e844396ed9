package exposure

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/inlinecode"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// tracer is the [effect.Observer] that follows credentials through a line.
type tracer struct {
	*effect.Analysis // the one that is observed
	first            *effect.Analysis
	machine          *machine.Machine
	project          string

	secrets []*secret
	known   map[string]bool // their values
	shown   []exposure
	isFull  bool // a secret was left out

	texts            map[string]string // of the files that were read; empty for one without a credential
	walks            map[walkKey][]string
	environments     map[int][]string // that each run gives
	names            []string         // of the variables in a sample
	knowsEnvironment bool
}

// Begin implements [effect.Observer].
func (t *tracer) Begin(analysis *effect.Analysis) {
	t.Analysis = analysis
	t.environments = map[int][]string{}
}

// Command implements [effect.Observer].
func (t *tracer) Command(c effect.Observed) (printout effect.Printout) {
	run := &t.Runs[c.Run]
	if c.IsEchoed {
		printout.Errors = textOf(slices.Concat(run.Assignments, run.Argv))
	}
	if risks := run.Risks(); risks != nil && len(run.Launch) == 0 {
		for risk := range does.Fitting(run, risks.Reveals) {
			if risk.Check == program.IfHeaders {
				printout.Errors += textOf(does.Values(run, "-H -u --oauth2-bearer"))
			} else {
				printout.Output = t.revealed(c, risk)
			}
			break // An earlier risk knows more than a later one.
		}
	}
	if printsFromCode(t.Analysis, run) {
		printout.Output += t.printedByCode(c)
	}
	printout.Replaces = printout.Output != ""
	if !isFilter(run) {
		return printout
	}
	// A text without a credential is left to the analysis.
	if inputs := t.inputs(c); len(t.secretsIn(strings.Join(inputs, "\n"))) > 0 {
		printout.Output += textfilter.Apply(run, inputs)
		printout.Replaces = true
	}
	return printout
}

// isFilter reports whether a command prints some of what it reads.
func isFilter(run *effect.Run) bool {
	switch run.Filter() {
	case program.NoFilter:
		return false
	case program.FilterKey:
		return printsKey(run)
	}
	for argument := range run.Arguments() {
		if argument.Role.Changes() && !glob.Any("- /dev/stdout /dev/stderr", argument.Text) {
			return false
		}
	}
	return true
}

// printsKey reports whether openssl prints the private half of its input.
func printsKey(run *effect.Run) bool {
	if len(run.Operands) == 0 || run.Has("-out", "-pubin", "-nokeys") {
		return false
	}
	switch run.Operands[0].Text {
	case "pkey":
		return !run.Has("-pubout") && (run.Has("-text") || !run.Has("-noout"))
	case "rsa", "ec", "dsa", "pkcs8":
		return run.Has("-text") || !run.Has("-noout", "-pubout", "-RSAPublicKey_out")
	case "pkcs12":
		return run.Has("-nodes", "-noenc") && !run.Has("-noout")
	}
	return run.Operands[0].Text == "base64"
}

// inputs returns the texts of the files that a filter reads, or else its standard input.
func (t *tracer) inputs(c effect.Observed) (texts []string) {
	run := &t.Runs[c.Run]
	readsInput := true
	for argument := range run.Arguments() {
		isFile := slices.Contains([]program.Role{program.Read, program.Peek, program.Tree}, argument.Role)
		if !isFile || argument.Text == "-" || argument.Text == textfilter.QueryOf(run) {
			continue
		}
		readsInput = false
		// The analysis records no file on another machine, and none for <(…).
		if run.Elsewhere || effect.IsPipe(argument.Text) {
			texts = append(texts, c.Read(argument.Text))
		}
	}
	if readsInput || slices.Contains(run.Argv, "-") {
		texts = append(texts, run.Input.Text)
	}
	for _, file := range c.Files() {
		for _, name := range t.reached(t.Analysis, &file) {
			if file.Access == effect.Reads {
				texts = append(texts, t.textOf(c, &file, name))
			}
		}
	}
	return texts
}

func (t *tracer) textOf(c effect.Observed, file *effect.File, name string) string {
	run := &t.Runs[c.Run]
	if run.Handler != program.HandleGit || run.Filter() != program.FilterCopy {
		return c.Read(name)
	}
	// Git prints a file from its history, and what the file holds now is the best guess at that.
	isStore := credential.KindOf(name) == credential.Store
	namesRevision := slices.ContainsFunc(run.Operands, func(operand program.Argument) bool {
		_, inRevision, found := strings.Cut(operand.Text, ":")
		return found && path.Base(inRevision) == path.Base(name)
	})
	wasTracked := namesRevision || (run.Is("git log") && !file.IfExists)
	switch {
	case wasTracked && isStore && !t.machine.Exists(name):
		return t.sampleFile(name)
	case wasTracked || run.Has("--no-index") || t.isTracked(name):
		return c.Read(name)
	}
	return ""
}

// printsFromCode reports whether a command has inline code that may print the environment or a file.
func printsFromCode(analysis *effect.Analysis, run *effect.Run) bool {
	hasCode := run.Language != program.NoLanguage || run.Filter() == program.FilterQuery
	return hasCode && run.Language != program.Sed && len(printingOf(analysis, run).Sources) > 0
}

func printingOf(analysis *effect.Analysis, run *effect.Run) inlinecode.Printing {
	if run.Filter() == program.FilterQuery {
		query := textfilter.QueryOf(run)
		first, _, _ := strings.Cut(query, "|")
		// In jq the environment is env or $ENV, and a field of that name has a dot before it.
		isEnvironment := glob.Any("env env.* env[* $ENV*", strings.TrimSpace(first))
		if !isEnvironment || strings.Contains(query, "keys") {
			return inlinecode.Printing{}
		}
		return inlinecode.Prints(program.JavaScript, query, effect.Unknown, true)
	}
	code := does.InlineCode(analysis, run)
	if code == "" || (run.Language == program.Awk && !strings.Contains(code, "ENVIRON")) {
		return inlinecode.Printing{}
	}
	printsResult := run.Language == program.JavaScript && slices.ContainsFunc(run.Argv, func(word string) bool {
		return program.Lists("-p -pe --print", word)
	})
	return inlinecode.Prints(run.Language, code, effect.Unknown, printsResult)
}

func (t *tracer) printedByCode(c effect.Observed) string {
	run := &t.Runs[c.Run]
	printing := printingOf(t.Analysis, run)
	environment := t.environmentOf(c.Run, false)
	for _, name := range printing.Loads {
		environment = append(environment, t.settingsIn(t.machine.Abs(run.WorkDir, name))...)
	}
	var printed []string
	for _, source := range printing.Sources {
		text := textOf(environment)
		if source.File != "" {
			text = c.Read(t.machine.Abs(run.WorkDir, source.File))
		}
		if source.Key != "" {
			text = textfilter.Select(`.["`+source.Key+`"]`, text)
		}
		for line := range strings.Lines(text) {
			name, _, _ := strings.Cut(strings.ToLower(line), "=")
			isPicked := func(part string) bool { return strings.Contains(name, strings.ToLower(part)) }
			if source.Key != "" || source.Among == nil || slices.ContainsFunc(source.Among, isPicked) {
				printed = append(printed, line)
			}
		}
	}
	return strings.Join(printed, "")
}
