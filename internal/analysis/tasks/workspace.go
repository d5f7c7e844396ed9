package tasks

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// maxFolderDepth bounds the folders that ** spans.
const maxFolderDepth = 8

// workspace is a repository of several packages.
type workspace struct {
	root document // its package.json, which may be missing
	// patterns are globs for the folders of its members. One that starts with ! takes folders out.
	patterns []string
}

func packageWorkspace(manifest document) workspace {
	return workspace{root: manifest, patterns: fieldOr(manifest.Get("workspaces"), "packages").Strings()}
}

// enclosingWorkspace returns the nearest workspace that a package.json declares.
func (r *reader) enclosingWorkspace(dir string) workspace {
	for at := range upwards(dir) {
		if w := packageWorkspace(r.loadFirst(at, manifestName)); len(w.patterns) > 0 {
			return w
		}
	}
	return workspace{}
}

// declaredWorkspace returns the workspace whose members a file other than package.json lists.
func (r *reader) declaredWorkspace(config document) workspace {
	if !config.exists() {
		return workspace{}
	}
	return workspace{root: r.load(path.Join(config.dir(), manifestName)), patterns: config.Get("packages").Strings()}
}

// anyWorkspace returns the workspace around a folder, whichever package manager it has.
func (r *reader) anyWorkspace(dir string) workspace {
	if w := r.declaredWorkspace(r.nearest(dir, "pnpm-workspace.yaml")); len(w.patterns) > 0 {
		return w
	}
	return r.enclosingWorkspace(dir)
}

// members returns the packages of a workspace, apart from its root.
func (r *reader) members(w workspace) (manifests []document) {
	for _, dir := range r.folders(w.root.dir(), w.patterns) {
		if manifest := r.loadFirst(dir, manifestName); manifest.exists() && dir != w.root.dir() {
			manifests = append(manifests, manifest)
		}
	}
	return manifests
}

// folders returns the folders below a root that some globs name.
func (r *reader) folders(root string, patterns []string) (dirs []string) {
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern, "!") {
			for _, each := range alternatives(pattern) {
				dirs = r.appendFolders(dirs, root, strings.Split(path.Clean(each), "/"), 0)
			}
		}
	}
	for _, pattern := range patterns {
		if excluded, isNegated := strings.CutPrefix(pattern, "!"); isNegated {
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return folderMatches(root, excluded, dir) })
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (r *reader) appendFolders(dirs []string, dir string, segments []string, depth int) []string {
	if depth > maxFolderDepth || !r.spend(0) {
		return dirs
	}
	if len(segments) == 0 {
		return append(dirs, dir)
	}
	if name, isLiteral := glob.Literal(segments[0]); isLiteral {
		return r.appendFolders(dirs, path.Join(dir, name), segments[1:], depth)
	}
	rest := segments[1:]
	spans := segments[0] == "**"
	if spans {
		dirs = r.appendFolders(dirs, dir, rest, depth)
		rest = segments
	}
	for _, entry := range r.Machine.List(dir) {
		name := entry.Name()
		isSkipped := name == "node_modules" || name[0] == '.' || entry.Type().IsRegular()
		if isSkipped || (spans && !entry.IsDir()) || !glob.Name(segments[0], name) {
			continue
		}
		dirs = r.appendFolders(dirs, path.Join(dir, name), rest, depth+1)
	}
	return dirs
}

// folderMatches reports whether a glob, which is relative to a base, names a folder.
func folderMatches(base, pattern, dir string) bool {
	return slices.ContainsFunc(alternatives(pattern), func(each string) bool {
		whole := path.Join(glob.Quote(base), each)
		// A final ** may span no folder at all.
		return segmentsMatch(whole, dir) || segmentsMatch(strings.TrimSuffix(whole, "/**"), dir)
	})
}

func segmentsMatch(pattern, name string) bool {
	segments := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	return glob.Path{Segments: segments}.Matches(strings.TrimPrefix(name, "/"), true)
}

// alternatives expands each {a,b} of a pattern. Past a bound, the braces that are left stay as they are.
func alternatives(pattern string) []string {
	const maxAlternatives = 1000
	var expanded []string
	for pending := []string{pattern}; len(pending) > 0; pending = pending[1:] {
		end := strings.IndexByte(pending[0], '}')
		start := strings.LastIndexByte(pending[0][:max(end, 0)], '{')
		isTooMany := len(expanded)+len(pending) > maxAlternatives
		if start < 0 || !strings.Contains(pending[0][start:end], ",") || isTooMany {
			expanded = append(expanded, pending[0])
			continue
		}
		for each := range strings.SplitSeq(pending[0][start+1:end], ",") {
			pending = append(pending, pending[0][:start]+each+pending[0][end+1:])
		}
	}
	return expanded
}

// mayBe reports whether a word that picks packages is unknown. Then it may pick any, and all that follows is
// conditional.
func (r *reader) mayBe(word string) bool {
	r.conditional = r.conditional || !effect.Known(word)
	return !effect.Known(word)
}

// exclusions returns those of some words that take packages out for certain. After any other, all is conditional.
func (r *reader) exclusions(words []string) []string { return slices.DeleteFunc(words, r.mayBe) }

// isNamed reports whether a glob covers the name of a package.
func (r *reader) isNamed(manifest document, pattern string) bool {
	name := manifest.Get("name").Str()
	matches := func(each string) bool { return glob.Wildcard(each, name) }
	return r.mayBe(pattern) || slices.ContainsFunc(alternatives(pattern), matches)
}

func (r *reader) isNamedByAny(manifest document, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return r.isNamed(manifest, pattern) })
}

// keep returns the packages that pass a test.
func keep(manifests []document, test func(document) bool) []document {
	return slices.DeleteFunc(slices.Clone(manifests), func(each document) bool { return !test(each) })
}

func dependsOn(user, used document) bool {
	name := used.Get("name").Str()
	for _, field := range [...]string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"} {
		if user.Get(field, name) != nil {
			return true
		}
	}
	return false
}

func isUsedBy(used, user document) bool { return dependsOn(user, used) }

// reachable returns the packages that a chain of one or more links leads to from some others.
func reachable(all, from []document, isLinked func(from, to document) bool) (reached []document) {
	left := slices.Clone(all)
	queue := slices.Clone(from)
	for i := 0; i < len(queue); i++ {
		left = slices.DeleteFunc(left, func(next document) bool {
			if !isLinked(queue[i], next) {
				return false
			}
			queue = append(queue, next)
			return true
		})
	}
	return queue[len(from):]
}

// enclosingPackage returns the innermost of some packages that holds a folder.
func enclosingPackage(manifests []document, dir string) (found document) {
	for _, each := range manifests {
		if machine.Within(each.dir(), dir) && len(each.dir()) >= len(found.dir()) {
			found = each
		}
	}
	return found
}
