// Package filewalk finds out which files a glob or a recursive program would reach, within
// bounds on the work that it does.
package filewalk

// Entry is a file or a folder that a walk comes to.
type Entry struct {
	Path   string // where it really is
	Rel    string // from the walk's root; empty for the root
	Name   string
	Depth  int
	IsDir  bool
	IsLink bool
}

// Choice is what a program does with an entry.
type Choice uint8

// Skip leaves out an entry and all that is below it.
const Skip Choice = 0

// The other choices, which combine.
const (
	Take      Choice = 1 << iota // the program works on it
	Perhaps                      // with Take: that depends on something that is not known
	Descend                      // the program looks inside it
	Unhidden                     // it was asked for, so being hidden does not matter
	Unignored                    // it was asked for, so ignore files do not matter
)

// Has reports whether a choice includes any of some others.
func (c Choice) Has(others Choice) bool { return c&others != 0 }

// Ignoring says which ignore files a program obeys.
type Ignoring uint8

// The parts of a way of ignoring, which combine.
const (
	GitFiles         Ignoring = 1 << iota // .gitignore
	DotFiles                              // .ignore
	RipgrepFiles                          // .rgignore
	FdFiles                               // .fdignore
	ExcludeFile                           // the repository's info/exclude
	GlobalFile                            // the user's core.excludesFile
	ParentFiles                           // the files above the root count too
	OnlyInRepository                      // git's files count only inside their own repository
)

// The usual ways of ignoring.
const (
	IgnoreNothing Ignoring = 0
	IgnoreBelow            = GitFiles
	IgnoreAsGit            = GitFiles | DotFiles | ExcludeFile | GlobalFile | ParentFiles | OnlyInRepository
)

// Selection is how a program picks files below a folder. The zero value takes them all.
type Selection struct {
	// Choose judges one entry. Nil takes every file and descends everywhere.
	Choose     func(Entry) Choice
	SkipHidden bool
	Ignoring   Ignoring
	Tracked    bool // only what the git index holds
	Follow     bool // symlinks below the root are followed
	// IgnoreFiles are further files of patterns. Those and the user's own are relative to Dir, if it is set.
	IgnoreFiles []string
	Dir         string
	// ByGit is set when git itself reads the ignore files, and not a program that imitates it.
	ByGit bool
	// Lists is set for a program such as find, which picks names for another to use. The
	// root is then an entry like any other, and a symlink that is taken gets opened.
	Lists bool
	// Whole is set when a folder that is taken is taken with everything in it.
	Whole bool
}

// Choice returns what the program does with an entry that is neither hidden nor ignored.
func (s *Selection) Choice(entry Entry) Choice {
	switch {
	case s.Choose != nil:
		return s.Choose(entry)
	case entry.IsDir:
		return Descend
	default:
		return Take
	}
}

// TakesEverything reports whether the selection takes files whatever they are called.
func (s *Selection) TakesEverything() bool {
	const anyName = "\x00"
	if s.Tracked {
		return false
	}
	for _, isDir := range [...]bool{false, true} {
		choice := s.Choice(Entry{Path: "/" + anyName, Rel: anyName, Name: anyName, Depth: 1, IsDir: isDir})
		surelyTaken := choice.Has(Take) && !choice.Has(Perhaps)
		if surelyTaken && (s.Whole || !isDir) {
			return true
		}
	}
	return false
}
