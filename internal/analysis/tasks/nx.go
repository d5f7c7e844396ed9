package tasks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// nxRun is one call of nx. Package scripts and targets that are commands are followed, and plugins are not.
type nxRun struct {
	*reader
	config   document
	projects []nxProject
}

type nxProject struct {
	name, dir        string
	manifest, config document // package.json and project.json
}

func (r *reader) nx() {
	runs := slices.Contains([]string{"", "run", "run-many", "affected"}, r.subcommand())
	if !runs || r.wantsHelp() || r.Has("--graph") {
		return
	}
	n := nxRun{reader: r, config: r.nearest(r.Dir, "nx.json")}
	if !n.config.exists() {
		return
	}
	n.findProjects()
	if r.subcommand() == "" || r.subcommand() == "run" {
		n.runOne()
		return
	}
	r.conditional = r.subcommand() == "affected"
	wanted := n.list("--projects")
	for _, project := range n.projects {
		isPicked := len(wanted) == 0 || n.isAmong(project, wanted)
		if !isPicked || n.isAmong(project, n.exclusions(n.list("--exclude"))) {
			continue
		}
		for _, target := range n.list("--targets") {
			n.target(project, target, n.passed())
		}
	}
}

func (n *nxRun) findProjects() {
	// A project.json may be anywhere. These are the usual depths.
	patterns := []string{".", "*", "*/*", "apps/*/*", "libs/*/*"}
	declared := n.anyWorkspace(n.config.dir()).patterns
	patterns = append(patterns, declared...)
	members := n.folders(n.config.dir(), declared)
	for _, dir := range n.folders(n.config.dir(), patterns) {
		p := nxProject{dir: dir, config: n.loadFirst(dir, "project.json")}
		if p.config.exists() || slices.Contains(members, dir) {
			p.manifest = n.loadFirst(dir, manifestName)
			named := cmp.Or(p.config.Get("name"), p.manifest.Get("nx", "name"), p.manifest.Get("name"))
			p.name = cmp.Or(named.Str(), path.Base(dir))
			n.projects = append(n.projects, p)
		}
	}
}

// list returns the values of an option that takes several: with commas, or as the words that follow.
func (n *nxRun) list(name string) (values []string) {
	for _, option := range n.Options {
		if !option.Is(name) {
			continue
		}
		values = append(values, strings.Split(option.Text, ",")...)
		for _, word := range n.Words[option.Index+1:] {
			if strings.HasPrefix(word, "-") {
				break
			}
			values = append(values, word)
		}
	}
	return values
}

// passed returns the options that nx does not know, and the words after --. Both reach the command.
func (n *nxRun) passed() (args []string) {
	for _, option := range n.Options {
		if option.Unlisted {
			args = append(args, n.Words[option.Index])
		}
	}
	_, after := n.aroundDashes()
	return append(slices.Compact(args), after...)
}

func (n *nxRun) isAmong(project nxProject, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		tag, isTag := strings.CutPrefix(pattern, "tag:")
		tags := cmp.Or(project.config.Get("tags"), project.manifest.Get("nx", "tags")).Strings()
		hasTag := isTag && slices.Contains(tags, tag)
		isNamed := glob.Wildcard(pattern, project.name) || glob.Wildcard("@*/"+pattern, project.name)
		return n.mayBe(pattern) || hasTag || isNamed
	})
}

// runOne reads "nx run PROJECT:TARGET" and "nx TARGET PROJECT". The project may be left out inside its folder.
func (n *nxRun) runOne() {
	operands, _ := n.aroundDashes()
	if len(operands) == 0 {
		return
	}
	target := operands[0]
	owner := n.option("--projects")
	if n.subcommand() == "run" && strings.Contains(target, ":") {
		owner, target, _ = strings.Cut(target, ":")
	} else if len(operands) > 1 && owner == "" {
		owner = operands[1]
	}
	for _, project := range slices.Backward(n.projects) {
		isHere := owner == "" && machine.Within(project.dir, n.Dir)
		if isHere || n.isAmong(project, []string{owner}) {
			n.target(project, target, n.passed())
		}
		if isHere {
			return
		}
	}
}

func (p nxProject) definition(target string) document {
	if own := p.config.below("targets", target); own.exists() {
		return own
	}
	return p.manifest.below("nx", "targets", target)
}

func (n *nxRun) target(project nxProject, name string, args []string) {
	configuration := n.option("--configuration")
	if at := strings.LastIndexByte(name, ':'); at > 0 && !project.has(name) {
		configuration = name[at+1:]
		name = name[:at]
	}
	if !project.has(name) {
		return
	}
	n.once(append([]string{project.dir, name}, args...), func() {
		definition := project.definition(name)
		defaults := n.config.Get("targetDefaults", name)
		for other := range cmp.Or(definition.Get("dependsOn"), defaults.Get("dependsOn")).Elements() {
			n.dependency(project, other)
		}
		n.commands(project, definition, configuration, args)
		if definition.Get("executor") == nil && definition.Get("command") == nil {
			n.startScript(project.manifest, name, args)
		}
		n.startScript(project.manifest, definition.Get("options", "script").Str(), args)
	})
}

func (p nxProject) has(target string) bool {
	return p.definition(target).exists() || hasScript(p.manifest, target)
}

func (n *nxRun) dependency(project nxProject, entry *jsondoc.Value) {
	name, isUpstream := strings.CutPrefix(fieldOr(entry, "target").Str(), "^")
	isUpstream = isUpstream || entry.Get("dependencies").True()
	owners := stringsOf(entry.Get("projects"))
	for _, other := range n.projects {
		isOwn := other.dir == project.dir && !isUpstream && len(owners) == 0
		isUsed := isUpstream && dependsOn(project.manifest, other.manifest)
		if isOwn || isUsed || n.isAmong(other, owners) {
			n.target(other, name, nil)
		}
		if target, isQualified := strings.CutPrefix(name, other.name+":"); isQualified {
			n.target(other, target, nil)
		}
	}
}

// commands runs a target of the executor run-commands.
func (n *nxRun) commands(project nxProject, definition document, configuration string, args []string) {
	executor := definition.Get("executor").Str()
	if executor != "" && !strings.HasSuffix(executor, ":run-commands") {
		return
	}
	configured := definition.Get("configurations", cmp.Or(configuration, definition.Get("defaultConfiguration").Str()))
	setting := func(name string) *jsondoc.Value {
		return cmp.Or(configured.Get(name), definition.Get("options", name), definition.Get(name))
	}
	below, _ := machine.Below(n.config.dir(), project.dir)
	folders := strings.NewReplacer(
		"{projectRoot}", cmp.Or(strings.TrimPrefix(below, "/"), "."),
		"{workspaceRoot}", n.config.dir(),
		"{projectName}", project.name,
	)
	for _, entry := range oneOrMany(cmp.Or(setting("commands"), setting("command"))) {
		n.add(Step{
			Place:  definition.at(entry),
			Script: withArgs(folders.Replace(fieldOr(entry, "command").Str()), args),
			Env:    settingsOf(nil, setting("env")),
			Dir:    n.within(n.config.dir(), folders.Replace(setting("cwd").Str())),
		})
	}
}
