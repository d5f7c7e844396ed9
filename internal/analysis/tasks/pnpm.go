package tasks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// pnpm passes all the words after the name of a script on to it.
func (r *reader) pnpm() {
	var name string
	var args []string
	switch r.subcommand() {
	case "", "run":
		name, args = r.cutTask()
	case "test":
		name = "test"
		args = r.cutAfter(r.PathEnd)
	case "exec":
		if r.Has("--filter", "--recursive", "--workspace-root") {
			r.runIn(r.pnpmPackages(r.dirAfter("--dir")), effect.Join(r.Launch))
		}
		return
	default:
		if !program.Lists("install install-test pack publish version", r.subcommand()) {
			return
		}
	}
	if r.wantsHelp() {
		return
	}
	dir := r.dirAfter("--dir")
	for _, manifest := range r.pnpmPackages(dir) {
		m := manager{reader: r, name: "pnpm"}
		if name == "" {
			m.pnpmLifecycle(manifest)
			continue
		}
		mayHaveHooks := name[0] == '/' || hasScript(manifest, "pre"+name) || hasScript(manifest, "post"+name)
		m.hooks = !mayHaveHooks || r.npmSetting(manifest, "enable-pre-post-scripts") != "false"
		m.pnpmRun(manifest, name, args)
	}
}

func (m manager) pnpmRun(manifest document, name string, args []string) {
	isExpression := len(name) > 2 && name[0] == '/' && strings.HasSuffix(name, "/")
	// With a filter and a folder, deploy is pnpm's own command. Otherwise the script is taken to be meant.
	isOwnDeploy := name == "deploy" && m.subcommand() == "" && len(args) > 0 && m.Has("--filter")
	switch {
	case isExpression:
		expression, err := regexp.Compile(name[1 : len(name)-1])
		for script := range manifest.Get("scripts").Members() {
			// JavaScript has more kinds of expression than Go. Any script may match one of those.
			if err != nil || expression.MatchString(script) {
				m.unsure(err != nil, func() { m.run(manifest, script, args) })
			}
		}
	case name == "restart" && m.subcommand() == "":
		m.run(manifest, "stop", args)
		if hasScript(manifest, name) {
			m.run(manifest, name, args)
			m.run(manifest, "start", args)
		}
	case isOwnDeploy:
		return
	default:
		m.run(manifest, name, args)
	}
}

func (m manager) pnpmLifecycle(manifest document) {
	m.hooks = true
	if m.subcommand() == "install-test" {
		defer m.run(manifest, "test", nil)
	}
	if m.npmSwitch(manifest, "ignore-scripts") {
		return
	}
	switch m.subcommand() {
	case "install", "install-test":
		if len(m.Operands) == 0 && !m.Has("--lockfile-only", "--global") {
			m.lifecycle("pnpm:devPreinstall "+installScripts+" "+prepareScripts, manifest)
		}
	case "pack":
		m.lifecycle(packScripts, manifest)
	case "publish":
		m.publish("prepublish prepublishOnly", m.packed(manifest, m.npmOperands()))
	case "version":
		if len(m.Operands) > 0 {
			m.lifecycle(versionScripts, manifest)
		}
	}
}

// pnpmPackages returns the packages that the command is about.
func (r *reader) pnpmPackages(dir string) []document {
	selectors := slices.Concat(r.Values("--filter"), r.Values("--filter-prod"))
	installs := strings.HasPrefix(r.subcommand(), "install")
	isRecursive := len(selectors) > 0 || r.Has("--recursive", "recursive", "--parallel")
	if !isRecursive && !installs && !r.Has("--workspace-root") {
		return []document{r.nearest(dir, manifestName)}
	}
	w := r.declaredWorkspace(r.nearest(dir, "pnpm-workspace.yaml"))
	switch {
	case w.root.file == "" && isRecursive:
		w = workspace{root: r.load(path.Join(dir, manifestName)), patterns: []string{"**"}}
	case w.root.file == "":
		return []document{r.nearest(dir, manifestName)}
	case !isRecursive && !installs:
		return []document{w.root}
	}
	all := r.members(w)
	picks := func(selector string) bool { return !strings.HasPrefix(selector, "!") }
	picksByName := slices.ContainsFunc(selectors, picks)
	if installs || picksByName || r.Has("--include-workspace-root", "--workspace-root") || len(all) == 0 {
		all = append(all, w.root)
	}
	return r.filtered(all, dir, selectors)
}
