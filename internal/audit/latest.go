package audit

import "slices"

// Latest keeps the latest of the records that it is given, in whatever order they come.
type Latest struct {
	// Limit is how many to keep, and Seen how many were given.
	Limit, Seen int
	kept        []*Record
}

// Add takes a copy of a record.
func (l *Latest) Add(r Record) {
	l.Seen++
	l.kept = append(l.kept, &r)
	if len(l.kept)/2 > l.Limit { // Trimming sorts, so it is done for many records at once.
		l.trim()
	}
}

// Records returns what is kept, oldest first.
func (l *Latest) Records() []*Record {
	l.trim()
	return l.kept
}

func (l *Latest) trim() {
	slices.SortStableFunc(l.kept, func(a, b *Record) int { return a.Time.Compare(b.Time) })
	l.kept = slices.Delete(l.kept, 0, max(0, len(l.kept)-l.Limit))
}
