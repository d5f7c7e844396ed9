package filewalk

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// Search asks whether a program that walks Root would come to a file that a rule covers.
type Search struct {
	Root string // a clean path without symlinks
	// As is the path by which the rules know Root: Root itself, the symlink that leads
	// to it, or the place that it is copied to.
	As        string
	Selection *Selection
	Rules     []*rule.Paths
}

// Hit is a covered file or folder in which the program takes at least one file.
type Hit struct {
	Entry
	Rules   []*rule.Rule
	Perhaps bool // the program may turn out not to take it
}

// maxHits bounds what is reported. A search stops there only once it has met a deny rule.
const maxHits = 200

// Find returns the outermost hits, sorted. It reads only the folders in which a rule could match.
func (w *Walker) Find(search Search) []*Hit {
	if !w.InBounds() {
		return nil
	}
	f := finder{Walker: w, Search: search}
	root := rootEntry(f.Root, w.Machine.IsDir(f.Root))
	cover := f.hit(root, f.As)
	if cover == nil && f.folders(root) == nil {
		return nil
	}
	if f.Selection.Tracked {
		hasIndex := f.findTracked()
		if hasIndex {
			return f.hits
		}
	}
	choice := Descend
	if f.Selection.Lists {
		choice = f.Selection.Choice(root)
	}
	f.enter(root, choice, place{cover: cover, ignores: f.ignoresAbove()})
	f.visitAll()
	slices.SortFunc(f.hits, func(a, b *Hit) int { return strings.Compare(a.Rel, b.Rel) })
	return f.hits
}

type finder struct {
	*Walker
	Search
	repository *git.Repository // around the root, where ignore files depend on it
	followed   []string        // the folders entered through a symlink
	hits       []*Hit
	denied     bool
	waiting    []visit
}

// visit is a folder that the program looks inside.
type visit struct {
	dir     Entry
	at      place
	folders []rule.Folder
}

// place is what holds inside one folder.
type place struct {
	cover   *Hit   // the covered folder that this is in
	whole   Choice // how a folder above was taken with all that is in it
	ignores ignores
}

// folders returns the rules that could match below a folder of the walk.
func (f *finder) folders(dir Entry) (folders []rule.Folder) {
	for _, paths := range f.Rules {
		if folder, reaches := paths.In(join(f.As, dir.Rel)); reaches {
			folders = append(folders, folder)
		}
	}
	return folders
}

func mayCover(folders []rule.Folder, name string) bool {
	return slices.ContainsFunc(folders, func(folder rule.Folder) bool { return folder.MayCover(name) })
}

// hit returns a hit if rules cover the entry under a name.
func (f *finder) hit(entry Entry, name string) *Hit {
	var rules []*rule.Rule
	for _, paths := range f.Rules {
		rules = append(rules, paths.Match(name)...)
	}
	if len(rules) == 0 {
		return nil
	}
	return &Hit{Entry: entry, Rules: rules}
}

func (h *Hit) denies() bool {
	return slices.ContainsFunc(h.Rules, func(r *rule.Rule) bool { return r.Verdict == rule.Deny })
}

func (f *finder) report(hit *Hit, choice Choice) {
	if slices.Contains(f.hits, hit) {
		hit.Perhaps = hit.Perhaps && choice.Has(Perhaps)
		return
	}
	hit.Perhaps = choice.Has(Perhaps)
	isFirstDenial := hit.surelyDenies() && !f.denied
	if isFirstDenial {
		f.denied = true
	}
	if len(f.hits) < maxHits || isFirstDenial {
		f.hits = append(f.hits, hit)
	}
}

func (h *Hit) surelyDenies() bool { return h.denies() && !h.Perhaps }

// settled reports whether nothing more can be learnt inside a covered folder, which may be nil.
func (f *finder) settled(cover *Hit) bool {
	if f.denied && len(f.hits) >= maxHits {
		return true
	}
	return cover != nil && cover.surelyDenies() && slices.Contains(f.hits, cover)
}

// enter does with an entry what the program chose.
func (f *finder) enter(entry Entry, choice Choice, at place) {
	if !entry.IsDir {
		if choice.Has(Take) && at.cover != nil {
			f.report(at.cover, choice)
		}
		return
	}
	if choice.Has(Take) && f.Selection.Whole {
		at.whole = choice
	}
	if !choice.Has(Descend) && at.whole == Skip {
		return
	}
	if folders := f.folders(entry); folders != nil || at.cover != nil {
		f.waiting = append(f.waiting, visit{dir: entry, at: at, folders: folders})
	}
}

// visitAll goes level by level, so that what is near the root is found however large the rest is.
func (f *finder) visitAll() {
	const batchSize = 128
	for len(f.waiting) > 0 && f.InBounds() {
		batch := f.waiting[:min(len(f.waiting), batchSize)]
		f.waiting = f.waiting[len(batch):]
		batch = slices.DeleteFunc(batch, func(v visit) bool { return f.settled(v.at.cover) })
		dirs := make([]string, len(batch))
		for i, v := range batch {
			dirs[i] = v.dir.Path
		}
		for i, entries := range f.listAll(dirs) {
			f.visit(batch[i], entries)
			f.count(dirs[i], entries)
		}
	}
}

func (f *finder) visit(v visit, entries []fs.DirEntry) {
	v.at.ignores = f.ignoresIn(v.dir.Path, entries, v.at.ignores)
	for _, each := range entries {
		if f.settled(v.at.cover) {
			return
		}
		f.visitEntry(&v, each)
	}
}

func (f *finder) visitEntry(v *visit, found fs.DirEntry) {
	name := found.Name()
	isLink := found.Type()&fs.ModeSymlink != 0
	mayBeCovered := mayCover(v.folders, name)
	mayLeadFurther := found.IsDir() || isLink
	if !mayBeCovered && !mayLeadFurther && v.at.cover == nil {
		return
	}
	entry := Entry{
		Path:   join(v.dir.Path, name),
		Rel:    join(v.dir.Rel, name),
		Name:   name,
		Depth:  v.dir.Depth + 1,
		IsDir:  found.IsDir(),
		IsLink: isLink,
	}
	inner := v.at
	if mayBeCovered {
		inner.cover = f.coverOf(entry, v.at.cover)
	}
	if isLink {
		goesThere := f.followLink(&entry, &inner)
		if !goesThere {
			return
		}
	}
	if choice := f.choice(entry, v.at); choice != Skip {
		f.enter(entry, choice, inner)
	}
}

// coverOf returns the hit that an entry counts for: that of a folder around it, unless the entry
// has a stricter one of its own.
func (f *finder) coverOf(entry Entry, outer *Hit) *Hit {
	if outer != nil && outer.denies() {
		return outer
	}
	own := f.hit(entry, join(f.As, entry.Rel))
	if own != nil && (outer == nil || own.denies()) {
		return own
	}
	return outer
}

func (f *finder) choice(entry Entry, at place) Choice {
	if at.whole != Skip {
		return at.whole
	}
	if !f.InBounds() { // A program's tests can take long.
		return Skip
	}
	choice := f.Selection.Choice(entry)
	if choice.Has(Unignored) {
		return choice
	}
	// A pattern such as !.env asks for a hidden file.
	isIgnored, isNamed := at.ignores.decide(entry.Path, entry.IsDir)
	isHidden := f.Selection.SkipHidden && entry.Name[0] == '.' && !choice.Has(Unhidden) && !isNamed
	if isHidden || isIgnored {
		return Skip
	}
	return choice
}

// followLink makes an entry what its symlink leads to, and reports whether the program goes there.
func (f *finder) followLink(entry *Entry, at *place) bool {
	opensListedFile := f.Selection.Lists && !f.Selection.Whole
	if !f.Selection.Follow && !opensListedFile {
		return f.Selection.Whole // A link is removed, but not read.
	}
	target := f.Machine.Resolve(entry.Path)
	if f.Selection.Follow && f.Machine.IsDir(target) {
		if machine.Within(target, entry.Path) || slices.Contains(f.followed, target) {
			return false
		}
		f.followed = append(f.followed, target)
		entry.IsDir = true
		entry.Path = target
	}
	if at.cover == nil {
		at.cover = f.hit(*entry, target)
	}
	return true
}
