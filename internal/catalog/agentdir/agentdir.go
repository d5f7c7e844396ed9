// Package agentdir knows where the agents other than Claude Code keep their configuration.
package agentdir

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// row says where one agent keeps its files.
type row struct {
	name string
	// marker is a variable that the agent sets for its commands. One that needs permits must have it.
	marker string
	// The user's folder is belowHome. If the variable is set, it is belowVariable in the folder named there.
	belowHome, variable, belowVariable string
	// The system's folder is below /etc on Linux, absolute on macOS, and below ProgramData on Windows.
	linux, mac, windows string
	// A change to these files or folders could remove a hook, switch it off or end its trust.
	userFiles, projectFiles []string
	route                   Route
}

// Route is how "guardrail run" brings an agent's commands under the watch.
type Route uint8

// The routes.
const (
	NoRoute    Route = iota // the program is watched like any other
	ByPrefix                // it gives each command to its shell prefix
	ByShell                 // it runs each command with $SHELL
	ByPath                  // it runs each command, and each hook, with the first bash on the PATH
	WholeAgent              // it has no such entry, so it runs under the watch itself
)

// RouteOf returns the route for the program of a name.
func RouteOf(program string) Route {
	if program == Claude {
		return ByPrefix
	}
	if r := find(program); r != nil {
		return r.route
	}
	return NoRoute
}

// find returns an agent's row, or nil.
func find(agent string) *row {
	for i := range table {
		if table[i].name == agent {
			return &table[i]
		}
	}
	return nil
}

// Names returns the names that --host takes.
func Names() []string {
	names := []string{Claude}
	for i := range table {
		names = append(names, table[i].name)
	}
	return names
}

// IsAgent reports whether --host takes a name.
func IsAgent(name string) bool { return name == Claude || find(name) != nil }

// Marker returns the variable which shows that an agent has started this process, or "".
func Marker(m *machine.Machine) string {
	for i := range table {
		if name := table[i].marker; name != "" && m.Getenv(name) != "" {
			return name
		}
	}
	return ""
}

// User returns the user's folder of an agent in the table, or "" where there is no home folder.
func User(m *machine.Machine, agent string) string {
	r := find(agent)
	if r.variable != "" && m.Getenv(r.variable) != "" {
		return path.Join(m.Abs(m.Dir, m.Getenv(r.variable)), r.belowVariable)
	}
	if m.Home == "" {
		return ""
	}
	return path.Join(m.Home, r.belowHome)
}

// System returns the administrator's folder of an agent in the table.
func System(m *machine.Machine, agent string) string {
	r := find(agent)
	isUsual := m.ManagedDir == machine.ManagedDirOf(m.OS)
	switch {
	case isUsual && m.OS == "darwin":
		return r.mac
	case isUsual && m.OS == "windows":
		return "/c/ProgramData/" + r.windows
	}
	// It is beside Claude Code's, so that a machine whose managed folder is moved has them all moved.
	return path.Join(path.Dir(m.ManagedDir), r.linux)
}

// Guarded returns the files and folders by whose change a hook could be removed, switched
// off or stripped of its trust: the system's, the user's, and those of some projects.
func Guarded(m *machine.Machine, projects []string) []string {
	paths := make([]string, 0, 64)
	for i := range table {
		r := &table[i]
		paths = append(paths, System(m, r.name))
		paths = appendWithin(paths, User(m, r.name), r.userFiles)
		for _, dir := range projects {
			paths = appendWithin(paths, dir, r.projectFiles)
		}
	}
	return paths
}

func appendWithin(paths []string, dir string, names []string) []string {
	if dir == "" {
		return paths
	}
	for _, name := range names {
		paths = append(paths, strings.TrimSuffix(dir, "/")+"/"+name)
	}
	return paths
}
