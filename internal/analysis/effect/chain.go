package effect

import "slices"

// Link is a line of a script or a task file that is followed.
type Link struct {
	File string // absolute
	Line int
	// Caller is the command that has led into the file.
	Caller Site
}

// InLine returns the command of the line itself that leads to a site.
func (s Site) InLine() Site {
	for s.Via != nil {
		s = s.Via.Caller
	}
	return s
}

// Chain returns the links from the line's own command to this one. A nil link has none.
func (l *Link) Chain() (chain []*Link) {
	for ; l != nil; l = l.Caller.Via {
		repeats := len(chain) > 0 && chain[len(chain)-1].File == l.File && chain[len(chain)-1].Line == l.Line
		if !repeats {
			chain = append(chain, l)
		}
	}
	slices.Reverse(chain)
	return chain
}
