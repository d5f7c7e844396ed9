package tasks

import (
	"slices"
	"strings"
)

// lerna reads lerna run and lerna exec, which run a script or some shell text in each package.
func (r *reader) lerna() {
	operands, passed := r.aroundDashes()
	isRun := r.subcommand() == "run" && len(operands) > 0
	if (!isRun && r.subcommand() != "exec") || r.wantsHelp() {
		return
	}
	config := r.nearest(r.Dir, "lerna.json")
	if !config.exists() {
		return
	}
	w := r.declaredWorkspace(config)
	if len(w.patterns) == 0 {
		w.patterns = r.anyWorkspace(r.Dir).patterns
	}
	if len(w.patterns) == 0 {
		w.patterns = []string{"packages/*"}
	}
	r.conditional = r.Has("--since")
	all := r.members(w)
	picked := keep(all, func(each document) bool {
		inScope := !r.Has("--scope") || r.isNamedByAny(each, r.Values("--scope"))
		isPrivate := r.Has("--no-private") && each.Get("private").True()
		return inScope && !isPrivate && !r.isNamedByAny(each, r.exclusions(r.Values("--ignore")))
	})
	if r.Has("--include-dependents") {
		picked = slices.Concat(picked, reachable(all, picked, isUsedBy))
	}
	if r.Has("--include-dependencies") {
		picked = slices.Concat(picked, reachable(all, picked, dependsOn))
	}
	if !isRun {
		r.runIn(picked, strings.Join(slices.Concat(operands, passed), " "))
		return
	}
	for _, manifest := range picked {
		for name := range strings.SplitSeq(operands[0], ",") {
			r.startScript(manifest, name, slices.Concat(operands[1:], passed))
		}
	}
}
