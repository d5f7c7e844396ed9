package tasks

import (
	"path"
	"strings"
)

// listScripts returns the scripts of package.json, under the package manager that the project uses.
func (r *reader) listScripts() (tasks []Task) {
	manifest := r.json(path.Join(r.Dir, "package.json"))
	manager := r.managerOf(manifest)
	for name, script := range manifest.Get("scripts").Members() {
		if script.Str() != "" {
			tasks = append(tasks, Task{Place: manifest.at(script), Name: name, Words: []string{manager, "run", name}})
		}
	}
	return tasks
}

// managerOf returns the package manager that a package names, or else the one whose lock file is nearest.
func (r *reader) managerOf(manifest document) string {
	named, _, _ := strings.Cut(manifest.Get("packageManager").Str(), "@")
	switch named {
	case "npm", "pnpm", "yarn", "bun":
		return named
	}
	locks := [...]struct{ file, manager string }{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
		{"package-lock.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"},
	}
	for dir := range upwards(manifest.dir()) {
		for _, lock := range locks {
			if r.Machine.Exists(path.Join(dir, lock.file)) {
				return lock.manager
			}
		}
	}
	return "npm"
}
