package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/author/suggest"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// suggestRun is one run of the suggest command.
type suggestRun struct {
	pastCalls
	options suggest.Options
	json    bool
}

type suggestionsView struct {
	Calls       int                  `json:"calls"`
	Prompts     int                  `json:"prompts"`
	Saved       int                  `json:"saved"`
	Suggestions []suggest.Suggestion `json:"suggestions"`
	Waivers     []suggest.Waiver     `json:"waivers,omitempty"`
}

func (a *app) suggestCommand() *cobra.Command {
	s := &suggestRun{pastCalls: pastCalls{app: a}}
	command := &cobra.Command{
		Use:   "suggest [flags] [transcript | log | folder]...",
		Short: "Find the allow rules that would have saved the most prompts",
		Long: `Reads Claude Code's transcripts and the audit log, by default this project's, and changes nothing.
It offers no rule that amounts to any code, or that covers a call which you refused.
It also lists the waivers that would lift what the watch has refused, or would have under --observe.`,
		Example: `  guardrail suggest
  guardrail suggest --since 7d --rules 3`,
		RunE: func(command *cobra.Command, args []string) error { return s.run(command.Context(), args) },
	}
	s.addFlags(command)
	command.Flags().IntVar(&s.options.Rules, "rules", 10, "offer up to `n` rules")
	command.Flags().IntVar(&s.options.Min, "min", 2, "offer only rules that save `n` prompts or more")
	command.Flags().BoolVar(&s.json, "json", false, "print JSON")
	takeClaudeFlags(command)
	return command
}

func (s *suggestRun) run(ctx context.Context, args []string) error {
	if s.options.Rules < 1 || s.options.Min < 1 {
		return errors.New("--rules and --min take a number from 1")
	}
	p, err := s.loadPolicy(ctx, false)
	if err != nil {
		return err
	}
	s.warnOfWithheldRules(p)
	if p.Locked(settings.RulesLock) {
		s.warnf("under %s, no rule that you add would count", settings.RulesLock)
	}
	watched := &suggest.Waivers{Policy: p}
	s.onWatched = watched.Add
	source, err := s.source(p, args)
	if err != nil {
		return err
	}
	var report *suggest.Report
	s.readWithProgress(source, func() { report, err = suggest.Run(source, p, s.options) })
	if err != nil {
		return err
	}
	if report.Calls == 0 && watched.Lines == 0 {
		return errNoCalls
	}
	if report.Unanswered > 0 && len(report.Suggestions) > 0 {
		s.warnf("the audit log does not say how a prompt was answered, "+
			"so a rule may cover a call that you refused (%s from there)", counted(report.Unanswered, "prompt"))
	}
	waivers := watched.Best(s.options.Rules)
	if s.json {
		view := viewOfSuggestions(report)
		view.Waivers = waivers
		return s.out.writeJSON(view)
	}
	s.print(report)
	s.printWaivers(p, waivers)
	return nil
}

func (s *suggestRun) printWaivers(p *policy.Policy, waivers []suggest.Waiver) {
	if len(waivers) == 0 {
		return
	}
	var rows []row
	for _, each := range waivers {
		text := fmt.Sprintf(`{"rule": %s, "for": %s}`, jsonString(each.Rule), jsonString(each.For))
		rows = append(rows,
			row{plain(fmt.Sprint(each.Refusals)), bold(text)},
			row{{}, dim("in " + p.Machine.Display(p.Start, each.File) + ", as for " + short(each.Example))},
		)
	}
	s.out.titled("These waivers would lift refusals of the watch", rows)
	s.out.printf("\n%s\n", dim(`A leak looks the same as honest use, so add only those that you agree with `+
		`to "guardrail": {"waive": […]} in that file.`))
}

func jsonString(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // It replaces invalid UTF-8, which is all that the error says.
	return quoted
}

func viewOfSuggestions(report *suggest.Report) suggestionsView {
	view := suggestionsView{Calls: report.Calls, Prompts: report.Prompts, Saved: report.Saved}
	for _, each := range report.Suggestions {
		each.Example = redact.Cut(each.Example, maxPart)
		view.Suggestions = append(view.Suggestions, each)
	}
	return view
}

func (s *suggestRun) print(report *suggest.Report) {
	var rows []row
	for _, each := range report.Suggestions {
		rows = append(rows, row{plain(fmt.Sprint(each.Prompts)), bold(each.Rule), dim(short(each.Example))})
	}
	s.out.printf("Of %s, you approved %d that would be asked again.\n", counted(report.Calls, "call"), report.Prompts)
	if len(rows) == 0 {
		s.out.printf("No narrow and harmless rule would save %d or more.\n", s.options.Min)
		return
	}
	s.out.titled(fmt.Sprintf("These allow rules would save %d of them", report.Saved), rows)
	s.out.printf("\n%s\n", dim(`Add those that you agree with to "allow" in .claude/settings.local.json, `+
		"or in .claude/settings.json for the team."))
}
