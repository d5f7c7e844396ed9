package enforce

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// contact is a covered path that an access comes to.
type contact struct {
	site  effect.Site
	path  string
	rules []*rule.Rule
	hits  []*filewalk.Hit // If a walk found the path, this is all that the walk found.
}

// isBelowOperand reports whether the path was found inside a folder, and not named by the command.
func (found contact) isBelowOperand() bool { return len(found.hits) > 0 && found.hits[0].Rel != "" }

// contacts yields the covered paths that an access names, that its glob matches, or that
// are below those when it is recursive. Give it the deny rules before the ask rules.
func (c *check) contacts(effects *effect.Analysis, file *effect.File, rules ...*rule.Paths) iter.Seq[contact] {
	return func(yield func(contact) bool) {
		hasRules := slices.ContainsFunc(rules, func(paths *rule.Paths) bool { return len(paths.All) > 0 })
		if !hasRules {
			return
		}
		names := effects.Matches(file)
		// A glob such as .env.e* is itself a name under .env*, though all that it matches is excepted.
		if len(names) == 0 || !c.hasExceptions() {
			names = append(names, file.Path)
		}
		for _, name := range names {
			if name != file.Path && !effects.Walker.InBounds() {
				continue
			}
			for _, found := range c.contactsAt(&effects.Walker, file, name, rules) {
				if !yield(found) {
					return
				}
			}
		}
	}
}

// contactsAt is [check.contacts] for one of the paths that an access names or matches.
func (c *check) contactsAt(walker *filewalk.Walker, file *effect.File, name string, rules []*rule.Paths) []contact {
	var found []contact
	direct, forms := c.directContact(file, name, rules)
	// A listing shows the names in a folder, and does not open the folder as a file.
	isCovered := len(direct.rules) > 0 && !isListing(file)
	if isCovered && c.worksOn(file, name) {
		found = append(found, direct)
	}
	isDeniedWhole := isCovered && direct.rules[0].Verdict == rule.Deny
	if file.Below != nil && effect.Known(name) && !isDeniedWhole {
		found = append(found, c.walk(walker, file, forms, rules)...)
	}
	return found
}

// directContact returns the rules that cover a path itself, and the forms that they were held against.
func (c *check) directContact(file *effect.File, name string, rules []*rule.Paths) (contact, []string) {
	found := contact{site: file.Site}
	forms := c.accessedForms(file, name)
	// Under a folder that cannot be known, only a rule for any depth can match.
	if rest, ok := strings.CutPrefix(forms[0], "/"+effect.Unknown+"/"); ok {
		found.site.Inferred = true
		forms = []string{c.Policy.Start + "/" + effect.Unknown + "/" + rest}
	}
	found.path = forms[0]
	for _, paths := range rules {
		found.rules = append(found.rules, policy.MatchPath(paths, forms)...)
	}
	found.rules = slices.DeleteFunc(found.rules, func(r *rule.Rule) bool { return c.exceptsPath(r, forms) })
	return found, forms
}

func isListing(file *effect.File) bool { return file.Below != nil && file.Below.Lists }

// accessedForms returns a path as written and as resolved. Removing a symlink leaves its target alone.
func (c *check) accessedForms(file *effect.File, name string) []string {
	dir, base := path.Split(name)
	endsInName := base != "" && base != "." && base != ".."
	removesEntry := file.Access&effect.Removes != 0 && endsInName && !isListing(file)
	if !removesEntry {
		return c.FormsOf(name)
	}
	forms := slices.Clone(c.FormsOf(dir))
	for i := range forms {
		forms[i] = path.Join(forms[i], base)
	}
	return forms
}

// worksOn reports whether a path is one that the program works on. Some words are paths only
// if there is such a file, and "grep x *" skips the folders among its matches.
func (c *check) worksOn(file *effect.File, name string) bool {
	isMatchOfFlatGlob := name != file.Path && file.Below == nil && file.Access != effect.Writes
	skipsFolders := file.Presumed || isMatchOfFlatGlob
	if !file.IfExists && !skipsFolders {
		return true
	}
	info, err := c.Policy.Machine.FS.Stat(name)
	if err != nil {
		return false
	}
	return !skipsFolders || !info.IsDir()
}

// walk returns the covered paths below a folder, under each form of the folder's path.
func (c *check) walk(walker *filewalk.Walker, file *effect.File, forms []string, rules []*rule.Paths) []contact {
	m := c.Policy.Machine
	root := forms[len(forms)-1]
	if file.From != "" {
		root = m.Resolve(file.From)
	}
	if m.IsLink(root) {
		return nil
	}
	if !file.Below.Lists && !m.IsDir(root) {
		return nil
	}
	var found []contact
	for _, form := range forms {
		selection := c.withoutExcepted(file.Below, form, rules)
		hits := walker.Find(filewalk.Search{Root: root, As: form, Selection: selection, Rules: rules})
		for _, hit := range hits {
			if hit.Perhaps && file.Via != nil {
				continue
			}
			site := file.Site
			site.Inferred = site.Inferred || hit.Perhaps
			found = append(found, contact{site: site, path: path.Join(form, hit.Rel), rules: hit.Rules, hits: hits})
		}
	}
	return found
}
