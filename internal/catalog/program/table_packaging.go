package program

// packaging holds package managers and build tools.
var packaging = []Program{
	{
		Names:    "npm",
		Tasks:    NpmTasks,
		Facts:    &npmFacts,
		Embedded: &nodePackagesEmbedded,
		Options: `-g|--global -w|--workspace= --workspaces|-ws|--ws -C|--prefix=name --registry=url --access= --tag=
			--otp= --loglevel= --userconfig= --cache= --omit= --include= --scope= --location= --depth= -m|--message=
			-s|--silent -q|--quiet -f|--force -y|--yes -D|--save-dev -E|--save-exact --json --dry-run --ignore-scripts
			--if-present --verbose --audit-level= --no-audit --no-fund --legacy-peer-deps --provenance
			--include-workspace-root|-iwr --foreground-scripts --script-shell= --preid= --pack-destination=
			--install-strategy= --only= --before= --cpu= --os= --libc= --save-prefix= --tag-version-prefix=`,
		Traits: NegatesSwitches | AbbreviatesCommands | Persistent,
		Commands: []Program{
			{Names: "install|i|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall|add", Operands: "remote..."},
			{Names: "uninstall|un|unlink|remove|rm|r", Operands: "name..."},
			{Names: "publish|pu|pub|publ|publi|publis", Operands: "name..."},
			{Names: "exec|x", Options: "-p|--package= -c|--call=script", Operands: "command", Traits: Runner},
			{Names: "completion", Operands: "text...", Traits: SetsUpShell},
			{
				Names: `ci|clean-install|ic|install-clean|isntall-clean test|t|tst|tes
					run|run-script|rum|urn|run-|run-s|run-sc|run-scr|run-scri|run-scrip install-test|it
					install-ci-test|cit|clean-install-test|sit
					update|up|upgrade|udpate view|v|info|show ls|list init|create|innit link|ln search|s|se|find
					adduser|add-user login logout version help|hlep rebuild|rb dedupe|ddp explain|why start stop
					restart pack outdated prune unpublish deprecate whoami ping docs|home bugs repo fund query root
					prefix star stars unstar diff doctor edit explore find-dupes help-search sbom shrinkwrap
					ll|la undeprecate trust`,
				Operands: "text...",
			},
			{
				Names:    "config|c",
				Commands: []Program{{Names: "set get delete|rm|del list|ls edit", Operands: "text..."}},
			},
			{Names: "set", Same: "npm config set"},
			{Names: "get", Same: "npm config get"},
			{Names: "dist-tag|dist-tags owner|author access audit cache pkg token team org profile"},
		},
		Harmless: &npmHarmless,
	},
	{
		Names:    "npx",
		Options:  npxOptions,
		Operands: "command",
		Traits:   NegatesSwitches | Runner | ProjectTools,
		Embedded: &nodePackagesEmbedded,
	},
	{
		Names:    "bunx pnpx",
		Options:  npxOptions,
		Operands: "command",
		Traits:   NegatesSwitches | Runner,
		Embedded: &nodePackagesEmbedded,
	},
	{
		Names:    "pnpm",
		Embedded: &nodePackagesEmbedded,
		Tasks:    PnpmTasks,
		Facts:    &pnpmFacts,
		Options: `-C|--dir=dir -F|--filter= -w|--workspace-root -r|--recursive -g|--global --registry=url --reporter=
			--loglevel= --tag= --access= -s|--silent -D|--save-dev --no-git-checks --filter-prod=
			--workspace-concurrency= --resume-from= --test-pattern= --changed-files-ignore-pattern= --parallel --stream
			--sequential --if-present --include-workspace-root --aggregate-output --no-bail --ignore-scripts
			recursive`,
		Traits: NegatesSwitches | ProjectTools | Persistent | RunsTools,
		Commands: []Program{
			{Names: "install|i add", Operands: "remote..."},
			{
				Names:    "exec",
				Options:  "--package= -c|--shell-mode",
				Operands: "command",
				Forms:    []Form{{When: "-c", Operands: "words"}},
				Traits:   Runner | ProjectTools,
			},
			{
				Names:    "dlx",
				Options:  "--package= -c|--shell-mode",
				Operands: "command",
				Forms:    []Form{{When: "-c", Operands: "words"}},
				Traits:   Runner,
			},
			{
				Names: `remove|rm|uninstall|un update|up|upgrade run|run-script test|t|tst list|ls link|ln publish
					unpublish pack why outdated env config|c store audit`,
				Operands: "text...",
			},
			{
				Names: `install-test|it version rebuild|rb prune dedupe fetch import init create unlink patch
					patch-commit patch-remove licenses root bin view|info whoami login logout self-update help`,
				Operands: "text...",
			},
		},
		Harmless: &pnpmHarmless,
	},
	{
		Names:    "yarn|yarnpkg",
		Tasks:    YarnTasks,
		Facts:    &yarnFacts,
		Embedded: &nodePackagesEmbedded,
		Options: `--cwd=dir --registry=url -s|--silent -D|--dev --network-timeout= --network-concurrency= --mutex=
			--cache-folder= --modules-folder= --mode= --verbose --offline --frozen-lockfile --non-interactive
			--ignore-engines --ignore-scripts workspace= global`,
		Traits: NegatesSwitches | ProjectTools | Persistent | RunsTools,
		Commands: []Program{
			{Names: "install add", Operands: "remote..."},
			{Names: "exec dlx", Options: "-p|--package=", Operands: "command", Traits: Runner},
			{Names: "run", Options: "-T|--top-level -B|--binaries-only", Operands: "text..."},
			{
				Names: `remove upgrade|up publish info why config cache pack version audit list outdated init create
					link unlink login logout licenses bin help`,
				Operands: "text...",
			},
			{
				Names: "workspaces",
				Commands: []Program{
					{Names: "run", Operands: "text..."},
					{
						Names: "foreach",
						Options: `-j|--jobs= --include= --exclude= --from= --since=? -A|--all -R|--recursive
							-W|--worktree -p|--parallel -i|--interlaced -t|--topological --topological-dev
							-v|--verbose --no-private -n|--dry-run`,
						Commands: []Program{
							{Names: "exec", Same: "yarn exec"},
							{Names: "run", Same: "yarn run"},
							{Names: "npm", Same: "yarn npm"},
						},
					},
				},
			},
			{Names: "npm", Commands: []Program{{Names: "publish", Same: "yarn publish"}}},
		},
		Harmless: &yarnHarmless,
	},
	{
		Names:    "bun",
		Tasks:    BunTasks,
		Facts:    &bunFacts,
		Embedded: &nodePackagesEmbedded,
		Options: `--cwd=dir -e|--eval|-p|--print=code -F|--filter= -g|--global -b|--bun --silent --if-present
			--workspaces --parallel --sequential --watch --hot --elide-lines= --shell= --env-file=`,
		Traits:   Persistent | RunsTools,
		Language: JavaScript,
		Commands: []Program{
			{Names: "install|i add|a", Operands: "remote..."},
			{Names: "x", Options: "-p|--package=", Operands: "command", Traits: Runner},
			{Names: "exec", Operands: "script"},
			{Names: "remove|rm update publish", Operands: "text..."},
			{Names: "run test", Operands: "unsure..."},
			{Names: "build pm init create|c link unlink outdated audit info why upgrade patch"},
		},
		Harmless: &bunHarmless,
	},

	{
		Names:    "pip",
		Embedded: &pythonPackagesEmbedded,
		Options: `--proxy=url --log=write --cache-dir= --timeout= --retries= -p|--python= --cert= --trusted-host=
			-q|--quiet -v|--verbose --no-cache-dir --isolated --no-input --disable-pip-version-check
			--require-virtualenv`,
		Traits:   Abbreviates | Persistent | Versioned,
		Commands: pipCommands,
		Harmless: &pipHarmless,
	},
	{
		Names:    "pipx",
		Embedded: &pythonPackagesEmbedded,
		Commands: []Program{
			{Names: "run", Options: "--spec= --python=", Operands: "command"},
			{Names: "install", Operands: "remote..."},
		},
		Harmless: &systemPackagesHarmless,
	},
	{Names: "uvx", Options: uvOptions, Operands: "command", Traits: Runner, Embedded: &pythonPackagesEmbedded},
	{
		Names:    "uv",
		Embedded: &pythonPackagesEmbedded,
		Options:  uvOptions,
		Traits:   Persistent,
		Handler:  HandleUv,
		Commands: []Program{
			{Names: "run", Options: "-m|--module", Operands: "command", Traits: Runner | ProjectTools},
			{Names: "tool", Commands: []Program{{Names: "run", Operands: "command", Traits: Runner}}},
			{Names: "pip", Same: "pip"},
			{Names: "add", Operands: "remote..."},
			{Names: "generate-shell-completion", Operands: "text...", Traits: SetsUpShell},
			{Names: "remove sync lock publish build venv init", Operands: "text..."},
		},
		Harmless: &uvHarmless,
	},
	{
		Names:   "poetry",
		Options: "-C|--directory=dir -P|--project= -q|--quiet -v|--verbose -n|--no-interaction",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "run", Operands: "command", Traits: Runner | ProjectTools},
			{Names: "add", Operands: "remote..."},
			{Names: "poe", Same: "poe"},
			{Names: "env", Commands: []Program{{Names: "activate", Traits: SetsUpShell}}},
			{Names: "install remove update lock build", Operands: "text..."},
			{Names: "publish", Options: "-r|--repository= -u|--username= -p|--password=+secret", Operands: "text..."},
			{Names: "config", Operands: "text unsure +secret"},
		},
		Harmless: &poetryHarmless,
	},
	{
		Names:    "twine",
		Embedded: &pythonPackagesEmbedded,
		Commands: []Program{
			{
				Names:    "upload check",
				Options:  "-r|--repository= --repository-url=url -u|--username= -p|--password=+secret",
				Operands: "read...",
			},
		},
	},

	{
		Names: "cargo",
		Options: `-C=dir -Z= --config= --color= --manifest-path=name -p|--package= --registry= --git=remote
			-q|--quiet -v|--verbose --locked --offline --frozen --allow-dirty --no-verify`,
		Traits: Persistent | PlusOptions,
		Commands: []Program{
			{
				Names: `build|b check|c test|t doc|d remove|rm add install uninstall publish package yank clean
					clippy fmt bench update search help`,
				Operands: "text...",
			},
			{Names: "login", Operands: "+secret"},
			{Names: "run|r", Operands: "unsure..."},
			{
				Names:    "watch",
				Options:  "-s|--shell=script -x|--exec= -w|--watch=name",
				Operands: "text...",
				Traits:   AfterDashes,
			},
		},
		Harmless: &cargoHarmless,
	},
	{
		Names:   "gem",
		Options: "--host=url -s|--source=url",
		Traits:  AbbreviatesCommands | Persistent,
		Commands: []Program{
			{Names: "install|i uninstall push yank build list update", Operands: "text..."},
			{Names: "exec", Operands: "command"},
		},
		Harmless: &rubyGemsHarmless,
	},
	{
		Names: "bundle|bundler",
		Commands: []Program{
			{
				Names:    "exec|e|ex|exe",
				Options:  "--gemfile= --keep-file-descriptors",
				Operands: "command",
				Traits:   Runner | ProjectTools,
			},
			{Names: "install|i update add", Operands: "text..."},
			{Names: "config", Operands: "+login..."},
		},
		Harmless: &rubyGemsHarmless,
		Traits:   AbbreviatesCommands,
	},
	{
		Names: "composer|composer.phar",
		Tasks: ComposerTasks,
		Options: `-d|--working-dir=dir -n|--no-interaction -q|--quiet -v|--verbose --ansi --no-ansi --no-plugins
			--no-scripts`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "install|i update|u|upgrade require|r|req remove|rm|uninstall", Operands: "text..."},
			{Names: "run-script|run", Options: "--timeout= -l|--list --dev --no-dev", Operands: "text..."},
			{
				Names: `dump-autoload|dumpautoload|du|dump about archive audit browse|home bump check-platform-reqs
					clear-cache|clearcache|cc config create-project depends|why diagnose fund global help init licenses
					list outdated prohibits|why-not reinstall search self-update|selfupdate show|info status suggests
					validate`,
			},
			{Names: "exec", Operands: "command"},
		},
		Harmless: &composerHarmless,
	},
	{
		Names:    "go",
		Handler:  HandleGo,
		Embedded: &goEmbedded,
		Options:  "-C=dir",
		Traits:   SingleDash | Persistent,
		Commands: []Program{
			{
				Names:    "build test vet list doc fmt generate clean",
				Options:  "-o=write -run= -tags= -coverprofile=write -exec=script -toolexec=script",
				Operands: "name...",
			},
			{Names: "env", Operands: "text...", Traits: SetsUpShell},
			{Names: "get install", Operands: "url..."},
			{Names: "tool", Options: "-modfile=name -overlay=name", Operands: "command"},
			{Names: "run", Operands: "unsure..."},
		},
		Harmless: &goHarmless,
	},
	{
		Names: "make",
		Tasks: MakeTasks,
		Options: `-C|--directory=dir -f|--file|--makefile=read -I|--include-dir= -E|--eval=
			-j|--jobs=? -l|--load-average|--max-load=? -O|--output-sync=? --debug=? --shuffle=? --jobserver-style=
			-o|--old-file|--assume-old= -W|--what-if|--new-file|--assume-new= -n|--dry-run|--just-print|--recon
			-q|--question -t|--touch -B|--always-make -e|--environment-overrides -i|--ignore-errors -k|--keep-going
			-S|--no-keep-going|--stop -s|--silent|--quiet --no-silent -r|--no-builtin-rules -R|--no-builtin-variables
			-L|--check-symlink-times -p|--print-data-base -w|--print-directory --no-print-directory --trace
			--warn-undefined-variables -b -m -d -h|--help -v|--version`,
		Operands: "name...",
		Traits:   Abbreviates,
		Harmless: &makeHarmless,
	},
	{Names: "rails rake", Options: "-f|--rakefile=name -e|--environment=", Operands: "name..."},
	{
		Names: "just|rust-just",
		Tasks: JustTasks,
		Options: `-f|--justfile=name -d|--working-directory=dir -g|--global-justfile --ceiling= --set=text,text
			--shell= --shell-arg= --clear-shell-args --shell-command --tempdir= --cygpath= --dotenv-filename=
			-E|--dotenv-path= --no-dotenv -n|--dry-run --no-deps --one --yes --allow-missing --unstable --explain
			-q|--quiet -v|--verbose --color= --command-color= --highlight --no-highlight --timestamp
			--timestamp-format= --alias-style= --group= --list-heading= --list-prefix= --list-submodules --no-aliases
			-u|--unsorted --dump-format= --check --chooser= --choose -c|--command=command --evaluate --changelog
			--completions= --dump -e|--edit --fmt --groups --init --json -l|--list --man -s|--show --summary --usage
			--variables -h|--help -V|--version`,
		Operands: "text...",
		Traits:   InOrder,
	},
	{
		Names:    "mvn|mvnw",
		Options:  "-f|--file=name -s|--settings=name -P= -pl= -T= -Dsonar.login=+secret",
		Operands: "name...",
		Traits:   SingleDash,
	},
	{Names: "gradle|gradlew", Options: "-p|--project-dir=dir -x|--exclude-task= -P= -D=", Operands: "name..."},
	{Names: "java javac tsc cmake mypy", Traits: SingleDash, Harmless: &reportsVersion},
	{Names: "pytest", Options: "--basetemp=purge", Traits: SingleDash, Harmless: &reportsVersion},

	{
		Names: "apt|apt-get",
		Options: `-y|--yes|--assume-yes -q|--quiet -o|--option= -t|--target-release= -c=
			-s|--simulate|--dry-run|--just-print`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "install remove purge update upgrade autoremove search show list", Operands: "name..."},
		},
		Harmless: &systemPackagesHarmless,
	},
	{Names: "apt-cache dpkg dpkg-query", Harmless: &systemPackagesHarmless},
	{
		Names:   "dnf|yum",
		Options: "-y|--assumeyes -q|--quiet",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "install|in remove|rm|erase upgrade|update|up search info list", Operands: "name..."},
		},
		Harmless: &systemPackagesHarmless,
	},
	{
		Names:    "apk snap flatpak zypper",
		Commands: []Program{{Names: "add install|in del remove|rm|uninstall upgrade update", Operands: "name..."}},
		Harmless: &systemPackagesHarmless,
	},
	{
		Names: "brew",
		Commands: []Program{
			{Names: "install uninstall|rm|remove upgrade update list|ls info search", Operands: "name..."},
			{Names: "shellenv", Operands: "text...", Traits: SetsUpShell},
		},
		Harmless: &systemPackagesHarmless,
	},
}

const uvOptions = `--with|-w= --with-requirements= --with-editable= --from= -p|--python= --project= --directory=dir
	--package= --group= --extra= --env-file= --index=url --default-index=url -i|--index-url=url --extra-index-url=url
	-f|--find-links=remote --publish-url=url --no-group= --only-group= --no-extra= --python-preference=
	--config-file= --cache-dir= --color= -q|--quiet -v|--verbose`

var pipCommands = []Program{
	{
		Names: "install download wheel",
		Options: `-r|--requirement=read -c|--constraint=read -e|--editable=remote -i|--index-url=url
			--extra-index-url=url -f|--find-links=remote -t|--target=fill -d|--dest=fill --prefix= -U|--upgrade --user`,
		Operands: "remote...",
		Traits:   Abbreviates,
	},
	{Names: "uninstall freeze list show check help", Operands: "name..."},
	{Names: "completion", Operands: "text...", Traits: SetsUpShell},
}

const npxOptions = `-p|--package= -c|--call=script -w|--workspace= --registry=url --cache= --prefix= -y|--yes
	--loglevel= --userconfig= --node-options= --script-shell= --no --no-install -q|--quiet -s|--silent --offline
	--prefer-offline --prefer-online --ignore-existing --ignore-scripts --legacy-peer-deps -b|--bun --verbose`
