package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"github.com/guardrail/guardrail/internal/config/settings"
)

// The places in the managed folder that a policy takes.
const (
	// DropIn holds its settings.
	DropIn = settings.StandardFile
	// ScriptsDir holds what its hooks run.
	ScriptsDir = "guardrail-standard"
	// ExtensionsDir holds its agents, skills and commands, beside any that are there.
	ExtensionsDir = ".claude"
)

const maxPathLength = 200

// sharedDirs are the folders in which other people may have entries beside a policy's.
var sharedDirs = [...]string{
	".",
	settings.DropInDir,
	ExtensionsDir + "/agents",
	ExtensionsDir + "/skills",
	ExtensionsDir + "/commands",
}

// entryOf returns the entry of a shared folder that a file is, or is below. It is "" for a
// file that a bundle may not hold.
func entryOf(name string) string {
	if name == DropIn {
		return name
	}
	if strings.HasPrefix(name, ScriptsDir+"/") {
		return ScriptsDir
	}
	for _, dir := range sharedDirs {
		rest, isBelow := strings.CutPrefix(name, dir+"/")
		if isBelow && path.Dir(dir) == ExtensionsDir {
			first, _, _ := strings.Cut(rest, "/")
			return dir + "/" + first
		}
	}
	return ""
}

// Portable reports whether a relative path stays below its folder, and names the same file
// on every platform.
func Portable(name string) bool {
	if !fs.ValidPath(name) || len(name) > maxPathLength {
		return false
	}
	if strings.ContainsAny(name, `\:*?"<>|`) || strings.ContainsFunc(name, unicode.IsControl) {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		// Windows drops the dots and spaces at the end of a name.
		if strings.HasSuffix(part, ".") || strings.HasSuffix(part, " ") {
			return false
		}
	}
	return true
}

func checkLayout(files Files) error {
	byLowerCase := map[string]string{}
	for _, name := range files.Names() {
		other := byLowerCase[strings.ToLower(name)]
		switch {
		case !Portable(name):
			return fmt.Errorf("the path %q could escape its folder", name)
		case entryOf(name) == "":
			return fmt.Errorf("%q is outside the places that a bundle may write", name)
		case other != "":
			return fmt.Errorf("%q and %q are one file where case is ignored", other, name)
		}
		byLowerCase[strings.ToLower(name)] = name
	}
	for name := range byLowerCase {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if byLowerCase[dir] != "" {
				return fmt.Errorf("%q is both a file and a folder", byLowerCase[dir])
			}
		}
	}
	if _, ok := files[DropIn]; !ok {
		return errors.New("it has no " + DropIn)
	}
	return nil
}
