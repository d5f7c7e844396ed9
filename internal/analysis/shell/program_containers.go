package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/filewalk"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// container is what a container shares with this machine.
type container struct {
	mounts []mount
	dir    string // where its command starts, if the line says
	// from is the folder of this machine in which it is started.
	from string
	// hasProject is set once the project's files are taken to be in it. See [analyzer.withProjectFiles].
	hasProject bool
}

// mount is a path of this machine that a container has under another.
type mount struct {
	source, target string
	readOnly       bool
}

// dockerImplied records the registry and the mounts, and keeps those for the container's command.
func (a *analyzer) dockerImplied(c *command) {
	a.dockerRegistry(c)
	if c.Is("docker build") && slices.ContainsFunc(c.Values("--output"), goesToRegistry) {
		c.Also = "push"
	}
	if !c.Trait(program.Elsewhere) || a.elsewhere {
		return
	}
	a.container = &container{from: c.dir}
	if dir, _ := c.Value("--workdir"); path.IsAbs(dir) {
		a.container.dir = dir
	}
	for _, option := range c.Options {
		m := mountOf(option)
		if m.source == "" {
			continue
		}
		m.source = a.clean(c.dir, m.source)
		a.container.mounts = append(a.container.mounts, m)
		// What is mounted by name is handed over. A folder is not walked, as for any unknown program.
		nothingBelow := &filewalk.Selection{Choose: func(filewalk.Entry) filewalk.Choice { return filewalk.Skip }}
		a.touch(c.dir, m.source, effect.File{Access: effect.Reads, Below: nothingBelow})
	}
}

func goesToRegistry(output string) bool {
	return strings.Contains(output, "type=registry") || strings.Contains(output, "push=true")
}

// mountOf reads -v and --mount. The source is empty unless it is a path, and not the name of a volume.
func mountOf(option program.Option) (m mount) {
	switch {
	case option.Is("--volume"):
		source, rest, _ := strings.Cut(option.Text, ":")
		target, flags, _ := strings.Cut(rest, ":")
		m = mount{source: source, target: target, readOnly: slices.Contains(strings.Split(flags, ","), "ro")}
	case option.Is("--mount"):
		for field := range strings.SplitSeq(option.Text, ",") {
			key, value, _ := strings.Cut(field, "=")
			switch key {
			case "source", "src":
				m.source = value
			case "target", "destination", "dst":
				m.target = value
			case "readonly", "ro":
				m.readOnly = value != "false" && value != "0"
			}
		}
	}
	isPath := strings.HasPrefix(m.source, "/") || strings.HasPrefix(m.source, ".")
	if m.target == "" || (!isPath && !strings.Contains(option.Text, "type=bind")) {
		return mount{}
	}
	m.target = path.Clean(m.target)
	return m
}

// outside returns the path on this machine that an access inside the container comes to, or "".
func (c *container) outside(name string, access effect.Access) string {
	var nearest mount
	name = path.Clean(name)
	for _, m := range c.mounts {
		if machine.Within(m.target, name) && len(m.target) > len(nearest.target) {
			nearest = m
		}
	}
	if nearest.source == "" || (nearest.readOnly && access&effect.Reads == 0) {
		return ""
	}
	return path.Join(nearest.source, strings.TrimPrefix(name, nearest.target))
}

func (a *analyzer) inProjectContainer() bool {
	return a.elsewhere && a.container != nil && a.container.hasProject
}

// withProjectFiles follows the files that a command runs. A container's are those of the folder that it has
// mounted. Without one they are presumed to be a copy of the project's, so what they do is conditional.
func (a *analyzer) withProjectFiles(c *command, follow func(*command)) {
	entersProject := a.Follow && a.elsewhere && a.container != nil && !a.container.hasProject
	if !entersProject {
		follow(c)
		return
	}
	outer := a.context
	here := *c
	here.dir = a.container.outside(c.dir, effect.Reads)
	if here.dir == "" {
		below, _ := machine.Below(cmp.Or(a.container.dir, "/"+effect.Unknown), c.dir)
		here.dir = path.Join(a.container.from, below)
		a.site.Conditional = true
	}
	// The readers know files by this machine's paths. Temporary and unknown ones are kept to tell a clean-up.
	mounts := slices.Clip(a.container.mounts)
	for _, folder := range [...]string{a.Project, here.dir, "/tmp", "/" + effect.Unknown} {
		mounts = append(mounts, mount{source: folder, target: folder})
	}
	a.container = &container{mounts: mounts, hasProject: true}
	follow(&here)
	a.context = outer
}

// dockerLaunch puts the program of an image such as hashicorp/terraform in front of its subcommand.
func (*analyzer) dockerLaunch(c *command, words []string) []string {
	if entry, _ := c.Value("--entrypoint"); entry != "" {
		return nil // The words have been given to that program.
	}
	if !c.Is("docker run") && !c.Is("podman run") && !c.Is("nerdctl run") && !c.Is("docker compose run") {
		return words
	}
	image, _, _ := strings.Cut(c.Operands[0].Text, "@")
	image, _, _ = strings.Cut(path.Base(image), ":")
	whole := append([]string{programOfPackage(image)}, words...)
	if len(program.Parse(whole).Path) == 0 {
		return words
	}
	return whole
}

// nixLaunch reads "nix run nixpkgs#terraform -- destroy". The options before the -- are nix's own.
func (*analyzer) nixLaunch(c *command, words []string) []string {
	if !c.Is("nix run") {
		return words
	}
	name := words[0][strings.LastIndexAny(words[0], "#/:")+1:]
	name = name[strings.LastIndexByte(name, '.')+1:]
	arguments := slices.Clone(words[1:])
	if dashes := slices.Index(arguments, "--"); dashes >= 0 {
		own := program.Parse(append([]string{"nix", "shell"}, arguments[:dashes]...))
		arguments = append(own.Positionals()[1:], arguments[dashes+1:]...)
	}
	return append([]string{programOfPackage(name)}, arguments...)
}

// programOfPackage returns the program that a package or an image is named for.
func programOfPackage(name string) string {
	switch name {
	case "aws-cli", "awscli2":
		return "aws"
	case "kubernetes-helm":
		return "helm"
	case "opentofu":
		return "tofu"
	case "github-cli":
		return "gh"
	case "google-cloud-sdk":
		return "gcloud"
	case "ripgrep":
		return "rg"
	}
	return name
}
