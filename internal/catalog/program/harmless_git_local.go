package program

// These lists leave out each option that reads a file of its own (-O, --stdin, --contents), runs a
// program (--ext-diff, --show-signature, --help), or looks further (--no-index, --submodule, -C).

const (
	// GitLayoutOptions change how commits and their changes are printed, but not which.
	GitLayoutOptions = `-p -s -U -W -w -b -z -m -c -M --cc --stat --numstat --shortstat --dirstat --summary --raw
		--compact-summary --name-only --name-status --patch-with-stat --word-diff --color-words --color --no-color
		--color-moved --no-ext-diff --no-textconv --no-renames --find-renames --no-prefix --full-index --minimal
		--histogram --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-space-at-eol
		--check --exit-code --quiet --oneline --format --pretty --date --relative-date --abbrev --abbrev-commit
		--no-abbrev --no-abbrev-commit --decorate --no-decorate --no-notes --parents --reverse --left-right
		--stat-width --stat-count`
	// CountOptions limit the number of commits, or of lines.
	CountOptions = "-n " + digitOptions
	// GitRefOptions start from many refs.
	GitRefOptions = "--all --branches --tags --remotes"
	// gitFilterOptions leave out some of the commits that are reached, or put them in another order.
	gitFilterOptions = `--since --until --author --committer --grep -S -G -i -E -F --regexp-ignore-case --all-match
		--invert-grep --pickaxe-regex --diff-filter --skip --merges --no-merges --min-parents --max-parents
		--first-parent --ancestry-path --full-history --simplify-by-decoration --cherry-pick --cherry-mark --left-only
		--right-only --no-walk --graph --topo-order --date-order --source --follow`
	gitHistoryOptions = GitLayoutOptions + " " + CountOptions + " " + GitRefOptions + " " + gitFilterOptions
)

var gitLocalUses = []Use{
	{Commands: "log|show|reflog stash/list", Except: "reflog/expire|delete|drop|write", Only: gitHistoryOptions},
	{Commands: "diff", Only: GitLayoutOptions + " --cached --staged --diff-filter -S -G -R"},
	{Commands: "stash/show", Only: GitLayoutOptions + " --include-untracked"},
	{
		Commands: "rev-list",
		Only: CountOptions + " " + GitRefOptions + ` --count --max-count --left-right --reverse --oneline --parents
			--first-parent --merges --no-merges --max-parents --since --until --author --abbrev-commit`,
	},
	{
		// Without -p these print only names and counts.
		Commands: "diff-tree|diff-index|diff-files",
		Only: `-r -m -z -M --root --no-commit-id --name-only --name-status --stat --numstat --shortstat --raw --cached
			--quiet --exit-code --diff-filter`,
	},
	{
		Commands: "status",
		Only: `-s -b -u -z -a -l -n -o --short --branch --porcelain --long --show-stash --ignored --untracked-files
			--ahead-behind --no-renames`, // The letters after -z spell -uall and -uno.
	},
	{
		Commands: "ls-tree",
		Only:     "-r -d -t -l -z --long --name-only --name-status --full-name --full-tree --object-only --abbrev",
	},
	{
		Commands: "ls-files",
		Only: `-c -d -m -o -i -s -u -z -t -v --cached --deleted --modified --others --ignored --stage --unmerged
			--exclude-standard --directory --full-name --error-unmatch --eol --deduplicate`,
	},
	{
		Commands: "rev-parse",
		Only: `-q --quiet --verify --short --abbrev-ref --symbolic --symbolic-full-name --show-toplevel --show-prefix
			--show-cdup --git-dir --git-common-dir --absolute-git-dir --is-inside-work-tree --is-shallow-repository
			--is-bare-repository`,
	},
	{Commands: "merge-base", Only: "-a --all --is-ancestor --fork-point --octopus"},
	{
		Commands: "describe",
		Only: `--tags --all --always --long --abbrev --exact-match --contains --first-parent --match --exclude
			--dirty`,
	},
	{Commands: "name-rev", Only: "--name-only --tags --always --no-undefined --refs"},
	{Commands: "show-ref", Only: "-d -q -s --head --heads --branches --tags --verify --quiet --hash --abbrev"},
	{Commands: "show-branch", Only: "-a -r --all --remotes --current --list --more --no-color"},
	{Commands: "for-each-ref", Only: "--format --sort --count --contains --merged --no-merged --points-at"},
	{Commands: "symbolic-ref/*/.", Only: "-q --quiet --short"},
	{Commands: "cherry", Only: "-v --abbrev"},
	{Commands: "count-objects", Only: "-v -H --verbose --human-readable"},
	{Commands: "check-ignore", Only: "-v -q -n --verbose --quiet --non-matching --no-index"},
	{Commands: "check-attr", Only: "-a --all --cached"},
	{Commands: "check-ref-format", Only: "--branch --normalize --allow-onelevel"},
	{
		Commands: "shortlog",
		Only:     "-s -n -e --summary --numbered --email --no-merges --all --since --until --author",
	},
	{Commands: "blame", Only: "-L -w -s -e -l -t -n -f --date --porcelain --line-porcelain --show-email --abbrev"},
	{Commands: "cat-file", Only: "-e -t -s -p"},
	{
		Commands: "grep",
		Only: `-e -A -B -C -m -l -L -c -q -n -i -w -v -E -F -P -h -H -o -I -p -W --cached --color --no-color --heading
			--break --line-number --ignore-case --word-regexp --fixed-strings --extended-regexp --full-name`,
	},
	{Commands: "branch/.", Only: gitBranchListing},
	{Commands: "branch", Needs: "-l --contains --no-contains --merged --no-merged", Only: gitBranchListing},
	{Commands: "tag/.", Only: gitTagListing},
	{Commands: "tag", Needs: "-l --contains --no-contains --merged --no-merged", Only: gitTagListing},
	{Commands: "remote/. remote/get-url", Only: "-v --push --all"},
	{Commands: "worktree/list", Only: "-v --verbose --porcelain"},
	{Commands: ".", Needs: "--version", Only: "--version"},
	{Commands: "version notes/. notes/list|show sparse-checkout/list bisect/log", Only: "--"},
	{Commands: "config/*.*/. config/get/*.*/.", Only: "--local --get --get-all --bool", InOrder: true},
}
