package shell

import (
	"cmp"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/powershell"
)

// AnalyzePowerShell is [Analyze] for a PowerShell line. Every command in it counts, once.
func AnalyzePowerShell(source string, env Environment) *effect.Analysis {
	a := newAnalyzer(&Script{Source: source, File: &syntax.File{}}, env)
	if effect.HasMarks(source) {
		a.Err = effect.ErrNotText
		return &a.Analysis
	}
	if len(source) > effect.MaxLine {
		a.Err = effect.ErrTooLong
	}
	skimmed := source[:min(len(source), effect.MaxSkimmed)]
	err := withinLimits(func() { a.powerShell(skimmed, state{dir: env.Dir}) })
	a.Err = cmp.Or(a.Err, err)
	a.Followed = a.followedFiles()
	return &a.Analysis
}

// powerShell runs PowerShell text, which is the line itself or a part of a command in it.
func (a *analyzer) powerShell(text string, s state) {
	a.spend(commandCost + len(text))
	outer := a.context
	a.deepen()
	a.call = nil
	err := powershell.Read(text, effect.Unknown, &pwsh{analyzer: a, state: s, isLine: a.site.Part == ""})
	if errors.Is(err, powershell.ErrTooDeep) {
		err = effect.ErrTooDeep
	}
	a.noteError(err)
	a.context = outer
}

// pwsh is a PowerShell process while it is analysed.
type pwsh struct {
	*analyzer
	state
	isLine bool // it reads the line itself, whose commands are the sites
}

// variableName keeps PowerShell's own variables apart from those of the environment.
func variableName(name string) string {
	if exported, ok := strings.CutPrefix(name, "env:"); ok {
		return strings.ToUpper(exported)
	}
	return "$" + name
}

func (p *pwsh) Variable(name string) []string {
	switch name {
	case "home", "env:userprofile":
		name = "env:home"
	case "psitem":
		name = "_"
	case "pwd":
		return []string{p.dir}
	case "null":
		return nil
	case "true", "false":
		return []string{name}
	case "env:temp", "env:tmp":
		return []string{effect.Scratch}
	case "env:comspec":
		return []string{"cmd"}
	}
	values, _ := p.lookup(&p.state, variableName(name))
	for _, value := range values {
		p.spend(wordCost + len(value))
	}
	return values
}

func (p *pwsh) Assign(name string, values []string) {
	p.bind(variableName(name), variable{values: values, assigned: true, exported: strings.HasPrefix(name, "env:")})
}

func (p *pwsh) Run(c *powershell.Command) []string {
	outer := p.context
	if p.isLine {
		p.site = effect.Site{Part: c.Text, Offset: c.Offset}
	}
	if c.Stage == 0 {
		p.pipelines++
	}
	p.pipeline = p.pipelines
	p.stage = c.Stage
	p.in = strings.Join(c.Input, "\n")
	p.out = &output{}
	for _, name := range c.Writes {
		name = p.path(strings.ReplaceAll(name, `\`, "/"))
		p.touch(p.dir, name, effect.File{Access: effect.Writes, Redirected: true, Adds: c.Appends})
	}
	site := p.site
	before := p.history
	p.element(c)
	if c.IsNested {
		p.history = before
	}
	values := nonEmptyLines(p.out.String())
	if len(c.Words) == 0 {
		values = c.Input
	}
	// What a statement leaves over is shown, as if by Write-Output.
	if c.IsShown && len(values) > 0 && (p.Observer != nil || len(c.Words) == 0) {
		p.site = site
		p.out = outer.out
		p.cmdlet(append([]string{"echo"}, values...))
	}
	p.context = outer
	if c.IsRedirected {
		return nil
	}
	return values
}

// path marks a path's wildcards, and expands its tilde.
func (p *pwsh) path(word string) string {
	if word == "~" || strings.HasPrefix(word, "~/") {
		return p.value(&p.state, "HOME") + effect.MarkWildcards(word[1:])
	}
	return effect.MarkWildcards(word)
}

func (p *pwsh) element(c *powershell.Command) {
	p.spend(commandCost)
	argv := c.Argv()
	if len(argv) == 0 {
		return
	}
	if c.IsKeyword() {
		returnsCommand := strings.EqualFold(argv[0], "return") && len(argv) > 1 && c.Words[1].Bare
		if !returnsCommand {
			return
		}
		c.Words = c.Words[1:]
		argv = argv[1:]
	}
	if c.IsExternal() {
		for i := range argv {
			argv[i] = p.path(argv[i])
		}
		p.history = p.launch(argv, p.state)
		p.taken = len(p.steps)
	}
	if like := c.Like(p.path); like != nil {
		p.out = &output{}
		p.cmdlet(like)
	}
}

// cmdlet analyses the POSIX command that does what a cmdlet does.
func (p *pwsh) cmdlet(words []string) {
	outer := p.context
	p.launched = true
	first := len(p.Runs)
	p.state = p.run(words, nil, p.state)[0]
	p.Runs[first].IsCmdlet = true
	p.context = outer
}
