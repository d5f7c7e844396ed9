package loss

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/does"
	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// maxNamed bounds the files that one clause names.
const maxNamed = 3

// describe words what a command loses, or why that is not known.
func (w *world) describe(lost []release) does.Finding {
	certain := slices.DeleteFunc(slices.Clone(lost), func(r release) bool { return r.perhaps })
	switch {
	case len(certain) > 0:
		return w.finding(does.Yes, "would ", certain)
	case w.unknown != "":
		return does.Finding{Answer: does.Unknown, What: "it " + w.unknown, Hint: "write the path out"}
	case w.disk.err != nil:
		return does.Finding{Answer: does.Unknown, What: "what it destroys cannot be checked: " + w.disk.err.Error()}
	case len(lost) > 0:
		return w.finding(does.Unknown, "it may ", lost)
	}
	return nothing
}

func (w *world) finding(answer does.Answer, opening string, lost []release) does.Finding {
	slices.SortStableFunc(lost, func(a, b release) int { return cmp.Compare(a.kind, b.kind) })
	var clauses []string
	for rest := lost; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(r release) bool { return r.kind != rest[0].kind })
		if end < 0 {
			end = len(rest)
		}
		clauses = append(clauses, w.clause(rest[:end]))
		rest = rest[end:]
	}
	return does.Finding{Answer: answer, What: opening + strings.Join(clauses, "; and "), Hint: hintFor(lost[0])}
}

// clause words losses of one kind.
func (w *world) clause(lost []release) string {
	var names, holders []string
	seen := map[string]bool{}
	for _, r := range lost {
		if !seen[r.path] {
			seen[r.path] = true
			names = append(names, effect.Fill(w.disk.machine.Display(w.disk.start, r.path), "…"))
		}
		if !slices.Contains(holders, r.holder) {
			holders = append(holders, r.holder)
		}
	}
	files := counted(len(names), "file")
	if len(names) > maxNamed && errors.Is(w.disk.err, errTooMuch) {
		files = "at least " + files
	}
	list := ": " + listed(names)
	switch lost[0].kind {
	case changed:
		return "discard changes to " + files + list
	case untracked:
		return "destroy " + files + " that no commit holds" + list
	case local:
		return "destroy the only copy of " + listed(names)
	case outside:
		return "destroy " + files + " outside the project" + list
	case stashed:
		return "drop " + listed(holders) + ", with changes to " + files + list
	}
	return "drop " + listed(holders) + " that no other branch or remote holds, with changes to " + files + list
}

func hintFor(lost release) string {
	switch {
	case lost.kind == changed:
		return "commit the changes, or run `git stash` first"
	case lost.kind == stashed:
		return "keep it with `git stash pop`, or on a branch with `git stash branch NAME`"
	case lost.kind == committed:
		return "push the commits, or keep them on another branch first"
	case lost.kind == untracked && lost.work.checkout != nil:
		return "leave those files out, or run `git stash -u` first"
	}
	return "leave those files out, or copy them to a safe place first"
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(count) + " " + noun + "s"
}

func listed(names []string) string {
	if len(names) <= maxNamed {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:maxNamed], ", ") + " and " + strconv.Itoa(len(names)-maxNamed) + " more"
}
