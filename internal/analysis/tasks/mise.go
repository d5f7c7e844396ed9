package tasks

import (
	"path"
	"strings"
)

func (r *reader) mise() {}

func (r *reader) listMise() (tasks []Task) {
	for _, file := range []string{"mise.toml", ".mise.toml", "mise/config.toml", ".config/mise.toml"} {
		config := r.toml(path.Join(r.Dir, file))
		for name, task := range config.Get("tasks").Members() {
			if !task.Get("hide").True() && !strings.HasPrefix(name, "-") {
				tasks = append(tasks, Task{Place: config.at(task), Name: name, Words: []string{"mise", "run", name}})
			}
		}
	}
	return tasks
}
