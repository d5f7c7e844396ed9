package exposure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// The safe ways, by where a credential comes from.
const (
	testVariable = "to see whether it is set, use `test -n \"$NAME\"`; to list names, `env | cut -d= -f1`"
	testFile     = "look for a name with `grep -c NAME FILE`, or print only the names, as with `cut -d= -f1 FILE`"
	keepKey      = "give the file's path to the program that needs the key"
	passOn       = "pass it on without printing it: capture it with `$(…)`, or pipe it to the program that needs it"
)

// secret is a credential that the tracer has put into the line, or a sample that stands for one.
type secret struct {
	value string
	// name and place say what it is, as in "API_KEY" and "from .env". A sample has no place.
	name, place string
	hint        string
	// source is the command that has printed it first in the latest pipeline, and pipeline is that one's number.
	source, pipeline int
}

// maxSecrets bounds the search through each output.
const maxSecrets = 1000

func (t *tracer) note(s secret) {
	if t.known == nil {
		t.known = map[string]bool{}
	}
	if t.known[s.value] {
		return
	}
	if len(t.secrets) == maxSecrets {
		t.isFull = true
		return
	}
	t.known[s.value] = true
	t.secrets = append(t.secrets, &s)
}

// secretsIn returns the secrets that a text gives away. A mask may show the ends of one, but not most of it.
func (t *tracer) secretsIn(text string) (found []*secret) {
	const shortest = 12
	for _, s := range t.secrets {
		most := min(len(s.value), max(shortest, len(s.value)*2/3))
		if strings.Contains(text, s.value[:most]) || strings.Contains(text, s.value[len(s.value)-most:]) {
			found = append(found, s)
		}
	}
	return found
}

// Printed implements [effect.Observer]. What a pipeline shows is held against the command that has brought it in.
func (t *tracer) Printed(run int, text string, shown bool) {
	if run < 0 {
		return
	}
	pipeline := t.Runs[run].Pipeline
	for _, s := range t.secretsIn(text) {
		if pipeline == 0 || s.pipeline != pipeline {
			s.source = run
			s.pipeline = pipeline
		}
		if shown {
			t.show(&t.Runs[s.source], s)
		}
	}
}

func (t *tracer) show(run *effect.Run, s *secret) {
	isSame := func(e exposure) bool { return e.site.Offset == run.Offset && e.program == run.Name }
	i := slices.IndexFunc(t.shown, isSame)
	if i < 0 {
		i = len(t.shown)
		t.shown = append(t.shown, exposure{site: run.Site, program: run.Name})
	}
	if !slices.Contains(t.shown[i].secrets, s) {
		t.shown[i].secrets = append(t.shown[i].secrets, s)
	}
}

// findingOf names the first few secrets from the place of the first.
func findingOf(secrets []*secret) does.Finding {
	const maxNames = 3
	first := secrets[0]
	var names []string
	for _, s := range secrets {
		if s.place == first.place && !slices.Contains(names, s.name) {
			names = append(names, s.name)
		}
	}
	what := strings.Join(names[:min(len(names), maxNames)], ", ")
	if len(names) > maxNames {
		what += " and " + strconv.Itoa(len(names)-maxNames) + " more"
	}
	what = strings.TrimSpace("shows " + what + " " + first.place)
	hint := strings.ReplaceAll(cmp.Or(first.hint, passOn), `"$NAME"`, `"$`+first.name+`"`)
	return does.Finding{Answer: does.Yes, What: effect.Fill(what, "…"), Hint: hint}
}
