package template

import (
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

var scope = Scope{
	Variable: func(name string) *jsondoc.Value {
		return map[string]*jsondoc.Value{
			"A": String("a"), "L": List([]string{"x", "y"}), "U": Unknown(), "M": MaybeSet(),
		}[name]
	},
	Function: func(string, map[string]*jsondoc.Value) *jsondoc.Value { return Unknown() },
}

// In want, ? is unknown, and the conditional renderings follow a |.
var cases = []struct {
	render     func(string, Scope) []Rendering
	text, want string
}{
	{Go, `{{.A}} {{.NONE}}. {{.U}} {{.M}} {{now}}`, "a . ? ? ?"},
	{Go, `{{.M | default "d"}} {{.U | default "d"}} {{default "d" .A}}`, "d ? a"},
	{Go, "{{`{{.Names}}`}} {{\"}}\"}}", "{{.Names}} }}"},
	{Go, `a {{- /* it's a note */ -}} b`, "ab"},
	{Go, `{{$x := upper .A}}{{$x}} {{with .A}}{{.}}{{$.A}}{{end}}`, "A aa"},
	{Go, `{{range $i, $v := .L}}{{$v}}{{else}}none{{end}}{{range .NONE}}x{{else}}none{{end}}`, "xynone"},
	{Go, `push {{if eq .U "x"}}-f{{else}}-n{{end}}`, "push ?|push -f|push -n"},
	{Go, `{{if and .NONE .U}}x{{end}}{{if or (eq .U "u") (eq .A "a")}}y{{end}}`, "y"},
	{Go, `{{if .A}}{{if .NONE}}1{{else}}2{{end}}{{else}}3{{end}}`, "2"},
	{Go, `{{printf "%05d" 1}} {{.A`, "? {{.A"},
	{Jinja, `{{ A | upper }} {{ M | default(value='d') }} {{ A ~ "b" }} {{ L[1] }} {{ A + 1 }}`, "A d ab y ?"},
	{Jinja, `{% for x in L %}{{ x }}{% endfor %}{# note #}{% raw %}{{ A }}{% endraw %}`, "xy{{ A }}"},
	{Jinja, `{% if not A %}1{% elif A == "a" and L %}2{% else %}3{% endif %}`, "2"},
	{Jinja, `{% set b = A %}{% if exec(command="x") != "" %}{{ b }}{% endif %}`, "?|a|"},
	{Jinja, `${#list[@]}`, "${#list[@]}"},
}

func TestRenderings(t *testing.T) {
	for _, c := range cases {
		var texts []string
		for i, each := range c.render(c.text, scope) {
			texts = append(texts, effect.Fill(each.Text, "?"))
			if each.Conditional != (i > 0) {
				t.Errorf("%s: only the first rendering is certain", c.text)
			}
		}
		if got := strings.Join(texts, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestATemplateThatGrowsIsUnknown(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("{{range $.L}}", 40) + "x" + strings.Repeat("{{end}}", 40),
		`{{$x := "x"}}` + strings.Repeat("{{$x = print $x $x}}", 100) + "{{$x}}",
		"{{" + strings.Repeat("(", 10_000) + "}}",
	} {
		if got := Go(text, scope)[0].Text; effect.Known(got) {
			t.Errorf("%.30s: got %.30q", text, got)
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, render := range []func(string, Scope) []Rendering{Go, Jinja} {
			got := render(text, scope)[0].Text
			if !strings.Contains(text, "{") && len(text) <= maxText && got != text {
				t.Errorf("%q has become %q", text, got)
			}
		}
	})
}
