package approve

import (
	"path"
	"slices"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
	"github.com/guardrail/guardrail/internal/config/settings"
)

// A line may keep some output in a new file of the temporary folder, and read it again. A file that is
// there already may be someone's work or secret, or a link to one, so it is never such a file.

// scratchEndings are those of plain output. A program may load a file such as go.work from any parent folder.
const scratchEndings = ".log .txt .out .err .diff .patch"

// scratchFiles returns the new files in the temporary folder that the line writes output to.
func (l *line) scratchFiles() map[string]bool {
	if l.Policy.On(settings.BlockReads) {
		return nil
	}
	files := map[string]bool{}
	for _, file := range l.effects.Files {
		isTee := file.Command() >= 0 && l.effects.Runs[file.Command()].Name == "tee"
		takesOutput := file.Access == effect.Writes && (file.Redirected || isTee)
		if takesOutput && file.Pattern == "" && !holdsID(file.Path) && l.isNewTemporaryFile(file.Path) {
			files[file.Path] = true
		}
	}
	return files
}

func (l *line) isNewTemporaryFile(name string) bool {
	m := l.Policy.Machine
	folder, base := path.Split(name)
	isTemporary := folder == "/tmp/" && m.OS != "windows"
	isOutput := isPlainName(base) && base[0] != '.' && program.Lists(scratchEndings, path.Ext(base))
	if !isTemporary || !isOutput || m.Exists(name) || m.IsLink(name) {
		return false
	}
	// Where the folder is a working directory, the usual rules hold in it.
	return !slices.ContainsFunc(l.FormsOf(name), l.Policy.Inside)
}

// withoutScratch replaces the scratch files among a command's words.
func (l *line) withoutScratch(c command) command {
	c.argv = slices.Clone(c.argv)
	for i, word := range c.argv {
		if i > 0 && l.scratch[word] && !l.isCovered(word) {
			c.argv[i] = placeholder
		}
	}
	return c
}

// teesToScratch reports whether a command is tee, and writes only scratch files.
func (l *line) teesToScratch(run *effect.Run) bool {
	isOther := func(word string) bool { return word != "-a" && !l.scratch[word] }
	return run.Argv[0] == "tee" && !slices.ContainsFunc(run.Words[1:], isOther)
}
