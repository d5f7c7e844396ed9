package filewalk

// Nearest returns the files that a program takes below a folder, and that pass a test. It goes level by
// level, enters only the folders that pass too, and stops once it has seen some number of entries.
func (w *Walker) Nearest(root string, selection *Selection, limit int, passes func(Entry) bool) (files []Entry) {
	f := finder{Walker: w, Search: Search{Root: root, Selection: selection}}
	type folder struct {
		Entry
		ignores ignores
	}
	waiting := []folder{{Entry: rootEntry(root, true), ignores: f.ignoresAbove()}}
	for ; len(waiting) > 0 && limit > 0; waiting = waiting[1:] {
		dir := waiting[0]
		entries := w.Machine.List(dir.Path)
		limit -= len(entries)
		at := place{ignores: f.ignoresIn(dir.Path, entries, dir.ignores)}
		for _, found := range entries {
			name := found.Name()
			entry := Entry{Path: join(dir.Path, name), Rel: join(dir.Rel, name), Name: name}
			entry.Depth = dir.Depth + 1
			entry.IsDir = found.IsDir()
			if !passes(entry) {
				continue
			}
			choice := f.choice(entry, at)
			if entry.IsDir && choice.Has(Descend) {
				waiting = append(waiting, folder{Entry: entry, ignores: at.ignores})
			} else if found.Type().IsRegular() && choice.Has(Take) {
				files = append(files, entry)
			}
		}
	}
	return files
}
