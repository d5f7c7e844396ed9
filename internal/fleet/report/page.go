package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/policy"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed chart.js
	chartScript string
	//go:embed page.js
	pageScript string
)

func script() string { return chartScript + "\n" + pageScript }

// Review is what a page is made from.
type Review struct {
	Policy  *policy.Policy
	Summary *Summary
	// Damaged counts the lines of the logs that could not be read.
	Damaged int
	Made    time.Time
}

// page is the data of page.html. No part of it has a plain string, so that nothing is shown unmasked: see [text].
type page struct {
	SecurityPolicy text
	Style          template.CSS
	Script         template.JS

	Project text
	Made    text
	// Period is nil if no call is logged. The chart, Rules and Machines are then not shown.
	Period *period
	Counts counts

	Overview overview
	Rules    rulesSection
	Findings []findingRow
	Policy   policySection
	Machines machinesSection
	Stopped  stoppedSection
}

// Write writes the page.
func (r Review) Write(w io.Writer) error {
	// The template is parsed here, so that no other command pays for it at start-up.
	parsed, err := template.New("page.html").Parse(layout)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := parsed.Execute(out, r.page()); err != nil {
		return err
	}
	return out.Flush()
}

func (r Review) page() page {
	findings := lint.Policy(r.Policy)
	byMachine, total := r.Summary.byMachine()
	machines := newMachinesSection(r.Policy, byMachine)
	rules := newRulesSection(r.Policy, total)
	p := page{
		SecurityPolicy: securityPolicy(),
		Style:          template.CSS(style),
		Script:         template.JS(script()),
		Project:        text(r.Policy.Machine.Display("", r.Policy.Start)),
		Made:           timestamp(r.Made),
		Counts:         newCounts(r.Summary, rules.places, machines.places),
		Overview:       newOverview(total.Totals, machines.Rows, findings, r.Damaged),
		Rules:          rules,
		Findings:       findingRows(r.Policy, findings),
		Policy:         newPolicySection(r.Policy),
		Machines:       machines,
		Stopped:        newStoppedSection(r.Summary, machines.places),
	}
	if len(byMachine) > 0 {
		p.Period = newPeriod(r.Summary, total.Totals, len(byMachine))
	}
	return p
}

// securityPolicy returns a Content-Security-Policy that admits only the page's own style sheet and script.
// If any text were not escaped, it could still run nothing and fetch nothing.
func securityPolicy() text {
	const format = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'"
	return text(fmt.Sprintf(format, digest(style), digest(script())))
}

// digest names a source in a Content-Security-Policy. A browser reads CRLF as LF.
func digest(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
