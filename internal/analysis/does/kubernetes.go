package does

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// showsNoSecret answers whether kubectl prints no more of a Secret than its name and size.
func (c *command) showsNoSecret() Answer {
	// The description of a service account's Secret has its token.
	showsContent := yesIf(c.Has("--template") || c.Is(c.Name+" describe"))
	for _, format := range c.Values("--output") {
		if effect.Known(format) {
			showsContent = showsContent.or(yesIf(format != "name" && format != "wide"))
		} else {
			showsContent = showsContent.or(Unknown)
		}
	}
	// An operand that is not known may be -oyaml.
	for _, operand := range c.Operands {
		if effect.StartsUnknown(operand.Text) {
			showsContent = showsContent.or(Unknown)
		}
	}
	return showsContent.And(c.selectsSecrets()).not()
}

// selectsSecrets answers whether Secrets may be among the objects of the command.
func (c *command) selectsSecrets() Answer {
	return yesIf(c.Has("--filename", "--kustomize")).or(c.selectsKind("secret oauthaccesstoken*"))
}

// selectsKind answers whether the operands name one of some kinds of object. Those are globs for canonical names.
func (c *command) selectsKind(wanted string) Answer {
	answer := No
	hasKind := false
	for _, operand := range c.Operands {
		if hasKind {
			break // The rest are names.
		}
		kinds, _, hasName := strings.Cut(c.marked(operand), "/")
		if effect.HasMarks(kinds) {
			answer = answer.or(Unknown)
		}
		for kind := range strings.SplitSeq(strings.ToLower(kinds), ",") {
			kind, _, _ = strings.Cut(kind, ".") // A version and a group may follow.
			resource := program.Argument{Role: program.Resource, Text: kind}
			answer = answer.or(yesIf(glob.Any(wanted, resource.Meaning())))
		}
		hasKind = !hasName && !operand.MaybeValue
	}
	return answer
}

// hasPlainKubeconfig answers whether the kubeconfigs that the line chooses run no program. The
// user's own may: that is how most clusters log in.
func (c *command) hasPlainKubeconfig() Answer {
	if c.Context() != program.KubernetesContext {
		return Yes
	}
	list, _ := c.Variable("KUBECONFIG")
	answer := Yes
	for _, name := range append(c.Values("--kubeconfig"), strings.Split(list, ":")...) {
		file := c.machine.Abs(c.Dir, name)
		isUsers := machine.Within(c.machine.Home+"/.kube", file) || machine.Within("/etc", file)
		if name == "" || (isUsers && effect.Known(file)) {
			continue
		}
		// An escape or a tag could spell a key in another way.
		text := c.diskText(file)
		if !effect.Known(text) || glob.Any(`*exec* *cmd-path* *\* *!!*`, text) {
			answer = Unknown
		}
	}
	return answer
}
