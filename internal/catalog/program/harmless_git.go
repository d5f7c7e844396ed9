package program

const (
	gitBranchListing = `-l -a -r -v -i --verbose --show-current --contains --no-contains --merged --no-merged
		--points-at --sort --format --color --no-color --column --no-column --abbrev --no-abbrev
		--ignore-case --omit-empty`
	gitTagListing = `-l -n -i --contains --no-contains --merged --no-merged --points-at --sort --format --column
		--no-column --color --ignore-case`
	gitConfigPlaces = `--global --system --local --worktree -f -z --null --name-only --show-origin --show-scope --bool
		--int --path --type --default --includes`
	gitConfigReaders = "-l --get --get-all --get-regexp --get-urlmatch"
	// gitRunners make the commands that show commits and files write a file, or run a program.
	gitRunners = "--output --ext-diff"
)

var gitHarmless = Harmless{
	ReadOnly: []Use{
		{
			Commands: `status|rev-parse|ls-files|ls-tree|merge-base|name-rev|for-each-ref|show-ref|show-branch|describe
				check-ignore|check-attr|check-mailmap|check-ref-format|cherry|count-objects|version|patch-id
				worktree|sparse-checkout/list submodule/status submodule|notes/. notes/list|show remote/.
				remote/get-url|show lfs/ls-files|status bisect/log`,
		},
		{
			Commands: `log|show|diff|blame|shortlog|rev-list|range-diff|diff-tree|diff-index|diff-files|reflog
				stash/list|show`,
			Except: "reflog/expire|delete|drop|write",
			Unless: gitRunners,
		},
		{Commands: "cat-file", Unless: "--filters"},
		{Commands: "grep", Unless: "-O --open-files-in-pager"},
		{Commands: "ls-remote", Unless: "-u --upload-pack --exec"},
		{Commands: "fsck", Unless: "--lost-found"},
		{Commands: "hash-object", Unless: "-w"},
		{Commands: "symbolic-ref/*/.", Only: "-q --quiet --short"},
		{Commands: "apply", Needs: "--check --stat --numstat", Only: "--check --stat --numstat -v -R -p --cached"},
		{Commands: "branch/.", Only: gitBranchListing},
		{Commands: "branch", Needs: "-l --contains --no-contains --merged --no-merged", Only: gitBranchListing},
		{Commands: "tag/.", Only: gitTagListing},
		{Commands: "tag", Needs: "-l --contains --no-contains --merged --no-merged", Only: gitTagListing},
		// "git config a.b --global" sets a.b to --global.
		{Commands: "config/*.*/.", Only: gitConfigPlaces, InOrder: true, Check: CheckNames},
		{Commands: "config/get|list", Only: gitConfigPlaces + " --all --regexp", Check: CheckNames},
		{
			Commands: "config",
			Needs:    gitConfigReaders,
			Only:     gitConfigReaders + " " + gitConfigPlaces,
			InOrder:  true,
			Check:    CheckNames,
		},
	},
	DryRuns: []Use{
		{Commands: "clean|add|rm", Needs: "-n", Unless: "-i --interactive -p --patch -e --edit", AlsoReadOnly: true},
		{Commands: "clean|push|mv|prune worktree|remote/prune", Needs: "-n --dry-run"},
		{Commands: "commit|fetch|pull reflog/expire", Needs: "--dry-run"},
		{Commands: "filter-repo", Needs: "--analyze --dry-run", Only: "--analyze --dry-run --path --invert-paths"},
		{Commands: "help", Unless: "-w --web", AlsoReadOnly: true},
		// Git itself answers --help right after any word, even an alias.

		{Commands: "*/.", Needs: "--help", Only: "--help", AlsoReadOnly: true},
		{
			Commands: `push|commit|reset|clean|branch|tag|checkout|switch|restore|rm|mv|add|rebase|merge|cherry-pick
				revert|fetch|pull|clone|gc|prune|worktree|stash`,
			Needs: "-h --help",
		},
	},
	Local: gitLocalUses,
	Globals: `-C -c --git-dir --work-tree --namespace -p -P --bare --no-optional-locks --no-replace-objects
		--no-lazy-fetch --no-advice --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs -v`,
	Unless: "--exec-path --config-env",
	// Most settings are harmless, but many name a program.
	Values: `-c=color.*|advice.*|core.quotepath=*|core.abbrev=*|core.pager=cat|core.pager=|core.fsmonitor=false
		-c=log.date=*|log.decorate=*|log.showsignature=false|diff.renames=*|diff.renamelimit=*|diff.noprefix=*
		-c=diff.algorithm=*|diff.context=*|column.ui=*|status.*|grep.*|i18n.*|safe.directory=*
		-c=user.name=*|user.email=*`,
	Variables: `GIT_CONFIG* GIT_EXTERNAL_DIFF GIT_SSH* GIT_EXEC_PATH GIT_PROXY_COMMAND GIT_TRACE* GIT_CURL_VERBOSE
		GIT_ALLOW_PROTOCOL GIT_MAN_VIEWER GIT_REDIRECT_* GIT_TEST_* MANOPT`,
}

const (
	ghGroups = `agent-task|alias|attestation|auth|cache|codespace|config|discussion|gist|gpg-key|issue|label|org|pr
		project|release|repo|ruleset|run|search|secret|ssh-key|variable|workflow`
	glabGroups = "ci|deploy-key|incident|iteration|job|milestone|mr|schedule|snippet"
)

var ghHarmless = Harmless{
	ReadOnly: []Use{
		{
			Commands: `pr|issue|repo|release|label|alias|gpg-key|ssh-key/list|ls|view pr/diff|checks issue/status
				repo/deploy-key/list version|completion`,
			Check: CheckFilter,
		},
		{
			For: "gh",
			Commands: `run|workflow|gist|project|ruleset|org|cache|secret|variable|discussion/list|ls|view
				codespace|extension|ext|config/list|ls pr/status run/watch variable/get ruleset/check status|search
				project/field-list|item-list repo/autolink|gitignore|license/list|view`,
			Check: CheckFilter,
		},
		{
			For: "glab",
			Commands: `mr|incident|snippet|schedule|milestone|iteration|deploy-key/list|ls|view mr/diff|approvers|issues
				ci|pipeline/list|status|trace|lint repo/search|contributors user/events`,
		},
		{For: "glab", Commands: "ci|pipeline/get", Unless: "--with-variables"},
		{Commands: "auth/status", Unless: "-t --show-token", Check: CheckFilter},
		{Commands: "config/get", Check: CheckNames},
		{
			Commands: "api",
			Only: `-X -f -F -H -i -q -t -p --include --paginate --slurp --silent --cache --hostname --output
				--allow-escape-sequences`,
			Check: CheckAPI,
		},
	},
	DryRuns: []Use{
		// An alias or an extension is given the option, and may ignore it.
		{Commands: ". api " + ghGroups + " " + glabGroups, Needs: "--help", AlsoReadOnly: true},
		{Commands: "help", AlsoReadOnly: true},
	},
	Globals:   "-R",
	Unless:    "--web",
	Variables: "GH_CONFIG_DIR GLAB_CONFIG_DIR GH_DEBUG GLAB_DEBUG_HTTP",
}
