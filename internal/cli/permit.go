package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/agent/permit"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/catalog/agentdir"
	"github.com/guardrail/guardrail/internal/config/settings"
)

func (a *app) permitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "permit [CODE]",
		Short: "Let one call pass that the agent could not ask you about",
		Long: `Codex, Gemini, OpenCode and Cursor cannot show a prompt, so an ask is refused there, with a code.
This shows you that call and asks. If you agree, the same call passes once, within ten minutes.
It needs a terminal of your own. It lifts no deny, except the watch's refusal of a read under a rule of your own.
With no code it lists what is waiting.`,
		Example: `  guardrail permit 3f9c01ab
  guardrail permit`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			store, err := permit.Open(settings.Load(a.machine, a.machine.Dir, settings.Flags{}))
			if err != nil {
				return err
			}
			records, err := store.List()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				a.listPermits(records)
				return nil
			}
			return a.permit(store, records, args[0])
		},
	}
}

func (a *app) listPermits(records []*permit.Record) {
	if len(records) == 0 {
		a.out.printf("No call is waiting.\n")
		return
	}
	var rows []row
	for _, record := range records {
		request := &record.Request
		refusal, _ := loggedRefusal(record) // The code is of use without the subject.
		rows = append(rows, row{
			bold(record.Code),
			plain(fmt.Sprintf("%s, %s left", record.State, minutes(record.Left))),
			plain(request.Agent + " in " + a.machine.Display("", request.Folder)),
			plain(refusal.Tool + " " + short(refusal.Subject())),
		})
	}
	a.out.table(rows)
}

func minutes(d time.Duration) string {
	return counted(max(1, int(d.Round(time.Minute).Minutes())), "minute")
}

func (a *app) permit(store permit.Store, records []*permit.Record, code string) error {
	if err := a.needOwnTerminal(); err != nil {
		return err
	}
	i := slices.IndexFunc(records, func(record *permit.Record) bool { return record.Code == code })
	if i < 0 {
		return notWaiting(code)
	}
	record := records[i]
	if record.State == permit.Granted {
		a.out.printf("This call is already permitted, for %s more.\n", minutes(record.Left))
		return nil
	}
	a.showRequest(&record.Request)
	agreed, err := a.confirm()
	if err != nil {
		return err
	}
	if !agreed {
		a.out.printf("Not permitted.\n")
		return exitStatus(1)
	}
	err = store.Grant(record)
	if errors.Is(err, permit.ErrNotWaiting) {
		return notWaiting(code)
	}
	if err != nil {
		return err
	}
	if err := a.logGrant(record); err != nil {
		a.warnf("the permit is not logged: %s", err)
	}
	a.out.printf("Permitted once, for %s. Tell the agent to repeat the call.\n", minutes(permit.GrantLimit))
	return nil
}

func notWaiting(code string) error {
	return fmt.Errorf("no call waits under the code %q; it may have expired or been used. "+
		"Let the agent repeat the call, or run guardrail permit to list the codes", code)
}

// needOwnTerminal is the second defence, behind the guards. An agent can have a terminal
// too, and start guardrail there in a way that the hook does not see.
func (a *app) needOwnTerminal() error {
	if terminalOf(a.process.In) == nil || terminalOf(a.process.Out) == nil {
		return errors.New("permit needs a terminal to show the call and ask; run it yourself, with no pipe")
	}
	if name := agentdir.Marker(a.machine); name != "" {
		return fmt.Errorf("this terminal is an agent's, as %s shows; run permit in one of your own", name)
	}
	return nil
}

// showRequest prints the input first, so that a long one cannot push the rest off the screen.
func (a *app) showRequest(request *permit.Request) {
	lines := 0
	isMasked := false
	for _, field := range request.Input {
		a.out.printf("%s\n", bold(visible(field.Name)+":"))
		// The bar keeps the input from passing for guardrail's own words.
		for line := range strings.SplitSeq(field.Value, "\n") {
			a.out.printf("  | %s\n", visible(line))
			lines++
		}
		isMasked = isMasked || strings.Contains(field.Value, redact.Mask)
	}
	a.out.printf("\nAgent:   %s\n", request.Agent)
	a.out.printf("Folder:  %s\n", visible(a.machine.Native(request.Folder)))
	a.out.printf("Tool:    %s\n", visible(request.Tool))
	a.out.printf("Input:   %s, above\n", counted(lines, "line"))
	if isMasked {
		a.out.printf("         %s hides what looks like a secret. It is a part of the call.\n", redact.Mask)
	}
	a.out.printf("Stopped because:\n")
	for _, reason := range request.Reasons {
		for line := range strings.SplitSeq(reason, "\n") {
			a.out.printf("  %s\n", visible(line))
		}
	}
}

// visible escapes the characters that count as printable, but show as nothing or as a space.
// The printer escapes the control characters.
func visible(text string) string {
	const blankBraille = '\u2800'
	var shown strings.Builder
	for _, c := range text {
		isBlank := unicode.In(c, unicode.Zs, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		if c == blankBraille || (isBlank && c != ' ') {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			shown.WriteRune(c)
		}
	}
	return shown.String()
}

// confirm takes anything but a whole line that says yes for no.
func (a *app) confirm() (bool, error) {
	a.out.printf("\nLet this call run once? [y/N] ")
	if err := a.out.Flush(); err != nil {
		return false, err
	}
	line, err := bufio.NewReader(a.process.In).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return err == nil && (answer == "y" || answer == "yes"), nil
}

func loggedRefusal(record *permit.Record) (line audit.Record, err error) {
	err = json.Unmarshal([]byte(record.Request.LogLine), &line)
	return line, err
}

func (a *app) logGrant(record *permit.Record) error {
	log, err := a.ownLog()
	if err != nil {
		return err
	}
	line, err := loggedRefusal(record)
	if err != nil {
		return err
	}
	line.Time = time.Now()
	line.Machine, _ = os.Hostname() // A line is of use without it.
	line.Verdict = audit.Allow
	line.Permit = record.Code
	return log.Append(line.Append(nil))
}
