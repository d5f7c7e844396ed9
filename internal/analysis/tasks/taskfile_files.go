package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

const (
	taskfileNames = `Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml
		Taskfile.dist.yml taskfile.dist.yml Taskfile.dist.yaml taskfile.dist.yaml`
	// maxIncludeDepth bounds Taskfiles that include one another.
	maxIncludeDepth = 8
)

// taskfile is a Taskfile, as one other includes it.
type taskfile struct {
	document
	parent   *taskfile
	include  *jsondoc.Value // its entry in the parent
	prefix   string         // of the names of its tasks
	workDir  string
	children map[string]*taskfile
}

// foundTask is a task, with the name that it was called by.
type foundTask struct {
	*jsondoc.Value
	owner *taskfile
	name  string
	// matches are the texts that the stars of its name have taken.
	matches []string
}

func (task *foundTask) isInternal() bool {
	return task.Get("internal").True() || task.owner.include.Get("internal").True()
}

func (t *taskRun) openRoot() *taskfile {
	dir := t.dirAfter("--dir")
	if t.Has("--global") {
		dir = t.Machine.Home
	}
	root := &taskfile{}
	if t.Has("--taskfile") {
		root.document = t.openTaskfile(t.dirAfter("--taskfile"))
	} else {
		root.document = t.nearest(dir, taskfileNames)
	}
	root.workDir = root.dir()
	if t.Has("--taskfile") && t.Has("--dir") {
		root.workDir = dir
	}
	return root
}

// openTaskfile reads a file, or the Taskfile of a folder.
func (r *reader) openTaskfile(name string) document {
	if r.Machine.IsDir(name) {
		return r.loadFirst(name, taskfileNames)
	}
	return r.load(name)
}

// included reads an included file when a name first leads to it.
func (t *taskRun) included(parent *taskfile, namespace string) *taskfile {
	if child := parent.children[namespace]; child != nil {
		return child
	}
	include := parent.Get("includes", namespace)
	s := t.fileScope(parent)
	child := &taskfile{
		document: t.openTaskfile(t.within(parent.dir(), s.fill(fieldOr(include, "taskfile").Str()))),
		parent:   parent,
		include:  include,
		prefix:   parent.prefix + namespace + ":",
		workDir:  parent.workDir,
	}
	if folder := include.Get("dir").Str(); folder != "" {
		child.workDir = t.within(parent.dir(), s.fill(folder))
	}
	if parent.children == nil {
		parent.children = map[string]*taskfile{}
	}
	parent.children[namespace] = child
	return child
}

// find returns the task that a name or an alias means in a file or in those that it includes, or nil.
func (t *taskRun) find(file *taskfile, name string, depth int) *foundTask {
	if depth > maxIncludeDepth || !t.spend(file.Get("tasks").Len()) {
		return nil
	}
	if task := file.Get("tasks", name); task != nil {
		return &foundTask{Value: task, owner: file, name: name}
	}
	for namespace, include := range file.Get("includes").Members() {
		inner, isInside := nameInside(name, namespace, include)
		if !isInside || slices.Contains(include.Get("excludes").Strings(), inner) {
			continue
		}
		if task := t.find(t.included(file, namespace), inner, depth+1); task != nil {
			return task
		}
	}
	for own, task := range file.Get("tasks").Members() {
		if slices.Contains(task.Get("aliases").Strings(), name) {
			return &foundTask{Value: task, owner: file, name: own}
		}
		if strings.Contains(own, "*") && glob.Wildcard(own, name) {
			return &foundTask{Value: task, owner: file, name: name, matches: starMatches(own, name)}
		}
	}
	return nil
}

// nameInside returns what a name is called in an included file. The namespace alone is its default task.
func nameInside(name, namespace string, include *jsondoc.Value) (string, bool) {
	if include.Get("flatten").True() {
		return name, true
	}
	for _, each := range append(include.Get("aliases").Strings(), namespace) {
		if inner, isInside := strings.CutPrefix(name+":", each+":"); isInside {
			return cmp.Or(strings.TrimSuffix(inner, ":"), "default"), true
		}
	}
	return "", false
}

// starMatches returns what each star of a wildcard takes of a name that it covers. The earlier stars take most.
func starMatches(wildcard, name string) []string {
	literals := strings.Split(wildcard, "*")
	rest := strings.TrimPrefix(name, literals[0])
	rest = strings.TrimSuffix(rest, literals[len(literals)-1])
	matches := make([]string, len(literals)-1)
	for i := len(matches) - 1; i > 0; i-- {
		if at := strings.LastIndex(rest, literals[i]); at >= 0 {
			matches[i] = rest[at+len(literals[i]):]
			rest = rest[:at]
		}
	}
	matches[0] = rest
	return matches
}

func (r *reader) listTaskfile() []Task {
	table := r.loadFirst(r.Dir, taskfileNames).below("tasks")
	return slices.DeleteFunc(table.tasks("task"), func(task Task) bool {
		return table.Get(task.Name, "internal").True() || strings.Contains(task.Name, "*")
	})
}
