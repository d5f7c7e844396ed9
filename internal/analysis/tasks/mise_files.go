package tasks

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/tomldoc"
)

// The names of mise's files without .toml, and the folders of its scripts. The later ones override the earlier.
const (
	miseConfigs = ".config/mise/config .config/mise/mise .config/mise .mise/config mise/config .rtx mise .mise"
	miseFolders = "mise-tasks .mise-tasks .mise/tasks .config/mise/tasks mise/tasks"
)

type miseConfig struct {
	document
	root string
}

// miseTask is a task's table. For a script, that is what its comments say.
type miseTask struct {
	document
	name, root string
	defaults   *jsondoc.Value // the task_config beside it

	// These are set for a script.
	script   string
	fileName string // the name with the file's extension
	usage    string
}

// loadFolder reads the files of one folder, for a comma-separated list of environments.
func (m *miseRun) loadFolder(dir, environments string) {
	present := map[string]bool{}
	for _, entry := range m.Machine.List(dir) {
		present[entry.Name()] = true
	}
	first := len(m.configs)
	for _, name := range m.configNames(dir, environments) {
		// The line may have written a file that is not on the disk yet, so those in the folder itself are all tried.
		if top, _, isBelow := strings.Cut(name, "/"); isBelow && !present[top] {
			continue
		}
		if config := m.load(path.Join(dir, name)); config.exists() {
			m.configs = append(m.configs, miseConfig{document: config, root: dir})
		}
	}
	var defaults *jsondoc.Value
	for _, config := range m.configs[first:] {
		if own := config.Get("task_config"); own != nil {
			defaults = own
		}
	}
	includes := strings.Fields(miseFolders)
	if listed := defaults.Get("includes"); listed != nil {
		includes = listed.Strings()
	}
	shared := miseTask{root: dir, defaults: defaults}
	for _, include := range includes {
		if strings.HasSuffix(include, ".toml") {
			m.addTable(shared, m.load(m.within(dir, include)))
		} else {
			m.addScripts(shared, m.within(dir, include), "")
		}
	}
	for _, config := range m.configs[first:] {
		m.addTable(shared, config.below("tasks"))
	}
}

func (m *miseRun) configNames(dir, environments string) (names []string) {
	const extra = ".config/mise/conf.d"
	for _, entry := range m.Machine.List(path.Join(dir, extra)) {
		if path.Ext(entry.Name()) == ".toml" {
			names = append(names, path.Join(extra, entry.Name()))
		}
	}
	endings := []string{".toml", ".local.toml"}
	for environment := range strings.SplitSeq(environments, ",") {
		if environment != "" {
			endings = append(endings, "."+environment+".toml", "."+environment+".local.toml")
		}
	}
	for _, ending := range endings {
		for stem := range strings.FieldsSeq(miseConfigs) {
			names = append(names, stem+ending)
		}
	}
	return names
}

func (m *miseRun) addTable(task miseTask, table document) {
	for name, value := range table.Members() {
		task.name = name
		task.document = document{Value: value, file: table.file}
		m.addTask(task)
	}
}

func (m *miseRun) addTask(task miseTask) {
	if !m.spend(len(m.tasks)) {
		return
	}
	at := slices.IndexFunc(m.tasks, func(other miseTask) bool { return other.name == task.name })
	if at < 0 {
		m.tasks = append(m.tasks, task)
		return
	}
	// A table without commands only adds settings to a script of its name.
	if task.script == "" && fieldOr(task.Value, "run") == nil && task.Get("file") == nil {
		task.script = m.tasks[at].script
	}
	m.tasks[at] = task
}

// addScripts makes a task of each file below a folder. The folders on the way start its name.
func (m *miseRun) addScripts(task miseTask, dir, prefix string) {
	if strings.Count(prefix, ":") > maxFolderDepth {
		return
	}
	for _, entry := range m.Machine.List(dir) {
		name := entry.Name()
		file := path.Join(dir, name)
		if name[0] == '.' || !m.spend(0) {
			continue
		}
		if m.Machine.IsDir(file) {
			m.addScripts(task, file, prefix+name+":")
			continue
		}
		text, _ := m.Read(file)
		task.script = file
		task.fileName = prefix + name
		task.name = strings.TrimSuffix(strings.TrimSuffix(task.fileName, path.Ext(name)), ":_default")
		task.usage = headerOf(text, "USAGE")
		task.document = document{Value: &jsondoc.Value{Type: jsondoc.Object}, file: file}
		if settings, err := tomldoc.Parse(headerOf(text, "MISE")); err == nil {
			task.Value = settings
		}
		m.addTask(task)
	}
}

// headerOf returns the rest of a script's comments that start with a word: #MISE, # [MISE] or //MISE.
func headerOf(script, word string) string {
	var header strings.Builder
	for line := range strings.Lines(script) {
		comment := strings.TrimLeft(line, "#/")
		first, rest, _ := strings.Cut(strings.TrimLeft(comment, " "), " ")
		if comment != line && strings.EqualFold(strings.Trim(first, "[]"), word) {
			header.WriteString(rest)
		}
	}
	return header.String()
}
