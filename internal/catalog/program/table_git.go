package program

const (
	diffOptions = `-p|-u|--patch -s|--no-patch --stat=? --numstat --shortstat --name-only --name-status --quiet
		--output=write -U|--unified=? -S= -G= --diff-filter= --format= --pretty=? --date= -n|--max-count= --skip=
		--since|--after= --until|--before= --author= --committer= --grep= -L= -W|--function-context -c --cc --dd
		--word-diff=? --word-diff-regex= --color-words=? --patch-with-stat --patch-with-raw --binary --check
		--diff-merges= --remerge-diff`
	// patchOptions make git print the lines of files.
	patchOptions = `-p -U -L -W -c --cc --dd --word-diff --word-diff-regex --color-words --patch-with-stat
		--patch-with-raw --binary --check --diff-merges --remerge-diff`
	fetchOptions = `-f|--force -p|--prune -t|--tags -r|--rebase --depth= --deepen= --shallow-since=
		-s|--strategy= -X|--strategy-option= --upload-pack=script --filter=`
)

// gitTools are git and the programs that speak to its hosts.
var gitTools = []Program{
	{
		Names:    "git",
		Embedded: &gitEmbedded,
		Facts:    &gitFacts,
		Options: `-C=dir -c= --config-env= --git-dir=name --work-tree=name --namespace= --exec-path=? --attr-source=
			-p|--paginate -P|--no-pager --bare --no-optional-locks --no-replace-objects --no-lazy-fetch --no-advice
			--literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs`,
		Handler:  HandleGit,
		Commands: gitCommands,
		Harmless: &gitHarmless,
	},
	{Names: "git-push", Same: "git push"},
	{Names: "git-filter-repo", Same: "git filter-repo"},
	{
		Names:    "gh glab",
		Embedded: &forgeEmbedded,
		Facts:    &forgeFacts,
		Options: `-R|--repo= -t|--title= -b|--body= -m|--message= -n|--notes= -F|--body-file|--notes-file=read
			-S|--search= -q|--jq= --json= --template= -l|--label= -B|--base= -H|--head= -L|--limit= --hostname=
			-w|--web`,
		Traits: Persistent,
		Commands: []Program{
			{
				Names: "api",
				Options: `-X|--method= -f|--raw-field= -F|--field=upload -H|--header= --input=read -p|--preview=
					-t|--template= --cache= --output=`,
				Operands: "text...",
				Traits:   Downloads,
			},
			{
				Names: "gist",
				Commands: []Program{
					{Names: "create|new", Options: "-d|--desc= -f|--filename=", Operands: "read..."},
					{Names: "list|ls", Operands: "text..."},
				},
			},
			{
				Names:    "issue",
				Commands: []Program{{Names: "create|new list|ls view comment close delete edit", Operands: "text..."}},
			},
			{
				Names: "pr",
				Commands: []Program{
					{Names: "create|new list|ls checkout|co view comment close edit diff checks", Operands: "text..."},
					{Names: "review", Options: "-a|--approve -c|--comment -r|--request-changes", Operands: "text..."},
					{
						Names:    "merge",
						Options:  "-m|--merge -s|--squash -r|--rebase -d|--delete-branch --admin --auto",
						Operands: "text...",
					},
				},
			},
			{
				Names: "release",
				Commands: []Program{
					{Names: "create|new upload", Operands: "text read..."},
					{Names: "list|ls view delete download edit", Operands: "text..."},
				},
			},
			{
				Names: "repo",
				Commands: []Program{
					{Names: "create|new list|ls view delete archive edit fork", Operands: "text..."},
					{Names: "clone", Operands: "remote fill"},
				},
			},
			{
				Names: "secret variable",
				Commands: []Program{
					{Names: "delete|remove list|ls", Operands: "text..."},
					{Names: "set", Options: "-f|--env-file=read -b|--body=+secret", Operands: "text..."},
				},
			},
			{Names: "completion", Options: "-s|--shell=", Operands: "text...", Traits: SetsUpShell},
			{Names: "cache", Commands: []Program{{Names: "delete list|ls", Options: "-a|--all", Operands: "text..."}}},
			{Names: "run", Commands: []Program{{Names: "list|ls", Options: "-w|--workflow=", Operands: "text..."}}},
			{
				Names: "workflow",
				Commands: []Program{
					{Names: "run", Options: "-F|--field=upload -f|--raw-field= --json", Operands: "text..."},
				},
			},
			{Names: "co", Same: "gh pr checkout"},
			{Names: "help search", Operands: "text..."},
		},
		Harmless: &ghHarmless,
	},
}

var gitCommands = []Program{
	{
		Names: "push",
		Options: `-f|--force -d|--delete -u|--set-upstream -n|--dry-run -q|--quiet -v|--verbose --force-with-lease=?
			--force-if-includes --all|--branches --mirror --tags --follow-tags --prune --atomic --porcelain --progress
			--no-verify --verify --thin --signed=? --recurse-submodules= -o|--push-option= --repo=remote
			--receive-pack|--exec=script`,
		Operands: "remote refspec...",
		Traits:   Abbreviates,
	},
	{Names: "fetch pull ls-remote", Options: fetchOptions, Operands: "remote text...", Traits: Abbreviates},
	{
		Names: "clone",
		Options: `-b|--branch= -o|--origin= -c|--config= -j|--jobs= -u|--upload-pack=script --depth= --filter=
			--reference= --template= --shallow-since= --separate-git-dir=`,
		Operands: "remote fill",
		Traits:   Abbreviates,
	},
	{
		Names:    "remote",
		Options:  "-v|--verbose",
		Operands: "text...",
		Commands: []Program{
			{Names: "add set-url", Options: "-t= -m=", Operands: "text remote"},
			{Names: "remove|rm", Operands: "text..."},
		},
	},
	{
		Names: "submodule",
		Commands: []Program{
			{Names: "add", Options: "-b|--branch= --name= --depth=", Operands: "remote fill"},
			{Names: "foreach", Options: "--recursive -q|--quiet", Operands: "words"},
		},
	},
	{
		Names: "commit",
		Options: `-n|--no-verify -a|--all -m|--message= -F|--file=read -C|--reuse-message= -c|--reedit-message=
			-t|--template=read -S|--gpg-sign=? -s|--signoff -e|--edit -q|--quiet -v|--verbose -u|--untracked-files=?
			--amend --no-edit --no-gpg-sign --no-post-rewrite --no-status --no-signoff --allow-empty
			--allow-empty-message --author= --date= --fixup= --squash= --cleanup= --trailer= --verify`,
		Operands: "name...",
		Traits:   Abbreviates,
	},
	{
		Names:    "reset",
		Options:  "--hard --soft --mixed --merge --keep -q|--quiet -p|--patch",
		Operands: "text...",
		Traits:   Abbreviates,
	},
	{
		Names:    "clean",
		Options:  "-f|--force -d -x -X -n|--dry-run -q|--quiet -i|--interactive -e|--exclude=",
		Operands: "overwrite...",
		Forms:    []Form{{When: "-n", Operands: "name..."}},
		Traits:   Abbreviates,
	},
	{
		Names: "branch",
		Options: `-d|--delete -f|--force -m|--move -c|--copy -D>--delete,--force -M>--move,--force -C>--copy,--force
			-r|--remotes -a|--all -l|--list -u|--set-upstream-to= --contains=? --merged=? --sort= --format=
			--points-at= --color=? --column=?`,
		Operands: "name...",
		Traits:   Abbreviates,
	},
	{
		Names: "tag",
		Options: `-d|--delete -f|--force -a|--annotate -l|--list -s|--sign -m|--message= -F|--file=read
			-u|--local-user= --sort= --format= --points-at= -n=?`,
		Operands: "name...",
		Traits:   Abbreviates,
	},
	{
		Names:    "checkout",
		Options:  "-f|--force -b= -B= --orphan= -t|--track=? -p|--patch -q|--quiet --conflict=",
		Operands: "overwrite...",
		Traits:   Abbreviates,
	},
	{
		Names: "switch",
		Options: `-f|--force|--discard-changes -c|--create= -C|--force-create= -d|--detach
			--orphan= --conflict= -q|--quiet`,
		Operands: "text...",
		Traits:   Abbreviates,
	},
	{
		Names:    "restore",
		Options:  "-S|--staged -W|--worktree -s|--source= -p|--patch",
		Operands: "write...",
		Forms:    []Form{{When: "-W", Operands: "write..."}, {When: "-S", Operands: "name..."}},
		Traits:   Abbreviates,
	},
	{
		Names:    "rm",
		Options:  "-r -f|--force -n|--dry-run -q|--quiet --cached",
		Operands: "remove...",
		Forms:    []Form{{When: "--cached -n", Operands: "name..."}, {When: "-r", Operands: "alter..."}},
		Traits:   Abbreviates,
	},
	{Names: "mv", Options: "-f|--force -n|--dry-run", Operands: "move... dest", Traits: Abbreviates},
	{
		Names:    "add|stage",
		Options:  "-A|--all -f|--force -u|--update -p|--patch -n|--dry-run",
		Operands: "name...",
		Traits:   Abbreviates,
	},
	{
		Names:    "rebase",
		Options:  "-i|--interactive -x|--exec=script --onto= -s|--strategy= -X|--strategy-option= --no-verify",
		Operands: "text...",
		Traits:   Abbreviates,
	},
	{
		Names:    "cherry-pick revert",
		Options:  "-m|--mainline= --strategy= -X|--strategy-option=",
		Operands: "text...",
		Traits:   Abbreviates,
	},
	{
		Names:    "merge",
		Options:  "-m|--message= -F|--file=read -s|--strategy= -X|--strategy-option= --no-verify",
		Operands: "text...",
		Traits:   Abbreviates,
	},
	{
		Names:   "stash",
		Options: "-m|--message=",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "push|save pop apply drop clear branch", Operands: "text..."},
			{
				Names:    "list show",
				Options:  diffOptions,
				Operands: "text...",
				Forms:    []Form{{When: patchOptions, Operands: "object..."}},
			},
		},
	},
	{Names: "bisect", Commands: []Program{{Names: "run", Operands: "command"}}},
	{
		Names: "filter-branch",
		Options: `-f|--force --tree-filter=script --index-filter=script --env-filter=script --msg-filter=script
			--commit-filter=script`,
		Operands: "text...",
	},
	{
		Names: "worktree",
		Commands: []Program{
			{
				Names:    "add remove prune list move",
				Options:  "-f|--force -b= -B=",
				Operands: "name...",
				Traits:   Abbreviates,
			},
		},
	},
	{Names: "reflog", Options: diffOptions, Forms: []Form{{When: patchOptions, Operands: "object..."}}},
	{Names: "notes sparse-checkout lfs maintenance", Options: "-m|--message= -n="},
	{
		Names:    "init",
		Options:  "-b|--initial-branch= --template= --separate-git-dir=",
		Operands: "name...",
		Traits:   Abbreviates,
	},
	{Names: "filter-repo", Options: "--analyze --dry-run --path= --invert-paths", Operands: "text..."},
	{Names: "update-ref", Options: "-d -m=", Operands: "text...", Traits: Abbreviates},
	{
		Names:    "config",
		Options:  "-f|--file=unsure -l|--list -e|--edit --type= --comment= --default= set",
		Operands: "key text...",
		Traits:   Abbreviates,
	},

	{
		Names:    "show diff difftool",
		Options:  diffOptions + " --no-index -x|--extcmd=script",
		Operands: "object...",
		Forms: []Form{
			{When: patchOptions, Operands: "object..."},
			{When: "-s --stat --numstat --shortstat --name-only --name-status --quiet", Operands: "name..."},
			{When: "--no-index", Operands: "tree..."},
		},
	},
	{
		Names:    "log|whatchanged",
		Options:  diffOptions,
		Operands: "name...",
		Forms:    []Form{{When: patchOptions, Operands: "object..."}},
	},
	{
		Names:    "cat-file",
		Options:  "-e -t -s -p",
		Operands: "object...",
		Forms:    []Form{{When: "-e -t -s", Operands: "text..."}},
		Traits:   Abbreviates,
	},
	{Names: "blame|annotate", Options: "-L= --date= --ignore-rev= --contents=read", Operands: "object..."},
	{
		Names:    "archive",
		Options:  "-o|--output=write --format= --prefix= --remote=remote",
		Operands: "text object...",
		Traits:   Abbreviates,
	},
	{
		Names: "grep",
		Options: `-e=pattern -f=read -A|--after-context= -B|--before-context= -C|--context= -m|--max-count=
			--max-depth= --threads= --color=? -O|--open-files-in-pager=?script --untracked --no-index
			--no-exclude-standard -l|--files-with-matches|--name-only -L|--files-without-match -c|--count -q|--quiet`,
		Operands: "pattern tree...",
		Forms:    []Form{{When: "-f", Operands: "tree..."}},
		Traits:   Abbreviates,
	},
	{
		Names:    "apply am hash-object",
		Options:  "--directory= --exclude= --include= -p= -t=",
		Operands: "read...",
		Traits:   Abbreviates,
	},
	{
		Names:    "status",
		Options:  "-v|--verbose",
		Operands: "name...",
		Forms: []Form{{When: "-v",
			Operands: "object..."}},
		Traits: Abbreviates,
	},
	{
		Names: "ls-files",
		Options: `-o|--others -c|--cached -m|--modified -i|--ignored -s|--stage --exclude-standard -x|--exclude=
			-z`,
		Operands: "name...",
		Traits:   Abbreviates,
	},
	{
		Names: `check-ignore check-attr ls-tree update-index rev-parse rev-list describe shortlog
			merge-base name-rev for-each-ref show-ref symbolic-ref count-objects fsck gc prune help version var`,
		Operands: "name...",
	},
}
