package tasks

import (
	"github.com/guardrail/guardrail/internal/base/jsondoc"
)

const denoFiles = "deno.json deno.jsonc"

// deno reads deno task, and deno run for a name that is a task. Both fall back on package.json.
func (r *reader) deno() {
	if r.subcommand() != "task" && r.subcommand() != "run" {
		return
	}
	name, args := r.cutTask()
	isFile := r.subcommand() == "run" && r.Machine.Exists(r.within(r.Dir, name))
	if name == "" || isFile || r.wantsHelp() || r.Has("--eval") {
		return
	}
	config := r.nearest(r.Dir, denoFiles)
	if r.Has("--config") {
		config = r.load(r.dirAfter("--config"))
	}
	configs := []document{config}
	if r.Has("--recursive", "--filter") {
		configs = r.denoMembers(config)
	}
	for _, each := range configs {
		for task := range namesLike(each.Get("tasks"), name) {
			r.denoTask(each, task, args)
		}
	}
	if len(r.steps) == 0 {
		manager{reader: r, name: "npm", hooks: true}.run(r.nearest(r.Dir, manifestName), name, args)
	}
}

func (r *reader) denoMembers(root document) (members []document) {
	for _, dir := range r.folders(root.dir(), fieldOr(root.Get("workspace"), "members").Strings()) {
		member := r.loadFirst(dir, denoFiles)
		filter := r.option("--filter")
		if filter == "" || r.isNamedByAny(member, []string{filter, "@*/" + filter}) {
			members = append(members, member)
		}
	}
	return members
}

func (r *reader) denoTask(config document, name string, args []string) {
	r.once(append([]string{config.file, name}, args...), func() {
		task := config.Get("tasks", name)
		for _, dependency := range task.Get("dependencies").Strings() {
			r.denoTask(config, dependency, nil)
		}
		dir := config.dir()
		if r.Has("--cwd") {
			dir = r.dirAfter("--cwd")
		}
		if command := fieldOr(task, "command"); command.Kind() == jsondoc.String {
			env := []string{"INIT_CWD=" + r.Dir}
			r.add(Step{Place: config.at(command), Script: withArgs(command.Text, args), Env: env, Dir: dir})
		}
	})
}

func (r *reader) listDeno() []Task {
	return r.loadFirst(r.Dir, denoFiles).below("tasks").tasks("deno", "task")
}
