package program

const signals = "-9|-KILL|-SIGKILL|-kill -15|-TERM|-SIGTERM|-term -1|-HUP|-SIGHUP -2|-INT|-SIGINT"

// builtins are the shell's own commands, and programs that touch no file's content.
var builtins = []Program{
	{Names: ": [ false test true", Operands: "text...", Traits: Silent | InOrder, Harmless: &testHarmless},
	{Names: "echo", Operands: "text...", Traits: OnlyPrints | InOrder, Handler: HandleEcho, Harmless: &echoHarmless},
	{Names: "printf", Operands: "text...", Traits: InOrder, Handler: HandlePrintf, Harmless: &printfHarmless},
	{Names: "pwd", Operands: "text...", Traits: OnlyPrints | InOrder, Handler: HandlePwd, Harmless: &onlyReads},
	{Names: "type", Operands: "text...", Traits: InOrder, Handler: HandleWhich, Harmless: &onlyReads},
	{
		Names: `alias bg break caller complete compgen continue dirs disown exit fg getopts hash help history jobs
			let logout popd return set shift shopt times ulimit umask unalias wait`,
		Operands: "text...",
		Traits:   InOrder,
		Harmless: &shellStateHarmless,
	},
	{
		Names:    "declare|typeset export local readonly unset",
		Operands: "text...",
		Traits:   InOrder,
		Harmless: &shellStateHarmless,
	},
	{Names: "read", Options: "-a= -d= -i= -n= -N= -p= -t= -u=", Operands: "text...", Harmless: &testHarmless},
	{Names: "mapfile|readarray", Options: "-d= -n= -O= -s= -u= -c= -C=script", Operands: "text..."},
	{
		Names:    "getopt",
		Options:  "-o|--options= -l|--long|--longoptions= -n|--name= -s|--shell=",
		Operands: "text...",
		Traits:   OnlyPrints | InOrder,
		Handler:  HandleGetopt,
	},
	{Names: "cd pushd", Operands: "name", Harmless: &onlyReads},
	{Names: "eval", Operands: "words", Harmless: &wrapperHarmless},
	{
		Names:    "trap",
		Options:  "-l -p",
		Operands: "script text...",
		Forms:    []Form{{When: "-l -p", Operands: "text..."}},
		Traits:   InOrder,
	},
	{Names: "source|.", Operands: "file text...", Traits: InOrder},

	{Names: "sleep", Operands: "text...", Traits: Silent, Harmless: &onlyReads},
	{Names: "which", Operands: "text...", Handler: HandleWhich, Harmless: &onlyReads},
	{Names: "tr", Operands: "text...", Handler: HandleTr, Harmless: &systemHarmless},
	{
		Names: `apropos cal clear expr factor free getconf getent groups hostname id info locale logger logname
			notify-send nproc pgrep pidof printenv say seq tput tty uname uptime whatis whereis who whoami yes`,
		Operands: "text...",
		Harmless: &systemHarmless,
	},
	{
		Names:    "ps",
		Options:  "-o|--format= -O= -p|--pid= -u|--user= -U= -C= -G= --ppid= --sort=",
		Operands: "text...",
		Harmless: &psHarmless,
	},
	{
		Names: "date",
		Options: `-d|--date= -r|--reference=name -f|--file=read -s|--set= -I|--iso-8601=? -u|--utc -R|--rfc-email -v=
			--rfc-3339=`,
		Operands: "text...",
		Harmless: &dateHarmless,
	},
	{
		Names:    "man",
		Embedded: &usesPager,
		Options:  "-P|--pager=script -l|--local-file",
		Operands: "text...",
		Forms:    []Form{{When: "-l", Operands: "read..."}},
		Harmless: &manHarmless,
	},
	{Names: "kill killall", Options: signals + " -s|-signal=signal -u=", Operands: "text...", Traits: SingleDash},
	{Names: "pkill", Options: signals + " -signal=signal -f|-full -u=", Operands: "text...", Traits: SingleDash},
	{Names: "basename", Options: "-s|--suffix=", Operands: "name...", Handler: HandleBasename, Harmless: &onlyReads},
	{Names: "dirname", Options: "-s|--suffix=", Operands: "name...", Handler: HandleDirname, Harmless: &onlyReads},
	{Names: "mktemp", Operands: "name...", Handler: HandleMktemp},
	{Names: "readlink", Operands: "name...", Handler: HandleReadlink, Harmless: &onlyReads},
	{Names: "realpath", Operands: "name...", Handler: HandleRealpath, Harmless: &onlyReads},
	{Names: "df eza exa getfacl lsattr lsof namei pathchk", Operands: "name...", Harmless: &onlyReads},
	{
		Names:    "du",
		Options:  "-d|--max-depth= -B|--block-size= -t|--threshold= --exclude=",
		Operands: "name...",
		Harmless: &onlyReads,
	},
	{
		Names: "ls",
		Options: `-a|--all -R|--recursive -I|--ignore= --hide= -w|--width= -T|--tabsize= --sort= --time=
			--time-style= --format= --block-size= --color=?`,
		Operands: "name...",
		Traits:   OnlyPrints,
		Handler:  HandleLs,
		Harmless: &onlyReads,
	},
	{Names: "stat", Options: "-c|--format= --printf=", Operands: "name...", Harmless: &onlyReads},
	{
		Names:    "file",
		Options:  "-m|--magic-file=read -f|--files-from=read -F|--separator= -e|--exclude=",
		Operands: "name...",
		Harmless: &fileHarmless,
	},
	{
		Names:    "tree",
		Options:  "-L= -I= -P= -H= -o=write --charset= --filelimit=",
		Operands: "name...",
		Harmless: &treeHarmless,
	},
}

// interpreters run a script or inline code.
var interpreters = []Program{
	{
		Names: "sh ash bash dash ksh mksh zsh",
		Options: `-c -n -s -o= +o= -O= +O= --rcfile|--init-file=read -a -b -e -f -h -i -k -l|--login -m -p -r -t -u -v
			-x -B -C -E -H -P -T --norc --noprofile --posix`,
		Operands: "file text...",
		Forms: []Form{
			{When: "-n", Operands: "read..."},
			{When: "-c", Operands: "script text..."},
			{When: "-s", Operands: "text..."},
		},
		Traits:   Shell | InOrder | PlusOptions,
		Harmless: &wrapperHarmless,
	},
	{Names: "pwsh|powershell", Operands: "text...", Traits: SingleDash | InOrder, Handler: HandlePowerShell},
	{Names: "cmd", Operands: "text...", Traits: InOrder, Handler: HandleCmd},
	{Names: "fish csh tcsh", Options: "-c|--command=script", Operands: "file text...", Traits: Shell | InOrder},
	{
		Names:    "python|py|pypy",
		Options:  "-c=code -m=command -W= -X= --check-hash-based-pycs=",
		Operands: "file unsure...",
		Traits:   ProjectTools | InOrder | Versioned,
		Language: Python,
		Harmless: &pythonHarmless,
	},
	{
		Names: "node|nodejs tsx ts-node",
		Options: `-e|--eval=code -p|--print|-pe=code -r|--require= --import= --loader= --input-type= --env-file=
			-C|--conditions= --run=`,
		Operands: "file unsure...",
		Forms:    []Form{{When: "--run", Operands: "text..."}},
		Tasks:    NodeTasks,
		Traits:   InOrder | Versioned,
		Language: JavaScript,
		Harmless: &reportsVersion,
	},
	{
		Names:    "deno",
		Handler:  HandleDeno,
		Tasks:    DenoTasks,
		Language: JavaScript,
		Commands: []Program{
			{Names: "eval", Operands: "code text..."},
			{
				Names:    "task",
				Options:  "-c|--config=name --cwd=dir -f|--filter= -r|--recursive -q|--quiet --eval",
				Operands: "text...",
				Forms:    []Form{{When: "--eval", Operands: "words"}},
				Traits:   InOrder,
			},
			{Names: "run", Operands: "file unsure...", Traits: InOrder},
		},
	},
	{
		Names:    "perl",
		Options:  "-e|-E=code -i=? -I= -M=? -m=? -F=? -C=? -x=? -n -p -w -T -a -c",
		Operands: "file unsure...",
		Forms:    []Form{{When: "-i", Operands: "file edit..."}, {When: "-n -p", Operands: "file read..."}},
		Traits:   InOrder | Versioned,
		Language: Ruby,
		Harmless: &reportsVersion,
	},
	{
		Names:    "ruby",
		Options:  "-e=code -i=? -I= -r= -C=dir -F=? -n -p",
		Operands: "file unsure...",
		Forms:    []Form{{When: "-i", Operands: "file edit..."}, {When: "-n -p", Operands: "file read..."}},
		Traits:   InOrder | Versioned,
		Language: Ruby,
		Harmless: &reportsVersion,
	},
	{
		Names:    "php",
		Options:  "-r=code -d= -c= -f=file -S=",
		Commands: []Program{{Names: "composer.phar", Same: "composer"}},
		Operands: "file unsure...",
		Traits:   InOrder | Versioned,
		Language: Ruby,
		Harmless: &reportsVersion,
	},
	{
		Names:    "lua|luajit osascript",
		Options:  "-e=code",
		Operands: "file unsure...",
		Traits:   InOrder | Versioned,
		Language: Ruby,
	},
	{
		Names:    "Rscript julia",
		Options:  "-e=code",
		Operands: "file unsure...",
		Traits:   InOrder | Versioned,
		Language: Python,
	},
}
