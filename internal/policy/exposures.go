package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/exposure"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/catalog/tool"
)

// Exposures says which credentials a command line or a Grep call would show.
func (r *Request) Exposures() *exposure.Report {
	if r.Tool == tool.Grep {
		return r.searchExposures()
	}
	if effects := r.Effects(); r.traced != effects {
		follows := len(effects.Followed) > 0
		again := func(observer effect.Observer) *effect.Analysis { return r.analyze(follows, observer) }
		r.exposures = exposure.Trace(effects, r.Policy.Start, again)
		r.traced = effects
	}
	return &r.exposures
}

func (r *Request) searchExposures() *exposure.Report {
	// Unless it is asked for their content, Claude Code's search prints the names of files.
	if r.Text("output_mode") != "content" && !r.Capabilities.PlainSearch {
		return &exposure.Report{}
	}
	words := r.RipgrepWords()
	words[len(words)-2] = r.Text("pattern")
	if r.Input["-i"] == true || r.Capabilities.PlainSearch {
		words = slices.Insert(words, 1, "-i")
	}
	for _, input := range [...]string{"-A", "-B", "-C", "context"} {
		if lines, isGiven := r.Input[input].(float64); isGiven {
			words = append(words, strings.Replace(input, "context", "-C", 1), strconv.Itoa(int(lines)))
		}
	}
	analyze := func(observer effect.Observer) *effect.Analysis {
		return shell.AnalyzeCommand(words, shell.Environment{Machine: r.Policy.Machine, Dir: r.Dir, Observer: observer})
	}
	report := exposure.Trace(analyze(nil), r.Policy.Start, analyze)
	return &report
}

// RipgrepWords returns the command that reads the same files as a Grep call. It ends in a pattern and a path.
func (r *Request) RipgrepWords() []string {
	words := []string{"rg", "--no-config", "--hidden", "-g", "!.git"}
	globs := strings.Fields(r.Text("glob"))
	if r.Capabilities.PlainSearch {
		// Only Claude Code is known to split a glob at its blanks.
		if len(globs) > 1 {
			globs = append(globs, r.Text("glob"))
		}
		if r.Input["no_ignore"] == true {
			words = append(words, "--no-ignore")
		}
	}
	for _, pattern := range globs {
		words = append(words, "-g", pattern)
	}
	if fileType := r.Text("type"); fileType != "" {
		words = append(words, "-t", fileType)
	}
	return append(words, "-e", "pattern", r.Path())
}
