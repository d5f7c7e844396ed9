package approve

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/decide/claudecode/cmdline"
)

// hiddenWork is what a program can do that the paths in its arguments do not show. Claude Code's
// checks miss it, so a command that does it is not approved.
type hiddenWork struct {
	// opensUnnamed reports whether a command opens files that its words do not name. No allow rule
	// makes up for that, since a Read deny could cover them.
	opensUnnamed func(*line, *effect.Run) bool
	// exceedsReading reports whether an argument makes a program on Claude Code's read-only lists do
	// more than read the paths that it names. An allow rule may still approve the command.
	exceedsReading func(arg string) bool
}

// hiddenWorkOf is the table of programs that have any.
func hiddenWorkOf(name string) hiddenWork {
	switch name {
	case "git":
		return hiddenWork{opensUnnamed: gitOpensUnnamed, exceedsReading: cmdline.IsMisreadByLists}
	case "date":
		return hiddenWork{exceedsReading: cmdline.IsMisreadByLists}
	case "jq":
		return hiddenWork{opensUnnamed: jqLoadsFiles, exceedsReading: startsWith("--run-tests")}
	case "find":
		return hiddenWork{opensUnnamed: findReadsList, exceedsReading: isOneOf("-L", "-follow")}
	case "sed":
		return hiddenWork{opensUnnamed: sedMakesBackup}
	case "diff":
		// These are --from-file and --to-file.
		return hiddenWork{opensUnnamed: diffComparesFolders, exceedsReading: startsWith("--fr", "--to")}
	case "du":
		return hiddenWork{opensUnnamed: dereferences, exceedsReading: startsWith("--f")} // --files0-from
	case "wc":
		return hiddenWork{exceedsReading: startsWith("--f")} // --files0-from
	case "ls":
		return hiddenWork{opensUnnamed: dereferences, exceedsReading: followsLinks}
	case "rg", "fd", "fdfind":
		return hiddenWork{exceedsReading: followsLinks}
	case "grep", "egrep", "fgrep":
		return hiddenWork{exceedsReading: func(arg string) bool { return hasShortOption(arg, "R") }}
	case "sha256sum", "sha1sum", "md5sum":
		return hiddenWork{exceedsReading: checksList}
	case "strings":
		return hiddenWork{exceedsReading: startsWith("@")} // That names a file of more arguments.
	case "man":
		return hiddenWork{exceedsReading: func(arg string) bool { return strings.Contains(arg, "/") }}
	case "tar":
		// An archive with a colon in its name is on another machine.
		return hiddenWork{exceedsReading: func(arg string) bool { return strings.Contains(arg, ":") }}
	case "cd":
		return hiddenWork{opensUnnamed: entersEarlierFolder}
	case "test", "[":
		return hiddenWork{opensUnnamed: evaluatesDescriptor, exceedsReading: evaluatesSubscript}
	case "printf":
		return hiddenWork{exceedsReading: evaluatesSubscript}
	}
	return hiddenWork{}
}

// opensUnnamed is [hiddenWork.opensUnnamed] for any command.
func (l *line) opensUnnamed(run *effect.Run) bool {
	opens := hiddenWorkOf(run.Name).opensUnnamed
	return opens != nil && opens(l, run)
}

// exceedsReading is [hiddenWork.exceedsReading] for any command without its wrappers.
func exceedsReading(argv []string) bool {
	exceeds := hiddenWorkOf(argv[0]).exceedsReading
	return exceeds != nil && slices.ContainsFunc(argv[1:], exceeds)
}

func gitOpensUnnamed(l *line, run *effect.Run) bool {
	return hidesOption(run.Argv) || printsRawObjects(run) || previewsChanges(run) || l.gitShowsUnnamed(run)
}

// printsRawObjects finds the format that prints what each ref points to. A tag may point to any file.
func printsRawObjects(run *effect.Run) bool {
	return slices.ContainsFunc(run.Argv, func(word string) bool {
		return strings.Contains(word, "%(raw") || strings.Contains(word, "%(*raw")
	})
}

// previewsChanges finds a git command that prints a patch of any changed file before it acts.
func previewsChanges(run *effect.Run) bool {
	if len(run.Path) == 0 || run.Is("git stash show") || run.Is("git stash list") {
		return false
	}
	switch run.Path[0] {
	case "add":
		return run.Has("-p", "--patch", "-i", "--interactive", "-e", "--edit")
	case "commit":
		return run.Has("-p", "--patch", "--interactive", "-v", "--verbose")
	case "checkout", "reset", "restore", "stash":
		return run.Has("-p", "--patch")
	}
	return false
}

// hidesOption finds an option of git where the parsers expect a value. Git takes the values of
// these only after =, and "git log --format --output=a" empties a before it reports the error.
func hidesOption(argv []string) bool {
	for i, word := range argv[:len(argv)-1] {
		if program.Lists("--format --pretty --relative", word) && strings.HasPrefix(argv[i+1], "-") {
			return true
		}
	}
	return false
}

// entersEarlierFolder finds cd -, and zsh's cd +1 and cd -1, which take a folder from its stack.
func entersEarlierFolder(_ *line, run *effect.Run) bool {
	return slices.ContainsFunc(run.Argv, func(word string) bool {
		sign := strings.TrimRight(word, "0123456789")
		return sign == "-" || sign == "+"
	})
}

func jqLoadsFiles(_ *line, run *effect.Run) bool {
	filter, _ := run.Find(program.Pattern)
	isInFilter := func(word string) bool { return strings.Contains(filter.Text, word) }
	return run.Has("-f") || slices.ContainsFunc([]string{"import", "include", "modulemeta"}, isInFilter)
}

func findReadsList(_ *line, run *effect.Run) bool {
	return slices.Contains(run.Argv, "-files0-from")
}

func sedMakesBackup(_ *line, run *effect.Run) bool {
	suffix, _ := run.Value("-i")
	return suffix != ""
}

// diffComparesFolders finds diff -q on a folder, for which the analysis lists no files.
func diffComparesFolders(l *line, run *effect.Run) bool {
	if !run.Has("-q") {
		return false
	}
	m := l.Policy.Machine
	for _, operand := range run.Operands {
		for _, name := range l.effects.Expand(run.Dir, run.Words[operand.Index]) {
			if m.IsDir(m.Join(run.Dir, name)) {
				return true
			}
		}
	}
	return false
}

func dereferences(_ *line, run *effect.Run) bool {
	return run.Has("-L") || slices.ContainsFunc(run.Argv, startsWith("--der"))
}

func followsLinks(arg string) bool { return hasShortOption(arg, "L") || arg == "--follow" }

// checksList finds the option that reads each file which a list of checksums names.
func checksList(arg string) bool { return hasShortOption(arg, "c") || arg == "--check" }

// evaluatesSubscript finds a word such as a[$(x)], whose index Bash runs if it takes the word for a variable.
func evaluatesSubscript(arg string) bool {
	_, index, found := strings.Cut(arg, "[")
	return found && strings.ContainsAny(index, "$`")
}

// evaluatesDescriptor finds test -t with more than a number. To zsh that is arithmetic, which can set PATH.
func evaluatesDescriptor(_ *line, run *effect.Run) bool {
	for i, word := range run.Argv[1:] {
		if run.Argv[i] == "-t" && strings.Trim(word, "0123456789") != "" {
			return true
		}
	}
	return false
}

func hasShortOption(arg, letter string) bool {
	isCluster := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
	return isCluster && strings.Contains(arg, letter)
}

func isOneOf(words ...string) func(string) bool {
	return func(arg string) bool { return slices.Contains(words, arg) }
}

// startsWith goes by prefixes because a long option may be abbreviated.
func startsWith(prefixes ...string) func(string) bool {
	return func(arg string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
	}
}
