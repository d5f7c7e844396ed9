package starter

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// This file tells the tasks that only check the code from those that ship it or clear something away.
// A mistake on the strict side costs one prompt.

const (
	checkingWords = "build compile test tests coverage lint vet check typecheck fmt format"
	// outwardStems count in any part of a name, as in undeploy and distclean.
	outwardStems = `deploy release publish push upload staging production remote install clean reset delete destroy
		remove purge prune wipe nuke teardown truncate rollback migrat provision docker`
	// outwardWords are also parts of harmless words.
	outwardWords = "prod prd stage live ship sync drop down rm clear flush seed db image disk"

	// shippingVerbs name a program, a script or a subcommand that sends something to others.
	shippingVerbs = "deploy publish push upload"
	// remotePrograms act on other machines, or on the whole of this one.
	remotePrograms = `ansible ansible-playbook aws az firebase fly flyctl gcloud gh-pages gsutil heroku kubectl netlify
		rclone rsync s3cmd scp semantic-release sftp ssh sudo surge vercel`
)

// onlyChecks reports whether a task's name says that it builds, tests, lints or formats, and no more.
func onlyChecks(name string) bool {
	const separators = ":-_./"
	isPlain := func(c rune) bool {
		isLetter := c >= 'a' && c <= 'z'
		isDigit := c >= '0' && c <= '9'
		return isLetter || isDigit || strings.ContainsRune(separators, c)
	}
	name = strings.ToLower(name)
	// Any other character could mean something in a rule or a shell.
	if strings.ContainsFunc(name, func(c rune) bool { return !isPlain(c) }) {
		return false
	}
	words := strings.FieldsFunc(name, func(c rune) bool { return strings.ContainsRune(separators, c) })
	hasAny := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return program.Lists(list, word) })
	}
	isInName := func(stem string) bool { return strings.Contains(name, stem) }
	isOutward := hasAny(outwardWords) || slices.ContainsFunc(strings.Fields(outwardStems), isInName)
	return hasAny(checkingWords) && !isOutward
}

// outwardStep returns the words by which a command ships something or reaches another machine, or "".
func outwardStep(argv []string) string {
	name := path.Base(argv[0])
	if program.Lists(remotePrograms, name) {
		return name
	}
	if program.Lists("echo printf", name) {
		return ""
	}
	// The third word is as deep as in wrangler pages deploy.
	for _, word := range argv[:min(len(argv), 3)] {
		verb := strings.TrimSuffix(path.Base(word), path.Ext(word))
		if !program.Lists(shippingVerbs, verb) {
			continue
		}
		if word == argv[0] {
			return name
		}
		return name + " " + path.Base(word)
	}
	return ""
}
