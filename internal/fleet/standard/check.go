package standard

import (
	"math"
	"slices"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// Lint returns the findings about the standard's files, read as a managed policy. Nothing
// may be built from a standard that has an error.
func (s *Standard) Lint() (findings []lint.Finding) {
	for _, doc := range s.documents {
		var found []lint.Finding
		if doc.name == settingsFile {
			empty := policy.Builder{Machine: policy.Anywhere()}
			found = lint.Settings(empty.LaidOut(), rule.Managed, doc.file, doc.data)
			// Every build brings the hook.
			found = slices.DeleteFunc(found, func(f lint.Finding) bool { return f.Code == lint.NotEnforced })
		} else {
			found = lintAlone(doc.name, doc.file, doc.data)
		}
		findings = append(findings, found...)
		if len(lint.Errors(found)) == 0 {
			findings = append(findings, s.buildErrors(doc)...)
		}
	}
	findings = append(findings, s.waiversLeftOut()...)
	for _, name := range s.within(extensionDirs...).Names() {
		if _, ok := s.definedBy(name); ok {
			findings = append(findings, lintAlone(name, s.origins[name], s.files[name].Data)...)
		}
	}
	return findings
}

// lintAlone judges a file apart from the plugin around it, and from this machine's programs.
func lintAlone(name, file string, data []byte) []lint.Finding {
	b := policy.Builder{Machine: machine.Machine{OS: "linux", Dir: "/"}}
	b.AddFile("/"+name, data)
	findings, _ := lint.Files(b.LaidOut(), "", name) // It is there to be read.
	for i := range findings {
		findings[i].File = file
	}
	return findings
}

// buildErrors finds what is valid in one file alone, and would not work after a build.
func (s *Standard) buildErrors(doc document) (findings []lint.Finding) {
	report := func(at *jsondoc.Value, message, hint string) {
		problem := diag.Problem{Code: invalidStandard, Position: at.At(doc.file), Message: message, Hint: hint}
		findings = append(findings, lint.Finding{Severity: lint.Error, Problem: problem})
	}
	_, syntaxError := jsondoc.Parse(doc.file, doc.data)
	isOtherValue := doc.value != nil && doc.value.Type != jsondoc.Object
	if syntaxError != nil || isOtherValue {
		report(doc.value, "this file is no JSON object, so the build would lack it", "fix it")
	}
	switch doc.name {
	case settingsFile:
		if off := doc.value.Get("disableAllHooks"); off.True() {
			report(off, "this stops guardrail's hook too", "use allowManagedHooksOnly")
		}
		if helper := doc.value.Get("policyHelper"); helper != nil {
			report(helper, "what a helper prints replaces the standard, guardrail's hook included", "remove it")
		}
	case hooksFile:
		if doc.value.Len() > 0 && doc.value.Get("hooks").Kind() != jsondoc.Object {
			report(doc.value, "the build would lack these hooks", `wrap the events in {"hooks": {...}}`)
		}
	case extension.ManifestFile:
		for _, key := range [...]string{"hooks", "mcpServers", "agents", "skills", "commands"} {
			if value := doc.value.Get(key); value != nil {
				message := "a standard keeps its " + key + " in their usual place"
				report(value, message, "move them there, and remove this key")
			}
		}
	}
	scripts := s.within(scriptDirs...).Names()
	walk(doc.value, func(value *jsondoc.Value) {
		if math.IsInf(value.Float(), 0) {
			report(value, "this number is out of range", "write a smaller one")
		}
		for _, name := range referencesIn(value.Str()) {
			isNamed := func(script string) bool { return machine.Within("/"+name, "/"+script) }
			if !slices.ContainsFunc(scripts, isNamed) {
				report(value, "the standard carries no script "+name, "put it under hooks/ or scripts/")
			}
		}
	})
	return findings
}

func walk(value *jsondoc.Value, visit func(*jsondoc.Value)) {
	if value != nil {
		visit(value)
		for i := range value.Items {
			walk(&value.Items[i], visit)
		}
	}
}
