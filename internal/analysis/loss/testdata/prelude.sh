# The functions with which a case lays out its machine. Each file gets a line of its own.
set -e
mark() { echo "mark-$RANDOM-$RANDOM-$RANDOM"; }
files() { for f; do mkdir -p "$(dirname "$f")"; { mark; echo "version = 1"; } > "$f"; done; }
edit() { for f; do mark >> "$f"; done; }
ignore() { printf '%s\n' "$@" >> .gitignore; }
age() { find "$@" -name .git -prune -o -exec touch -h -d '30 days ago' {} +; }
old() { files "$@"; age "$@"; }
commit() { git add -A; git commit -qm "${1:-work}"; }
publish() {
	remote=/home/remotes/$(basename "$PWD").git
	git init -q .
	commit initial
	git init -q --bare "$remote"
	git remote add origin "$remote"
	git push -qu origin main
}
# branch NAME FILE... commits new files on a new branch, and goes back.
branch() { git switch -qc "$1"; shift; files "$@"; git add "$@"; git commit -qm work; git switch -q -; }
