package hookconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/policy"
)

// Environment returns the machine as a handler's process sees it.
func (h *Handler) Environment(p *policy.Policy) *machine.Machine {
	env := slices.Clone(p.Machine.Env)
	for _, block := range p.Values("env") {
		for name, value := range block.Members() {
			isScalar := value.Type > jsondoc.Null && value.Type < jsondoc.List
			if isScalar {
				env = append(env, name+"="+value.Text)
			}
		}
	}
	variableOf := func(key string) string { return "CLAUDE_PLUGIN_OPTION_" + strings.ToUpper(key) }
	env = append(env, h.pluginOptions(p, variableOf)...)
	env = slices.DeleteFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "OTEL_") || strings.Contains(entry, "\x00")
	})
	return p.Machine.WithEnv(slices.Concat(env, h.placeholders(p), []string{"CLAUDECODE=1"}))
}

// placeholders are the NAME=value pairs that replace ${NAME} in exec form.
func (h *Handler) placeholders(p *policy.Policy) []string {
	pairs := []string{projectVariable + "=" + p.Machine.Native(p.Start)}
	if h.plugin == nil {
		return pairs
	}
	return append(pairs,
		"CLAUDE_PLUGIN_ROOT="+p.Machine.Native(h.plugin.Dir),
		"CLAUDE_PLUGIN_DATA="+p.Machine.Native(h.plugin.Data),
	)
}

// pluginOptions returns what the user has set for the handler's plugin, as name(KEY)=value.
// A repository's files have no say in it.
func (h *Handler) pluginOptions(p *policy.Policy, name func(key string) string) (pairs []string) {
	if h.plugin == nil {
		return nil
	}
	for source, options := range p.Values("pluginConfigs", h.plugin.ID, "options") {
		for key, value := range options.Members() {
			if !source.Scope.InProject() {
				pairs = append(pairs, name(key)+"="+value.Text)
			}
		}
	}
	return pairs
}

// Argv returns the program that a command handler starts, with its arguments.
func (h *Handler) Argv(p *policy.Policy, m *machine.Machine) []string {
	if h.Args != nil {
		argv := append([]string{h.Command}, h.Args...)
		options := h.pluginOptions(p, func(key string) string { return "user_config." + key })
		known := machine.Machine{Env: append(options, h.placeholders(p)...)}
		for i := range argv {
			argv[i] = ReplaceBraced(argv[i], known.LookupEnv)
		}
		return argv
	}
	command := h.Command
	if prefix := ForeignPrefix(p.Settings, m.Getenv(PrefixVariable)); prefix != "" {
		return []string{prefix, command}
	}
	powershell := h.Field("shell") == "powershell"
	switch {
	case powershell && m.OS == "windows":
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", command}
	case powershell:
		return []string{"pwsh", "-NoProfile", "-NonInteractive", "-Command", command}
	case m.OS == "windows":
		return []string{cmp.Or(m.Getenv("CLAUDE_CODE_GIT_BASH_PATH"), "bash"), "-c", command}
	}
	return []string{"/bin/sh", "-c", command}
}

// ReplaceBraced replaces each ${name} that lookup knows. Unlike os.Expand, it leaves the
// others and $name as they are.
func ReplaceBraced(text string, lookup func(string) (string, bool)) string {
	var replaced strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return replaced.String() + text
		}
		if value, ok := lookup(name); ok {
			replaced.WriteString(before + value)
			text = after
		} else {
			replaced.WriteString(before + "${")
			text = rest
		}
	}
}

var errNotExecutable = errors.New("not executable")

// FindProgram is exec.LookPath for a machine and a folder other than this process's own.
func FindProgram(m *machine.Machine, dir, name string) (string, error) {
	separator := ":"
	suffixes := []string{""}
	if m.OS == "windows" {
		separator = ";"
		suffixes = []string{".exe", ".com", ".cmd", ".bat", ""}
	}
	folders := []string{dir}
	if !strings.Contains(m.Slashed(name), "/") {
		folders = strings.Split(cmp.Or(m.Getenv("PATH"), "/usr/bin:/bin"), separator)
	}
	err := fs.ErrNotExist
	for _, folder := range folders {
		for _, suffix := range suffixes {
			file := m.Join(m.Join(dir, folder), name+suffix)
			info, statErr := m.FS.Stat(file)
			if statErr != nil {
				continue
			}
			mayRun := m.OS == "windows" || info.Mode()&0o111 != 0
			if mayRun && !info.IsDir() {
				return file, nil
			}
			err = errNotExecutable
		}
	}
	return "", err
}
