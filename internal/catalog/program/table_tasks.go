package program

// taskRunners run the tasks that a project's files define.
var taskRunners = []Program{
	{Names: "task|go-task", Tasks: TaskfileTasks, Options: "-t|--taskfile=name -d|--dir=dir", Operands: "text..."},
}
