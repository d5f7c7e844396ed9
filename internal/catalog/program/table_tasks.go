package program

// taskRunners run the tasks that a project's files define.
var taskRunners = []Program{
	{
		Names:    "npm-run-all|npm-run-all2 run-s run-p",
		Tasks:    RunAllTasks,
		Options:  "--max-parallel= --npm-path= -p|--parallel -s|--sequential|--serial -l -n -c -r --silent",
		Operands: "text...",
	},
	{
		Names: "concurrently|conc",
		Tasks: ConcurrentlyTasks,
		Options: `-n|--names= -c|--prefix-colors= -p|--prefix= -s|--success= -m|--max-processes= --name-separator=
			--hide= -l|--prefix-length= -t|--timestamp-format= --default-input-target= --kill-signal|--ks=
			--kill-timeout= --restart-tries= --restart-after= --teardown=script -P|--passthrough-arguments`,
		Operands: "script...",
	},
	{Names: "nr", Tasks: NrTasks, Options: "-C=dir --if-present", Operands: "text...", Traits: InOrder},
	{
		Names:    "start-server-and-test|server-test|start-test",
		Tasks:    ServerTestTasks,
		Options:  "--expect= --proxy-host= --proxy-port=",
		Operands: "text...",
	},
	{Names: "wireit", Tasks: WireitTasks, Operands: "text..."},
	{Names: "run-script-os|run-os per-env", Tasks: VariantTasks, Operands: "text..."},
	{
		Names: "turbo",
		Tasks: TurboTasks,
		Options: `-F|--filter= --cwd=dir --concurrency= --cache= --cache-dir= --env-mode= --log-order= --log-prefix=
			--output-logs= --ui= --team= --token=+secret --api=url --global-deps= --dry-run|--dry=? --graph=? --only
			--affected --parallel --force=? --continue=?`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "run watch", Operands: "text..."},
			{Names: "prune ls query generate|gen login logout link unlink daemon info bin", Operands: "text..."},
		},
	},
	{
		Names: "lerna",
		Tasks: LernaTasks,
		Options: `--scope= --ignore= --since=? --concurrency= --loglevel= --npm-client= --include-dependencies
			--include-dependents --no-private --stream --parallel`,
		Traits:   Persistent,
		Commands: []Program{{Names: "run", Operands: "text..."}, {Names: "exec", Operands: "words"}},
	},
	{
		Names: "nx",
		Tasks: NxTasks,
		Options: `-t|--targets|--target= -p|--projects|--project= --exclude= -c|--configuration= --base= --head=
			--output-style= --args= --parallel=? --graph=? --all --verbose --skip-nx-cache|--skipNxCache`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "run run-many affected", Operands: "text..."},
			{Names: "generate|g show graph list migrate release reset report init add format"},
		},
	},

	{
		Names: "task|go-task|go-task-bin",
		Tasks: TaskfileTasks,
		Options: `-t|--taskfile=name -d|--dir=dir -C|--concurrency= -I|--interval= -o|--output= --output-group-begin=
			--output-group-end= --sort= --completion= -g|--global -n|--dry -l|--list -a|--list-all --summary --status
			-i|--init -f|--force -s|--silent -p|--parallel -v|--verbose -w|--watch -y|--yes -x|--exit-code`,
		Operands: "text...",
	},
	{
		Names: "mise|rtx",
		Tasks: MiseTasks,
		Facts: &changesEnvironment,
		Options: `-C|--cd=dir -E|--env= -j|--jobs= -o|--output= -q|--quiet -v|--verbose -y|--yes --raw --silent
			--no-config`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "exec|x", Options: "-c|--command=script", Operands: "text...", Traits: AfterDashes},
			{Names: "activate env|e hook-env completion", Operands: "text...", Traits: SetsUpShell},
			{
				Names: "run|r watch|w",
				Options: `-s|--shell= -t|--tool= --timeout= --allow-env= --allow-net= --allow-read= --allow-write=
					-n|--dry-run -f|--force -c|--continue-on-error --skip-deps`,
				Operands: "text...",
			},
			{Names: "tasks|t|task", Commands: []Program{{Names: "run|r", Same: "mise run"}}},
			{
				Names: `backends|b bin-paths cache config|cfg deactivate doctor|dr edit en fmt generate|gen help implode
					install|i latest link|ln lock ls|list ls-remote mcp outdated plugins|p prepare prune registry reshim
					search self-update set settings shell|sh sync trust uninstall unset unuse|rm|remove upgrade|up use|u
					version|v where which`,
			},
		},
	},

	{
		Names:   "pdm",
		Tasks:   PdmTasks,
		Options: "-p|--project=name -c|--config=name -k|--skip= --venv= -v|--verbose -q|--quiet",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "run", Options: "-l|--list", Operands: "command"},
			{Names: "venv", Commands: []Program{{Names: "activate", Operands: "text...", Traits: SetsUpShell}}},
			{
				Names: `add build cache completion config export fix import info init install list lock new outdated
					publish python|py remove search self show sync update use`,
			},
		},
	},
	{
		Names: "poe|poethepoet",
		Tasks: PoeTasks,
		Options: `-C|--directory|--root=dir -e|--executor= -X|--executor-opt= -d|--dry-run -v|--verbose
			-q|--quiet`,
		Operands: "text...",
		Traits:   InOrder,
	},
	{
		Names:   "hatch",
		Handler: HandleHatch,
		Tasks:   HatchTasks,
		Options: "-e|--env= -p|--project= --data-dir= --cache-dir= --config= -v|--verbose -q|--quiet",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "run", Operands: "command"},
			{
				Names:    "env",
				Commands: []Program{{Names: "run", Options: "-i|--include= -x|--exclude=", Operands: "command"}},
			},
		},
	},
	{
		Names: "tox",
		Tasks: ToxTasks,
		Options: `-e= -c|--conf= --workdir= --root= -x|--override= -m= -f= -r|--recreate -q|--quiet -v|--verbose
			--colored= -n|--notest -p|--parallel=? -l|--listenvs -a|--listenvs-all --showconfig --version`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "exec|e", Operands: "text...", Traits: AfterDashes},
			{Names: "run|r run-parallel|p legacy|le list|l config|c devenv|d quickstart|q depends|de"},
		},
	},
	{
		Names:    "rye",
		Tasks:    RyeTasks,
		Commands: []Program{{Names: "run", Options: "--pyproject=name -l|--list", Operands: "command"}},
	},
	{
		Names: "pixi",
		Tasks: PixiTasks,
		Commands: []Program{
			{
				Names:    "run|r",
				Options:  "-e|--environment= -m|--manifest-path=name --color= -n|--dry-run -x|--executable --skip-deps",
				Operands: "command",
			},
			{Names: "shell-hook", Operands: "text...", Traits: SetsUpShell},
		},
	},
}
