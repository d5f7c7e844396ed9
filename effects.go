package guardrail

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/policy"
)

// Unknown stands for a piece of an effect that cannot be known beforehand, such as a variable's value.
const Unknown = "…"

// Effects are all that a call could do, on any branch of its command line. Their texts come from the
// call and from the scripts and tasks that it runs, and are not masked.
// What a program does without being told to is not among them.
type Effects struct {
	Commands []Command    `json:"commands,omitempty"`
	Files    []FileAccess `json:"files,omitempty"`
	Hosts    []Connection `json:"hosts,omitempty"`
	// Incomplete says why the call may do more, such as a syntax error or a limit. Usually it is empty.
	Incomplete string `json:"incomplete,omitempty"`
}

// Site is the command of the line that an effect comes from. It is empty for a tool's own effect.
type Site struct {
	Part   string `json:"part,omitempty"`
	Offset int    `json:"offset,omitzero"`
	// Via leads from Part to the line of a script or a task file that has the effect. It is nil for Part itself.
	Via *Chain `json:"via,omitempty"`
	// Conditional marks an effect that such a file has only under a condition which cannot be known.
	Conditional bool `json:"conditional,omitzero"`
	// Inferred marks an effect that is inferred from inline code, or happens on another machine.
	Inferred bool `json:"inferred,omitzero"`
}

// Command is a program that is run, directly or by another such as sudo or xargs.
type Command struct {
	// Args starts with the program.
	Args []string `json:"args"`
	Dir  string   `json:"dir"`
	Site
}

// FileAccess is something that is done to a path.
type FileAccess struct {
	// Path is absolute. Its symlinks are not resolved.
	Path string `json:"path"`
	// Matches are the files that Path matches now, if it is a glob.
	Matches []string `json:"matches,omitempty"`
	Reads   bool     `json:"reads,omitzero"`
	Writes  bool     `json:"writes,omitzero"`
	Removes bool     `json:"removes,omitzero"`
	// Recursive is set when the access reaches below a folder.
	Recursive bool `json:"recursive,omitzero"`
	// Presumed marks an operand of a program that guardrail does not know, which may do anything with it.
	Presumed bool `json:"presumed,omitzero"`
	Site
}

// Connection is a connection to a host.
type Connection struct {
	Host string `json:"host"`
	Site
}

// Effects returns what a call would do, whatever the rules say about it. It knows command lines and
// the tools for files and web pages; for any other tool it sets [Effects.Incomplete]. It runs nothing.
func (p *Policy) Effects(call Call) (Effects, error) {
	prepared, err := call.prepare()
	if err != nil {
		return Effects{}, err
	}
	r := p.loaded.NewRequest(prepared)
	r.Capabilities = policy.OtherAgent()
	entry := r.Entry()
	if _, isText := r.Input[entry.MainInput].(string); !isText && entry.Requires(entry.MainInput) {
		return Effects{}, fmt.Errorf("the input has no %q text", entry.MainInput)
	}
	m := p.loaded.Machine
	switch {
	case r.HasEffects():
		return followedEffects(r), nil
	case r.ReadsFile():
		return Effects{Files: []FileAccess{{Path: m.Native(r.Path()), Reads: true, Recursive: entry.Searches}}}, nil
	case r.WritesFile():
		return Effects{Files: []FileAccess{{Path: m.Native(r.Path()), Writes: true}}}, nil
	case entry.UncheckedRead != "":
		name := m.Abs(r.Dir, r.Text(entry.UncheckedRead))
		return Effects{Files: []FileAccess{{Path: m.Native(name), Reads: true}}}, nil
	case r.FetchesURL():
		return Effects{Hosts: []Connection{{Host: r.Host()}}}, nil
	}
	return Effects{Incomplete: "guardrail does not know what this tool does"}, nil
}

// followedEffects returns the effects of a line with its scripts and tasks, unless those must not be read.
func followedEffects(r *policy.Request) Effects {
	if r.FollowsUnreadable() {
		effects := lineEffects(r.Policy, r.Effects())
		effects.Incomplete = cmp.Or(effects.Incomplete, "a Read rule covers a file that the line runs")
		return effects
	}
	if followed := r.FollowedEffects(); followed != nil {
		return lineEffects(r.Policy, followed)
	}
	return lineEffects(r.Policy, r.Effects())
}

func lineEffects(p *policy.Policy, analysis *effect.Analysis) (effects Effects) {
	m := p.Machine
	for _, run := range analysis.Runs {
		if run.IsCmdlet {
			continue
		}
		command := Command{Dir: shownPath(m, run.Dir), Site: newSite(p, run.Site)}
		for _, word := range run.Argv {
			command.Args = append(command.Args, effect.Fill(word, Unknown))
		}
		effects.Commands = append(effects.Commands, command)
	}
	for i := range analysis.Files {
		file := &analysis.Files[i]
		matches := analysis.Matches(file)
		// Some words are paths only if there is such a file.
		mayBeNoPath := file.IfExists && len(matches) == 0 && effect.Known(file.Path)
		if !mayBeNoPath || m.Exists(file.Path) {
			effects.Files = append(effects.Files, newFileAccess(p, file, matches))
		}
	}
	for _, host := range analysis.Hosts {
		connection := Connection{Host: effect.Fill(host.Name, Unknown), Site: newSite(p, host.Site)}
		effects.Hosts = append(effects.Hosts, connection)
	}
	if err := cmp.Or(analysis.Err, analysis.Walker.Err); err != nil {
		effects.Incomplete = err.Error()
	} else if len(analysis.Unseen) > 0 {
		effects.Incomplete = "a patch that the line does not show may change any file"
	}
	return effects
}

func newFileAccess(p *policy.Policy, file *effect.File, matches []string) FileAccess {
	m := p.Machine
	access := FileAccess{
		Path:      shownPath(m, file.Path),
		Reads:     file.Access&effect.Reads != 0,
		Writes:    file.Access&effect.Writes != 0,
		Removes:   file.Access&effect.Removes != 0,
		Recursive: file.Below != nil,
		Presumed:  file.Presumed,
		Site:      newSite(p, file.Site),
	}
	for _, name := range matches {
		access.Matches = append(access.Matches, shownPath(m, name))
	}
	return access
}

// shownPath keeps each "..", since a symlink before it decides where it leads.
func shownPath(m *machine.Machine, name string) string {
	if !slices.Contains(strings.Split(name, "/"), "..") {
		name = path.Clean(name)
	}
	return m.Native(effect.Fill(name, Unknown))
}

func newSite(p *policy.Policy, site effect.Site) Site {
	inLine := site.InLine()
	return Site{
		Part:        inLine.Part,
		Offset:      inLine.Offset,
		Via:         newChain(p, site.Via),
		Conditional: site.Conditional,
		Inferred:    site.Inferred,
	}
}
