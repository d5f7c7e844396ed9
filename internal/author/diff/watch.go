package diff

import (
	"slices"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/policy"
)

// withoutWatch reports the variables that switch guardrail's watch on, which widen nothing, and returns
// a key's new entries without them. One that takes another value's place is compared as any other.
func (c *comparison) withoutWatch(before, after []entry) []entry {
	places := watchPlaces(c.after)
	return slices.DeleteFunc(after, func(each entry) bool {
		isNew := !slices.ContainsFunc(before, func(old entry) bool { return old.subject == each.subject })
		if !isNew || !slices.Contains(places, place{subject: each.subject, at: each.at}) {
			return false
		}
		c.add(harmless("is now set, for guardrail's watch").on(Setting, each))
		return true
	})
}

type place struct {
	subject string
	at      diag.Position
}

// watchPlaces returns the variables that are as guardrail sets them for the watch.
func watchPlaces(p *policy.Policy) []place {
	source, prefix := p.Highest(jsondoc.String, "env", hookconfig.PrefixVariable)
	if !hookconfig.IsOwnPrefix(p.Settings, prefix.Str()) || source.Scope == rule.Project {
		return nil
	}
	places := []place{{subject: "env." + prefix.Name, at: prefix.At(source.File)}}
	for _, pin := range hookconfig.Pins() {
		if value := source.Doc.Get("env", pin.Name); value != nil && value.Text == pin.Value {
			places = append(places, place{subject: "env." + pin.Name, at: value.At(source.File)})
		}
	}
	return places
}
