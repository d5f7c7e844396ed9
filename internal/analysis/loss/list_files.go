package loss

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
)

// removeListed removes the paths in a file that xargs hands to a command, and reports whether it can know them.
func (w *world) removeListed(index int) bool {
	run := &w.Runs[index]
	list := w.listFileOf(run.Parent)
	hasOneUnknown := strings.Count(strings.Join(run.Argv, " "), effect.Unknown) == 1
	if list == "" || !hasOneUnknown || !effect.Known(list+run.WorkDir) || w.mayRewrite(list, run.Parent) {
		return false
	}
	text, err := w.disk.machine.FS.ReadFile(list, maxTextSize)
	hasQuoting := strings.ContainsAny(string(text), `"'\`)
	if err != nil || hasQuoting || strings.Contains(string(text), effect.Reserved) {
		return false
	}
	removal := effect.File{Access: effect.Removes}
	if run.Has("-r") {
		removal.Below = &filewalk.Selection{Whole: true}
	}
	for name := range strings.FieldsSeq(string(text)) {
		if !w.disk.spend(1) {
			break
		}
		removal.Path = w.disk.machine.Join(run.WorkDir, name)
		w.remove(run.Invocation, &removal)
	}
	return true
}

// listFileOf returns the file whose words a plain xargs takes, as in "xargs rm < list" and "cat list | xargs rm".
func (w *world) listFileOf(index int) string {
	if index == noRun || w.Runs[index].Name != "xargs" || !w.Runs[index].HasOnly("-r", "-n", "-t") {
		return ""
	}
	xargs := &w.Runs[index]
	if xargs.Input.File != "" || index == 0 {
		return xargs.Input.File
	}
	cat := &w.Runs[index-1]
	isWholeStage := xargs.Input.Piped && cat.Pipeline == xargs.Pipeline
	if !isWholeStage || cat.Name != "cat" || len(cat.Argv) != 2 || effect.HasMarks(cat.Words[1]) {
		return ""
	}
	return effect.Move(w.disk.machine, cat.WorkDir, cat.Word(0))
}

// mayRewrite reports whether a file may have other text by the time of a run. Any earlier program may write it.
func (w *world) mayRewrite(name string, index int) bool {
	for i := range w.Runs[:index] {
		if earlier := w.Runs[i].Name; earlier != "cd" && (earlier != "cat" || i != index-1) {
			return true
		}
	}
	return w.MayChange(w.disk.machine, index, name)
}
