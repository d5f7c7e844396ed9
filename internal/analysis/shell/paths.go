package shell

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// touch records an access to the path that a word names.
func (a *analyzer) touch(dir, word string, file effect.File) {
	namesNoFile := word == "" || word == "/dev/null" || effect.IsPipe(word)
	if namesNoFile || word == effect.Unknown || (a.elsewhere && a.container == nil) {
		return
	}
	a.spend(commandCost / 2)
	if file.Access&effect.Removes != 0 {
		a.foldersChanged = true
	}
	if listed := a.listingAt(dir, word); listed != nil {
		a.narrowToListing(&file, listed)
		dir = listed.dir
		word = listed.root
	}
	name := a.absolute(dir, word)
	// Removing a link that the line has made leaves its target alone.
	if file.Access == effect.Removes && len(a.links) > 0 && !strings.HasSuffix(word, "/") {
		folder, last := path.Split(word)
		if link := path.Join(a.clean(dir, folder+"."), last); last != "." && a.links[link] != "" {
			name = link
		}
	}
	if a.elsewhere {
		name = a.container.outside(name, file.Access)
	}
	if name == "" {
		return
	}
	file.Site = a.site
	file.Path = effect.Plain(name)
	if effect.IsGlob(name) {
		file.Pattern = effect.Pattern(name)
	}
	a.Files = append(a.Files, file)
}

// absolute returns the path that a word names in a folder. It keeps "..", and follows the
// symlinks that the line itself has made.
func (a *analyzer) absolute(dir, word string) string {
	if effect.StartsUnknown(word) {
		dir = "/"
	}
	name := a.Machine.Join(dir, word)
	a.spend(len(name) + lookupCost*strings.Count(name, "/"))
	if len(a.links) == 0 {
		return name
	}
	clean := path.Clean(name)
	for link := clean; link != "/"; link = path.Dir(link) {
		a.spend(len(link))
		if target := a.links[link]; target != "" {
			return target + clean[len(link):]
		}
	}
	return name
}

// clean is absolute without "." and "..".
func (a *analyzer) clean(dir, word string) string { return path.Clean(a.absolute(dir, word)) }

// folder is clean for a change of folder. The parent of an unknown folder is unknown too.
func (a *analyzer) folder(dir, word string) string {
	name := a.absolute(dir, word)
	clean := path.Clean(name)
	if !effect.Known(name) && effect.Known(clean) && strings.Contains(name, "..") {
		return path.Join(clean, effect.Unknown)
	}
	return clean
}

// physical is clean for a path that the kernel reads, to which ".." is the folder that
// really holds the one before it.
func (a *analyzer) physical(dir, word string) string {
	name := a.absolute(dir, word) + "/"
	last := strings.LastIndex(name, "/../")
	if last < 0 || effect.HasMarks(name) {
		return a.folder(dir, word)
	}
	end := last + len("/../")
	return path.Join(a.Machine.Resolve(name[:end]), name[end:])
}

// write notes the text that the line puts in a file, in case it goes on to use it.
func (a *analyzer) write(name, text string) {
	if a.written == nil {
		a.written = map[string]string{}
		a.Written = a.written
	}
	a.written[name] = text
	delete(a.follower.stored, name)
}

// link notes a symlink that the line makes.
func (a *analyzer) link(name, target string) {
	if a.links == nil {
		a.links = map[string]string{}
	}
	a.links[name] = target
}

func isStandardInput(name string) bool {
	return name == "/dev/stdin" || name == "/dev/fd/0" || name == "/proc/self/fd/0"
}

// content returns what reading a clean path gives, as far as the line itself says.
func (a *analyzer) content(name string) string {
	if isStandardInput(name) {
		return a.in
	}
	if text, ok := a.written[name]; ok || name == "/dev/null" {
		return text
	}
	if a.Observer != nil {
		if text, found := a.Observer.File(name, a.elsewhere); found {
			return text
		}
	}
	return effect.Unknown
}
