package guardrail

import (
	"cmp"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/policy"
)

// Chain is the way from a command of the line, through scripts and task files, to another command.
type Chain []Link

// Link is a line of a script or a task file.
type Link struct {
	// File is an absolute path as the platform writes it.
	File string `json:"file"`
	// Line counts from 1.
	Line int `json:"line"`

	shortFile string
}

// String gives "file:line" for people, with a path relative to the start folder or the home folder.
func (l Link) String() string {
	return diag.Position{File: cmp.Or(l.shortFile, l.File), Line: l.Line}.String()
}

// After gives a command and the chain that starts at it: "npm run ship → package.json:9". The chain may be nil.
func (c *Chain) After(command string) string {
	steps := []string{command}
	if c != nil {
		for _, link := range *c {
			steps = append(steps, link.String())
		}
	}
	return strings.Join(steps, policy.Arrow)
}

func newChain(p *policy.Policy, last *effect.Link) *Chain {
	if last == nil {
		return nil
	}
	var chain Chain
	for _, link := range last.Chain() {
		chain = append(chain, Link{
			File:      redact.Text(p.Machine.Native(link.File)),
			Line:      link.Line,
			shortFile: redact.Text(p.Place(diag.Position{File: link.File})),
		})
	}
	return &chain
}
