package program

// environments run a command with other tools, variables, rights or limits, or in another place.
var environments = []Program{
	{
		Names: "run0",
		Facts: &changesEnvironment,
		Options: `-u|--user= -g|--group= -D|--chdir=dir --unit= --property= --description= --slice= --nice=
			--setenv= --machine= --background= --shell-prompt-prefix= --area= --lightweight= --no-ask-password
			--slice-inherit --pty --pipe --via-shell -i --empower`,
		Operands: "command",
		Handler:  HandleLogin,
	},
	{
		Names: `catchsegv dbus-run-session ddtrace-run gsudo ifne nocache opentelemetry-instrument pkgx rlwrap
			summon systemd-cat systemd-inhibit flatpak-spawn tsocks trickle cpulimit cgexec chpst choom daemonize
			mpirun|mpiexec srun nyc c8 dockerize proot`,
		Operands: "command",
	},
	{
		Names: "bwrap",
		Options: `--bind|--bind-try|--dev-bind|--dev-bind-try|--ro-bind|--ro-bind-try=name,text --setenv=text,text
			--symlink|--file|--bind-data|--ro-bind-data|--bind-fd|--ro-bind-fd|--chmod=text,text
			--overlay=name,name,text`,
		Operands: "command",
	},
	{Names: "envchain envdir", Operands: "text command", Facts: &changesEnvironment},
	{Names: "sandbox-exec", Options: "-f= -n= -p= -D=", Operands: "command"},
	{Names: "wait-for-it|wait-for-it.sh chruby-exec", Operands: "text...", Traits: AfterDashes},
	{
		Names: "nix",
		Options: `--option=text,text --extra-experimental-features= --experimental-features= --log-format=
			--override-input=text,text --override-flake=text,text --arg=text,text --argstr=text,text --inputs-from=
			-f|--file=name --expr= -I|--include= -k|--keep= -u|--unset= --profile= --system= -j|--max-jobs= --cores=
			--impure --offline --refresh --quiet -v|--verbose -L|--print-build-logs -i|--ignore-environment
			--accept-flake-config --no-write-lock-file --show-trace`,
		Traits:  Persistent,
		Handler: HandleNix,
		Commands: []Program{
			{Names: "develop shell", Options: "-c|--command=command", Operands: "text..."},
			{Names: "run", Operands: "command"},
		},
	},
	{
		Names:    "guix flox",
		Commands: []Program{{Names: "shell environment activate", Traits: AfterDashes | SetsUpShell}},
	},
	{Names: "devenv", Commands: []Program{{Names: "shell", Operands: "command"}}},
	{Names: "stack cabal", Commands: []Program{{Names: "exec", Operands: "command"}}},
	{
		Names:    "foreman honcho",
		Options:  "-e|--env= -f|--procfile= -d|--root|--app-root=dir",
		Traits:   Persistent,
		Facts:    &changesEnvironment,
		Commands: []Program{{Names: "run", Operands: "command"}},
	},
	{
		Names:    "berglas bws esc saml2aws aws-sso teller mirrord", //nolint:misspell // It is a program's name.
		Facts:    &changesEnvironment,
		Commands: []Program{{Names: "run exec", Operands: "text...", Traits: AfterDashes}},
	},
	{
		Names:    "sops",
		Facts:    &changesEnvironment,
		Commands: []Program{{Names: "exec-env exec-file", Operands: "name script"}},
	},
	{
		Names:    "sst",
		Options:  "--stage= --target= --mode= --profile= --region=",
		Traits:   Persistent,
		Facts:    &changesEnvironment,
		Commands: []Program{{Names: "shell bind dev", Operands: "command"}},
	},
	{
		Names:    "coverage",
		Commands: []Program{{Names: "run", Options: "-m=command --source= --omit= --include= --rcfile="}},
	},
	{
		Names: "ip",
		Commands: []Program{
			{Names: "netns vrf", Commands: []Program{{Names: "exec", Operands: "text command"}}},
		},
	},

	// These reach into a container or another machine.
	{
		Names:    "lxc incus multipass apptainer|singularity",
		Commands: []Program{{Names: "exec", Operands: "text command", Traits: Elsewhere}},
	},
	{Names: "limactl", Commands: []Program{{Names: "shell", Operands: "text command", Traits: Elsewhere}}},
	{
		Names:    "colima distrobox",
		Commands: []Program{{Names: "ssh enter", Operands: "text...", Traits: AfterDashes | Elsewhere}},
	},
	{
		Names: "devcontainer ddev toolbox",
		Commands: []Program{
			{
				Names:    "exec run",
				Options:  "--workspace-folder=name -c|--container= -s|--service= -d|--dir=",
				Operands: "command",
				Traits:   Elsewhere,
			},
		},
	},
}
