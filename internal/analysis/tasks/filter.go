package tasks

import (
	"slices"
	"strings"
)

// filtered returns the packages that the --filter options of pnpm, turbo or bun pick. Folders are relative to dir.
func (r *reader) filtered(all []document, dir string, selectors []string) []document {
	var picked, excluded []document
	picksAll := true
	for _, selector := range selectors {
		selector, excludes := strings.CutPrefix(selector, "!")
		if excludes {
			excluded = append(excluded, r.excludedBy(all, dir, selector)...)
		} else {
			picked = append(picked, r.selected(all, dir, selector)...)
			picksAll = false
		}
	}
	return keep(all, func(each document) bool {
		return (picksAll || slices.Contains(picked, each)) && !slices.Contains(excluded, each)
	})
}

// excludedBy takes out no package for a selector of which it is not known what it picks.
func (r *reader) excludedBy(all []document, dir, selector string) []document {
	if r.mayBe(selector) || strings.HasSuffix(strings.TrimRight(selector, ".^"), "]") {
		r.conditional = true
		return nil
	}
	return r.selected(all, dir, selector)
}

// selected reads one selector: a name, a folder and a [commit], with ... on the side of the
// dependents or of the dependencies. A ^ beside the dots leaves the packages themselves out.
func (r *reader) selected(all []document, dir, selector string) (picked []document) {
	selector, withDependents := strings.CutPrefix(selector, "...")
	selector, withDependencies := strings.CutSuffix(selector, "...")
	core := strings.Trim(selector, "^")
	matched := r.matched(all, dir, core)
	if core == selector {
		picked = matched
	}
	if withDependents {
		picked = slices.Concat(picked, reachable(all, matched, isUsedBy))
	}
	if withDependencies {
		picked = slices.Concat(picked, reachable(all, matched, dependsOn))
	}
	return picked
}

func (r *reader) matched(all []document, dir, selector string) []document {
	selector, _, needsChanges := strings.Cut(selector, "[")
	// Which packages have changed since a commit is not worked out.
	r.conditional = r.conditional || needsChanges
	name, folder, _ := strings.Cut(strings.TrimSuffix(selector, "..."), "{")
	folder = strings.TrimSuffix(folder, "}")
	if strings.HasPrefix(selector, ".") {
		name = ""
		folder = selector
	}
	inFolder := keep(all, func(each document) bool {
		return folder == "" || r.mayBe(folder) || folderMatches(dir, folder, each.dir())
	})
	named := keep(inFolder, func(each document) bool { return name == "" || r.isNamed(each, name) })
	if len(named) > 0 {
		return named
	}
	// The scope may be left out, if only one package has the name.
	scoped := keep(inFolder, func(each document) bool { return r.isNamed(each, "@*/"+name) })
	if len(scoped) == 1 {
		return scoped
	}
	return nil
}
