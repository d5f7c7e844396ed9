package program

// launchers run another command.
var launchers = []Program{
	{
		Names:    "builtin busybox chronic coproc nocorrect noglob nohup setsid shx toybox torsocks unbuffer winpty",
		Operands: "command",
		Harmless: &wrapperHarmless,
	},
	{
		Names:    "command",
		Options:  "-p -v -V",
		Operands: "command",
		Forms:    []Form{{When: "-v -V", Operands: "text..."}},
		Traits:   Wrapper,
		Handler:  HandleWhich,
		Harmless: &wrapperHarmless,
	},
	{Names: "exec", Options: "-a= -c -l", Operands: "command"},
	{
		Names: "env",
		Options: `-i|--ignore-environment -0|--null -v|--debug -u|--unset= -C|--chdir=dir -S|--split-string=script
			-a|--argv0= -P= --block-signal=? --default-signal=? --ignore-signal=? --list-signal-handling`,
		Operands: "command",
		Traits:   Assigns | Abbreviates,
		Handler:  HandleEnv,
		Harmless: &wrapperHarmless,
	},
	{Names: "cross-env", Operands: "command", Traits: Assigns},
	{Names: "cross-env-shell cross-var", Operands: "words", Traits: Assigns},
	{
		Names:    "sudo",
		Embedded: &usesEditor,
		Facts:    &changesEnvironment,
		Options: `-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir=dir -R|--chroot=
			-r|--role= -t|--type= -T|--command-timeout= -U|--other-user= --preserve-env=? -l|--list -e|--edit
			-s|--shell -i|--login -A|--askpass -b|--background -B|--bell -E -H|--set-home -k|--reset-timestamp
			-n|--non-interactive -N|--no-update -P|--preserve-groups -S|--stdin`,
		Operands: "command",
		Forms:    []Form{{When: "-l", Operands: "text..."}, {When: "-e", Operands: "edit..."}},
		Traits:   Abbreviates | Assigns | Elevates,
		Handler:  HandleSudo,
	},
	{Names: "doas", Options: "-u= -C= -a= -n -s", Operands: "command", Facts: &changesEnvironment, Traits: Elevates},
	{Names: "pkexec", Options: "--user=", Operands: "command", Facts: &changesEnvironment, Traits: Elevates},
	{
		Names:    "su",
		Facts:    &changesEnvironment,
		Options:  "-c|--command|--session-command=script -s|--shell= -g|--group= -G|--supp-group= -w=",
		Operands: "text...",
		Handler:  HandleLogin,
		Traits:   Abbreviates | Elevates,
	},
	{
		Names:    "runuser",
		Facts:    &changesEnvironment,
		Options:  "-u|--user= -c|--command=script -s|--shell= -g|--group= -G|--supp-group=",
		Operands: "command",
		Traits:   Abbreviates,
	},
	{Names: "gosu setuidgid su-exec", Operands: "text command"},
	{Names: "sg", Options: "-c=script", Operands: "text words"},
	{Names: "chroot", Options: "--userspec= --groups=", Operands: "name command", Traits: Abbreviates},
	{
		Names:    "time",
		Options:  "-f|--format= -o|--output=write",
		Operands: "command",
		Traits:   Abbreviates | Wrapper,
		Harmless: &wrapperHarmless,
	},
	{
		Names:    "timeout",
		Options:  "-k|--kill-after= -s|--signal= -v|--verbose --foreground --preserve-status",
		Operands: "text command",
		Traits:   Wrapper | Abbreviates,
		Harmless: &wrapperHarmless,
	},
	{
		Names:    "nice",
		Options:  "-n|--adjustment=",
		Operands: "command",
		Traits:   Wrapper | Abbreviates,
		Harmless: &wrapperHarmless,
	},
	{
		Names:    "ionice",
		Options:  "-c|--class= -n|--classdata= -p|--pid= -P|--pgid= -u|--uid=",
		Operands: "command",
		Traits:   Abbreviates,
	},
	{
		Names:    "stdbuf",
		Options:  "-i|--input= -o|--output= -e|--error=",
		Operands: "command",
		Harmless: &wrapperHarmless,
		Traits:   Abbreviates,
	},
	{Names: "chrt", Options: "-T|--sched-runtime= -P|--sched-period= -D|--sched-deadline=", Operands: "text command"},
	{Names: "taskset faketime", Operands: "text command"},
	{Names: "setarch", Operands: "name command"},
	{
		Names:    "flock",
		Options:  "-w|--wait|--timeout= -E|--conflict-exit-code= -c|--command=script",
		Operands: "name command",
		Traits:   Abbreviates,
	},
	{
		Names:    "watch",
		Options:  "-n|--interval= -q|--equexit= -d|--differences=? -x|--exec",
		Operands: "words",
		Forms:    []Form{{When: "-x", Operands: "command"}},
		Harmless: &wrapperHarmless,
		Traits:   Abbreviates,
	},
	{
		Names:    "script",
		Options:  "-c|--command=script -t|--timing=? -T|--log-timing=write -O|--log-out=write -E|--echo=",
		Operands: "write command",
		Traits:   Abbreviates,
	},
	{
		Names:    "ltrace",
		Options:  "-o|--output=write -e= -p= -s= -u= -a|--align= -x= -l|--library= -n|--indent=",
		Operands: "command",
	},
	{
		Names: "strace",
		Options: `-o|--output=write -e= -p|--attach= -s|--string-limit= -u|--user= -E|--env= -a= -b= -I= -O= -P= -S=
			-X=`,
		Operands: "command",
	},
	{
		Names: "unshare",
		Options: `-S|--setuid= -G|--setgid= -R|--root= -w|--wd=dir --propagation= --setgroups= --map-user=
			--map-group=`,
		Operands: "command",
		Traits:   Abbreviates,
	},
	{Names: "nsenter", Options: "-t|--target= -S|--setuid= -G|--setgid=", Operands: "command", Traits: Abbreviates},
	{Names: "caffeinate", Options: "-t= -w= -d -i -m -s -u", Operands: "command"},
	{Names: "fakeroot prlimit setpriv dumb-init tini eatmydata", Operands: "command"},
	{Names: "firejail valgrind", Operands: "command", Traits: AttachesValues},
	{Names: "proxychains|proxychains4", Options: "-f=", Operands: "command"},
	{Names: "sshpass", Options: "-p=+secret -f= -d= -P=", Operands: "command"},
	{
		Names:    "systemd-run",
		Options:  "-u|--unit= -p|--property= -E|--setenv= --uid= --gid= --slice= --working-directory=dir",
		Operands: "command",
	},
	{
		Names:    "xvfb-run",
		Options:  "-s|--server-args= -n|--server-num= -e|--error-file=write -f|--auth-file= -a|--auto-servernum -d",
		Operands: "command",
	},
	{Names: "entr", Options: "-s -r -c -d", Operands: "command", Forms: []Form{{When: "-s", Operands: "script"}}},
	{
		Names:    "watchexec",
		Options:  "-e|--exts= -w|--watch=name -i|--ignore= -f|--filter= -d|--debounce=",
		Operands: "words",
	},
	{
		Names: "hyperfine",
		Options: `-w|--warmup= -r|--runs= -m|--min-runs= -M|--max-runs= -n|--command-name= -S|--shell=
			-p|--prepare=script -s|--setup=script -c|--cleanup=script -L|--parameter-list=text,text
			--export-json=write --export-markdown=write -C|--conclude=script --reference=script`,
		Operands: "script...",
	},
	{
		Names:    "screen",
		Options:  "-S= -c= -t= -p= -X -r=? -x=? -d -D -m -L -U -Logfile=write",
		Operands: "command",
		Forms:    []Form{{When: "-X -r -x", Operands: "text..."}},
	},
	{
		Names:   "tmux",
		Options: "-L= -S= -f= -c=script",
		Commands: []Program{
			{
				Names:    "new-session|new new-window|neww split-window|splitw run-shell|run",
				Options:  "-s= -n= -t= -e= -x= -y= -l= -F= -c=dir -d -A -P -h -v -b -k",
				Operands: "words",
			},
			{Names: "send-keys|send", Options: "-t= -N=", Operands: "script text...", Traits: Elsewhere},
		},
	},
	{
		Names: "xargs",
		Options: `-0|--null -r|--no-run-if-empty -a|--arg-file=read -d|--delimiter= -E= -e|--eof=? -I|-J=
			-i|--replace=? -L= -l|--max-lines=? -n|--max-args= -P|--max-procs= -s|--max-chars= -R= -S=
			--process-slot-var=`,
		Operands: "command",
		Handler:  HandleXargs,
		Harmless: &wrapperHarmless,
		Traits:   Abbreviates,
	},
	{
		Names: "parallel",
		Options: `-j|--jobs|-P= -n|--max-args= -N= -L= -I= -a|--arg-file=read -d|--delimiter= -S|--sshlogin=
			-C|--colsep= --timeout= --delay= --halt= --retries= --joblog=write --results= --tagstring= --env=
			--workdir= --load= --memfree= --tmpdir= --bar --eta --progress --tag --line-buffer --will-cite -0|--null`,
		Operands: "command",
		Handler:  HandleParallel,
	},
	{
		Names:    "find",
		Options:  "-H -L -P -E -X -d -s -x -D=",
		Operands: "name...",
		Traits:   SingleDash | InOrder,
		Handler:  HandleFind,
		Harmless: &findHarmless,
	},
	{
		Names: "fd|fdfind",
		Options: `-H|--hidden -I|--no-ignore -u|--unrestricted -g|--glob -F|--fixed-strings -p|--full-path
			-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -S|--size= -c|--color= -j|--threads=
			--changed-within= --changed-before= --base-directory=dir -x|--exec|-X|--exec-batch=command`,
		Operands: "pattern name...",
		Handler:  HandleFd,
		Harmless: &findHarmless,
	},

	// Environment runners.
	{
		Names: "direnv",
		Facts: &changesEnvironment,
		Commands: []Program{
			{Names: "exec", Operands: "name command"},
			{Names: "hook export", Operands: "text...", Traits: SetsUpShell},
		},
	},
	{
		Names: "asdf goenv jenv nodenv plenv pyenv rbenv",
		Commands: []Program{
			{Names: "exec", Operands: "command"},
			{Names: "init virtualenv-init", Operands: "text...", Traits: SetsUpShell},
		},
	},
	{Names: "nvm", Commands: []Program{{Names: "exec", Options: "--silent --lts=?", Operands: "text command"}}},
	{
		Names: "fnm",
		Commands: []Program{
			{Names: "exec", Options: "--using=", Operands: "command"},
			{Names: "env", Operands: "text...", Traits: SetsUpShell},
		},
	},
	{
		Names:    "volta",
		Commands: []Program{{Names: "run", Options: "--node= --npm= --yarn= --env=", Operands: "command"}},
	},
	{Names: "rustup", Commands: []Program{{Names: "run", Operands: "text command"}}},
	{
		Names: "opam",
		Commands: []Program{
			{Names: "exec", Operands: "command"},
			{Names: "env config", Operands: "text...", Traits: SetsUpShell},
		},
	},
	{
		Names: "conda mamba micromamba",
		Commands: []Program{
			{
				Names:    "run",
				Options:  "-n|--name= -p|--prefix= --cwd=dir -r|--root-prefix= --no-capture-output|--live-stream",
				Operands: "command",
			},
			{Names: "shell shell.bash shell.zsh shell.posix", Operands: "text...", Traits: SetsUpShell},
			{Names: "remove|uninstall update|upgrade install create activate", Operands: "text..."},
		},
		Harmless: &condaHarmless,
	},
	{Names: "nix-shell", Options: "--run|--command=script", Operands: "text..."},
	{
		Names: "devbox pipenv",
		Commands: []Program{
			{Names: "run", Options: "-e|--env|--environment= -c|--config= --pure -q|--quiet", Operands: "command"},
			{Names: "shellenv shell-hook", Operands: "text...", Traits: SetsUpShell},
			{Names: "venv", Commands: []Program{{Names: "activate", Operands: "text...", Traits: SetsUpShell}}},
		},
	},
	{
		Names:    "dotenv|dotenv-cli",
		Facts:    &changesEnvironment,
		Options:  "-e|-f|--file= -c= -v= -p=",
		Operands: "command",
		Commands: []Program{{Names: "run", Operands: "command"}},
	},
	{
		Names:   "aws-vault",
		Options: "--backend= --prompt= --keychain= --debug",
		Traits:  Persistent,
		Handler: HandleAWSVault,
		Commands: []Program{
			{
				Names:    "exec",
				Options:  "-d|--duration= -t|--mfa-token= --region= -n|--no-session --ec2-server --ecs-server",
				Operands: "text...",
				Traits:   AfterDashes,
			},
		},
	},
	{
		Names: "chamber doppler dotenvx infisical op",
		Facts: &changesEnvironment,
		Commands: []Program{
			{
				Names:    "run exec",
				Options:  "-f|--env-file= -c|--config= -p|--project= --command=script",
				Operands: "text...",
				Traits:   AfterDashes,
			},
		},
	},
	{
		Names:    "corepack",
		Operands: "command",
		Commands: []Program{{Names: "enable disable install prepare use up pack", Operands: "text..."}},
	},
	{Names: "arch", Options: "-arch= -d= -e=", Operands: "command", Traits: SingleDash},
	{
		Names:    "k0s k3s microk8s",
		Commands: []Program{{Names: "kubectl", Same: "kubectl"}, {Names: "helm|helm3", Same: "helm"}},
	},
	{
		Names: "railway vagrant",
		Commands: []Program{
			{Names: "run", Options: "-s|--service= -e|--environment=", Operands: "command"},
			{Names: "ssh", Options: "-c|--command=script", Operands: "text...", Traits: Elsewhere},
		},
	},
	{Names: "nodemon", Options: "-x|--exec=script -w|--watch=name -e|--ext= -i|--ignore="},
	{Names: "onchange", Operands: "text...", Traits: AfterDashes},
	{Names: "chokidar|chokidar-cli", Options: "-c|--command=script -i|--ignore=", Operands: "text..."},
	{
		Names: "tsc-watch",
		Options: `--onSuccess=script --onFirstSuccess=script --onFailure=script --onEmit=script
			--onCompilationStarted=script --onCompilationComplete=script`,
	},
	{
		Names:    "env-cmd",
		Options:  "-f|--file= -e|--environments= -r|--rc-file=",
		Operands: "command",
		Facts:    &changesEnvironment,
	},
	{Names: "at batch", Options: "-f=file -q= -t= -l -r|-d -c", Operands: "text...", Handler: HandleAt},
	{Names: "ssh-agent", Options: "-a= -E= -O= -P= -t=", Operands: "command", Traits: SetsUpShell},
	{Names: "retry", Options: "-t|--times= -d|--delay= -u|--until= -w|--while=", Operands: "command"},
	{
		Names:    "numactl",
		Options:  "-N|--cpunodebind= -m|--membind= -C|--physcpubind= -i|--interleave=",
		Operands: "command",
	},
	{
		Names: "perf",
		Commands: []Program{
			{
				Names:    "stat record trace",
				Options:  "-e|--event= -o|--output=write -r|--repeat= -F|--freq= -p|--pid=",
				Operands: "command",
			},
		},
	},
	{Names: "gdb", Options: "-args=command -ex= -x=read", Traits: SingleDash},
	{
		Names:    "wsl",
		Options:  "-d|--distribution= -u|--user= --cd= -e|--exec=command",
		Operands: "command",
		Traits:   Elsewhere,
	},
	{Names: "xcrun", Options: "-sdk= -toolchain=", Operands: "command", Traits: SingleDash},
	{
		Names: `dbus-launch dircolors gpg-agent keychain lesspipe luarocks register-python-argcomplete resize
			starship zoxide`,
		Operands: "text...",
		Traits:   SetsUpShell,
	},
	{
		Names:   "docker-machine minikube",
		Facts:   &minikubeFacts,
		Options: "-p|--profile=",
		Commands: []Program{
			{Names: "env docker-env podman-env", Operands: "text...", Traits: SetsUpShell},
			{Names: "kubectl", Same: "kubectl"},
		},
	},
}
