package git

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

const wildcards = "*?["

// Pathspecs are the operands with which a git command picks files. The zero value picks all.
type Pathspecs struct {
	included, excluded []pathspec
}

type pathspec struct {
	// text is relative to the top of the repository, which is itself empty.
	text string
	// isLiteral is set where no character is a wildcard, and isGlob where only ** spans a slash.
	isLiteral, isGlob bool
	ignoresCase       bool
}

// ParsePathspecs reads the operands of a command that runs in a folder, as gitglossary(7) describes them.
func (r *Repository) ParsePathspecs(dir string, words []string) Pathspecs {
	var specs Pathspecs
	for _, word := range words {
		magic, text := cutMagic(word)
		from := dir
		if slices.Contains(magic, "top") || !machine.Within(r.Top, dir) {
			from = r.Top
		}
		spec := pathspec{
			isLiteral:   slices.Contains(magic, "literal") || !strings.ContainsAny(text, wildcards),
			isGlob:      slices.Contains(magic, "glob"),
			ignoresCase: slices.Contains(magic, "icase"),
		}
		spec.text = r.relative(path.Clean(r.machine.Join(from, text)))
		if slices.Contains(magic, "exclude") {
			specs.excluded = append(specs.excluded, spec)
		} else {
			specs.included = append(specs.included, spec)
		}
	}
	return specs
}

// relative returns a path from the top. One outside the repository stays absolute, and so matches nothing.
func (r *Repository) relative(name string) string {
	if rest, isInside := machine.Below(r.Top, name); isInside {
		return rest
	}
	if rest, isInside := machine.Below(r.Top, r.machine.Resolve(name)); isInside {
		return rest
	}
	return name
}

// cutMagic splits ":(top,icase)a" or ":/!a" into the long names of its magic, and the rest.
func cutMagic(word string) (magic []string, text string) {
	if rest, isLong := strings.CutPrefix(word, ":("); isLong {
		list, text, _ := strings.Cut(rest, ")")
		return strings.Split(list, ","), text
	}
	rest, isShort := strings.CutPrefix(word, ":")
	if !isShort {
		return nil, word
	}
	text = strings.TrimLeft(rest, "/!^")
	signs := rest[:len(rest)-len(text)]
	if strings.Contains(signs, "/") {
		magic = append(magic, "top")
	}
	if strings.ContainsAny(signs, "!^") {
		magic = append(magic, "exclude")
	}
	return magic, strings.TrimPrefix(text, ":")
}

// IsExclusion reports whether a pathspec takes files out of those that the others pick.
func IsExclusion(word string) bool {
	magic, _ := cutMagic(word)
	return slices.Contains(magic, "exclude")
}

// IsPattern reports whether a pathspec has wildcards or magic, and so is no plain path.
func IsPattern(word string) bool {
	magic, _ := cutMagic(word)
	return len(magic) > 0 || strings.ContainsAny(word, wildcards)
}

// Match reports whether a file is picked. Its name is relative to the top.
func (p Pathspecs) Match(name string) bool {
	matches := func(spec pathspec) bool { return spec.matches(name) }
	isIncluded := len(p.included) == 0 || slices.ContainsFunc(p.included, matches)
	return isIncluded && !slices.ContainsFunc(p.excluded, matches)
}

// Reach reports whether a file below a folder may be picked.
func (p Pathspecs) Reach(dir string) bool {
	reaches := func(spec pathspec) bool {
		fixed := spec.text
		if wildcard := strings.IndexAny(fixed, wildcards); wildcard >= 0 && !spec.isLiteral {
			fixed, _ = path.Split(fixed[:wildcard])
		}
		fixed = path.Join("/", fixed)
		return spec.ignoresCase || machine.Within(fixed, "/"+dir) || machine.Within("/"+dir, fixed)
	}
	return len(p.included) == 0 || slices.ContainsFunc(p.included, reaches)
}

func (s pathspec) matches(name string) bool {
	text := s.text
	if s.ignoresCase {
		text = strings.ToLower(text)
		name = strings.ToLower(name)
	}
	switch {
	case text == "" || machine.Within(text, name):
		return true
	case s.isLiteral:
		return false
	case s.isGlob:
		return matchesPath(text, name)
	}
	return glob.Name(text, name)
}
