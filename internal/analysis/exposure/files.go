package exposure

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// The bounds on what is read.
const (
	maxSettings = 1 << 20
	maxData     = 64 << 10
	// maxEntries bounds the walk below a folder, which takes the nearest entries first.
	maxEntries = 5000
	// maxFiles bounds the files of one line that are read, other than stores.
	maxFiles = 200
)

// skippedFolders hold other people's code, and none of the user's credentials.
const skippedFolders = "node_modules vendor .venv venv target .next __pycache__ testdata"

// File implements [effect.Observer]. It supplies only the files that hold a credential.
func (t *tracer) File(name string, elsewhere bool) (string, bool) {
	switch {
	case glob.Any("/proc/self/environ /proc/thread-self/environ", name) && !elsewhere:
		return textOf(t.ownEnvironment()), true
	case strings.HasPrefix(name, "/proc/") && strings.HasSuffix(name, "/environ") && !elsewhere:
		others := t.sampleEnvironment("the variables of another process", listNames)
		return textOf(slices.Concat(t.ownEnvironment(), others)), true
	case elsewhere && credential.KindOf(name) == credential.Store:
		return t.sampleFile(name), true
	case elsewhere || effect.HasMarks(name):
		return "", false
	}
	kind := credential.KindOf(name)
	if kind == credential.None {
		return "", false
	}
	text, wasRead := t.texts[name]
	if !wasRead && (kind == credential.Store || len(t.texts) < maxFiles) {
		text = t.read(name, kind)
		if t.texts == nil {
			t.texts = map[string]string{}
		}
		t.texts[name] = text
	}
	return text, text != ""
}

// read returns the text of a file if it holds a credential, and notes each.
func (t *tracer) read(name string, kind credential.Kind) string {
	if kind != credential.Store && t.machine.IsLink(name) {
		kind = max(kind, credential.KindOf(t.machine.Resolve(name)))
	}
	limit := maxSettings
	if kind == credential.Data {
		limit = maxData
	}
	// Even to open a device may have an effect.
	info, err := t.machine.FS.Stat(name)
	if machine.Absent(err) || (err == nil && !info.Mode().IsRegular()) {
		return ""
	}
	data, err := t.machine.FS.ReadFile(name, limit)
	if err != nil || slices.Contains(data, 0) {
		if kind != credential.Store {
			return ""
		}
		return t.sampleFile(name) // What cannot be read never counts as safe.
	}
	text := strings.ReplaceAll(string(data), effect.Reserved, "??")
	found := credential.InFile(name, kind, text)
	for _, each := range found {
		hint := keepKey
		if each.IsSetting {
			hint = testFile
		}
		t.note(secret{value: each.Value, name: each.Name, place: "from " + t.display(name), hint: hint})
	}
	if found == nil {
		return ""
	}
	return text
}

func (t *tracer) display(name string) string {
	if effect.StartsUnknown(strings.TrimPrefix(name, "/")) {
		return path.Base(name)
	}
	return t.machine.Display(t.project, name)
}

// sampleFile stands for a store of credentials that cannot be read.
func (t *tracer) sampleFile(name string) string {
	what := "what " + t.display(name) + " holds"
	if glob.Any("*env* *.vars", path.Base(name)) {
		return textOf(t.sampleEnvironment(what, testFile))
	}
	return t.anySample(what, keepKey)
}

// reached returns the files that an access comes to. Below a folder, it has only those whose names hint at secrets.
func (t *tracer) reached(analysis *effect.Analysis, file *effect.File) (names []string) {
	roots := analysis.Matches(file)
	if len(roots) == 0 {
		roots = []string{file.Path}
	}
	for _, root := range roots {
		if strings.Contains(root, "/..") {
			root = t.machine.Resolve(root)
		}
		root = path.Clean(root)
		if file.Below == nil || !t.isPrinter(analysis, file) || !t.machine.IsDir(root) {
			names = append(names, root)
			continue
		}
		key := walkKey{root: root, part: file.Part}
		if _, isWalked := t.walks[key]; !isWalked {
			if t.walks == nil {
				t.walks = map[walkKey][]string{}
			}
			t.walks[key] = t.below(root, file.Below)
		}
		names = append(names, t.walks[key]...)
	}
	return names
}

// walkKey names a walk, so that the second analysis need not repeat it.
type walkKey struct{ root, part string }

func (*tracer) isPrinter(analysis *effect.Analysis, file *effect.File) bool {
	return file.Command() >= 0 && isFilter(&analysis.Runs[file.Command()])
}

func (t *tracer) below(root string, selection *filewalk.Selection) (names []string) {
	passes := func(entry filewalk.Entry) bool {
		if entry.IsDir {
			return !glob.Any(skippedFolders, entry.Name) && !strings.HasSuffix(path.Dir(entry.Path), "/.git")
		}
		return credential.KindOf(entry.Path) >= credential.Settings
	}
	walker := filewalk.Walker{Machine: t.machine}
	for _, entry := range walker.Nearest(root, selection, maxEntries, passes) {
		if _, holdsAny := t.File(entry.Path, false); holdsAny && (!selection.Tracked || t.isTracked(entry.Path)) {
			names = append(names, entry.Path)
		}
	}
	return names
}

// isTracked is true where the index cannot be read.
func (t *tracer) isTracked(name string) bool {
	repository := git.Find(t.machine, path.Dir(name))
	if repository == nil {
		return false
	}
	tracked, err := repository.Tracked()
	below, _ := machine.Below(repository.Top, name)
	return err != nil || slices.Contains(tracked, below)
}
