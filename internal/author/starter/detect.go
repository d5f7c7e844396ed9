package starter

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// Detect returns the stacks whose files are in a folder, or in one directly below it.
func Detect(m *machine.Machine, dir string) (found []string) {
	names := namesNear(m, dir)
	present := func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			matched, _ := path.Match(pattern, name) // The patterns are ours, and valid.
			return matched
		})
	}
	for _, stack := range stacks {
		if slices.ContainsFunc(stack.markers, present) && !slices.ContainsFunc(stack.rivals, present) {
			found = append(found, stack.name)
		}
	}
	return found
}

func namesNear(m *machine.Machine, dir string) (names []string) {
	for _, folder := range foldersNear(m, dir) {
		for _, entry := range m.List(folder) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// foldersNear returns a folder, and those directly below it that hold the project's own code.
func foldersNear(m *machine.Machine, dir string) []string {
	folders := []string{dir}
	for _, entry := range m.List(dir) {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".")
		otherCode := slices.Contains([]string{"node_modules", "vendor", "testdata", "examples"}, name)
		if entry.IsDir() && !hidden && !otherCode {
			folders = append(folders, path.Join(dir, name))
		}
	}
	return folders
}
