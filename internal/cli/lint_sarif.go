package cli

import (
	"net/url"
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/base/version"
)

// sarif returns findings as a SARIF 2.1.0 log.
func (l *linting) sarif(findings []lint.Finding) any {
	type object = map[string]any
	var rules []object
	for _, code := range lint.Codes() {
		accept := " If it is meant as it is, run: guardrail lint --accept " + string(code.Name)
		// GitHub's code scanning requires all three texts.
		rules = append(rules, object{
			"id":               code.Name,
			"shortDescription": object{"text": code.Summary},
			"fullDescription":  object{"text": code.Summary + ". " + code.Fix},
			"help":             object{"text": code.Fix + accept},
		})
	}
	// In a message, braces open a placeholder and brackets a link.
	escaper := strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)
	results := []object{}
	for _, f := range findings {
		file, inside := l.inRepository(f.File)
		address := url.URL{Path: redact.Text(file)}
		if !inside && path.IsAbs(file) {
			address.Scheme = "file"
		}
		location := object{"artifactLocation": object{"uri": address.String()}}
		if f.Line > 0 { // The column is left out: SARIF counts characters, and a finding counts bytes.
			location["region"] = object{"startLine": f.Line}
		}
		results = append(results, object{
			"ruleId":    f.Code,
			"level":     f.Severity,
			"message":   object{"text": escaper.Replace(withHint(f))},
			"locations": []object{{"physicalLocation": location}},
		})
	}
	driver := object{"name": "guardrail", "version": version.String(), "rules": rules}
	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": driver}, "results": results}},
	}
}
