package program

import "strings"

// This file says what programs do to content that may exist nowhere else. The roles of a program's
// arguments already say which files it writes and removes, so only the departures are listed.

// usage is some programs, or some uses of them. Each field is a blank-separated list, of which any
// word will do. An empty one asks for nothing.
type usage struct {
	programs string
	// first and second are the words after the program, apart from options.
	first, second string
	// with and without are options.
	with, without string
}

var (
	// sparing write or remove a file, and yet its content survives.
	sparing = []usage{
		{programs: "touch mkdir mkfifo rmdir fallocate split csplit trash zip 7z ssh-keygen aria2c"},
		{programs: "gzip gunzip bzip2 bunzip2 xz unxz lz4 zstd unzstd pigz pip go"},
		{programs: "tee sponge time script", with: "-a --append"},
		{programs: "cp mv", with: "-n --no-clobber"},
		{programs: "cp mv install ln", with: "-b --backup"},
		{programs: "install", with: "-d"},
		{programs: "ln link", without: "-f"},
		{programs: "git", first: "mv", without: "-f"},
		{programs: "rsync", with: "--ignore-existing --append", without: "--delete"},
		{programs: "rsync", with: "-b --backup --backup-dir"},
		{programs: "tar", with: "-r -u", without: "--remove-files"},
		{programs: "tar", with: "-k --keep-old-files --skip-old-files --keep-newer-files --backup"},
		{programs: "unzip", without: "-o"},
		{programs: "curl", with: "-C --continue-at --no-clobber"},
		{programs: "wget", without: "-O"},
	}
	// prompting ask before they remove or replace a file, and take no answer for a no.
	prompting = []usage{{programs: "rm cp mv ln", with: "-i --interactive", without: "-f"}}
	// updating replace only the files that are older than their sources.
	updating = []usage{{programs: "cp mv rsync", with: "-u --update"}}
	// relinking put a new file in the place of a symlink, and leave its target alone.
	relinking = []usage{{programs: "mv ln link install rsync git"}}
	// erasing write a file only to destroy it.
	erasing = []usage{{programs: "shred"}}
	// archiving keep all of what they read, in the file that they write or wherever they send it.
	archiving = []usage{
		{programs: "tar", with: "-c -r -u"},
		{programs: "zip"},
		{programs: "7z", first: "a u"},
	}
	// passing print all of what they read, so it is kept if the shell sends it to a file.
	passing = []usage{{programs: "cat dd gzip bzip2 xz zstd lz4 pigz base64 gpg age tee"}}
	// extracting write the files of an archive.
	extracting = []usage{
		{programs: "tar", with: "-x", without: "-O"},
		{programs: "unzip", without: "-l"},
	}

	// discarding are the uses of git that can destroy changes, stashes or commits.
	discarding = []usage{
		{programs: "git", first: "checkout switch restore clean update-ref filter-repo"},
		{programs: "git", first: "reset", with: "--hard --keep --merge"},
		{programs: "git", first: "rm checkout-index fetch", with: "-f --force"},
		{programs: "git", first: "merge rebase cherry-pick", with: "--abort --skip"},
		{programs: "git", first: "apply", with: "-R --reverse", without: "--cached --check --stat"},
		{programs: "git", first: "read-tree", with: "--reset"},
		{programs: "git", first: "branch", with: "-f"},
		{programs: "git", first: "tag", with: "-d -f"},
		{programs: "git", first: "push", with: "-f -d --force-with-lease --mirror --prune"},
		{programs: "git", first: "stash", second: "drop clear"},
		{programs: "git", first: "worktree", second: "remove"},
		{programs: "git", first: "worktree", with: "-B"},
		{programs: "git", first: "submodule", second: "update deinit"},
		{programs: "git", first: "reflog", second: "expire delete drop"},
	}
	// recording are the other uses of git that move content between files, the index, stashes and refs.
	recording = []usage{
		{programs: "git", first: "add commit stash reset rm mv branch tag push fetch pull merge rebase cherry-pick"},
		{programs: "git", first: "worktree clone init bundle format-patch"},
	}
)

// Spares reports whether the files that the command writes or removes keep their content somewhere.
func (inv *Invocation) Spares() bool { return inv.isOneOf(sparing) }

// Prompts reports whether the command destroys a file only if its input says yes.
func (inv *Invocation) Prompts() bool { return inv.isOneOf(prompting) }

// Updates reports whether the command replaces only files that are older than their sources.
func (inv *Invocation) Updates() bool { return inv.isOneOf(updating) }

// Relinks reports whether the command replaces a symlink, and not the file behind it.
func (inv *Invocation) Relinks() bool { return inv.isOneOf(relinking) }

// Erases reports whether the command's writes amount to removals.
func (inv *Invocation) Erases() bool { return inv.isOneOf(erasing) }

// Archives reports whether the command packs the files that it reads.
func (inv *Invocation) Archives() bool { return inv.isOneOf(archiving) }

// Passes reports whether the command's output holds all of its input.
func (inv *Invocation) Passes() bool { return inv.isOneOf(passing) }

// Extracts reports whether the command unpacks an archive.
func (inv *Invocation) Extracts() bool { return inv.isOneOf(extracting) }

// Discards reports whether a git command can destroy changes, stashes or commits.
func (inv *Invocation) Discards() bool { return inv.isOneOf(discarding) }

// MovesContent reports whether the command may put content in another place, where it survives a later command.
func (inv *Invocation) MovesContent() bool {
	if inv.Name == "git" {
		return inv.isOneOf(recording) || inv.Discards()
	}
	_, copies := inv.Find(Dest)
	return copies || inv.Archives()
}

func (inv *Invocation) isOneOf(usages []usage) bool {
	allows := func(list, word string) bool { return list == "" || findWord(list, word) != "" }
	for i := range usages {
		u := &usages[i]
		isCommand := allows(u.programs, inv.Name) && allows(u.first, inv.Word(0)) && allows(u.second, inv.Word(1))
		if isCommand && (u.with == "" || inv.hasListed(u.with)) && !inv.hasListed(u.without) {
			return true
		}
	}
	return false
}

// Word returns one of [Invocation.Positionals], or "".
func (inv *Invocation) Word(i int) string {
	switch {
	case i < len(inv.Path):
		return inv.Path[i]
	case i-len(inv.Path) < len(inv.Operands):
		return inv.Operands[i-len(inv.Path)].Text
	}
	return ""
}

// hasListed reports whether any option of a list was given.
func (inv *Invocation) hasListed(list string) bool {
	for name := range strings.FieldsSeq(list) {
		if inv.Has(name) {
			return true
		}
	}
	return false
}
