package tasks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// npm takes every option before a -- for itself, wherever it is.
func (r *reader) npm() {
	const commands = "run test start stop restart install ci install-test install-ci-test rebuild pack publish version"
	if r.subcommand() == "exec" && r.Has("--workspace", "--workspaces") {
		r.runIn(r.npmPackages(r.nearest(r.dirAfter("--prefix"), manifestName)), effect.Join(r.Launch))
	}
	if !program.Lists(commands, r.subcommand()) || r.wantsHelp() || r.Has("-v", "--version") {
		return
	}
	manifest := r.nearest(r.Dir, manifestName)
	if r.Has("--prefix") {
		manifest = r.loadFirst(r.dirAfter("--prefix"), manifestName)
	}
	operands := r.npmOperands()
	isLifecycle := !program.Lists("run test start stop restart", r.subcommand())
	m := manager{reader: r, name: "npm", env: r.npmSettings()}
	m.hooks = !r.npmSwitch(manifest, "ignore-scripts")
	for _, each := range r.npmPackages(manifest) {
		if isLifecycle && m.hooks {
			m.npmLifecycle(each, operands)
		}
		switch r.subcommand() {
		case "run":
			if len(operands) > 0 {
				m.run(each, operands[0], operands[1:])
			}
		case "restart":
			m.restart(each, operands)
		case "test", "start", "stop":
			m.run(each, r.subcommand(), operands)
		case "install-test", "install-ci-test":
			m.run(each, "test", nil)
		}
	}
}

// npmLifecycle holds for a dry run too, which runs the same scripts.
func (m manager) npmLifecycle(manifest document, operands []string) {
	switch m.subcommand() {
	case "install", "ci", "install-test", "install-ci-test":
		if len(operands) == 0 && !m.Has("--global") {
			m.lifecycle(installScripts+" prepublish "+prepareScripts, manifest)
			m.lifecycle(installScripts+" prepare", m.members(packageWorkspace(manifest))...)
		}
	case "rebuild":
		if len(operands) == 0 {
			m.lifecycle(installScripts, manifest)
		}
	case "pack":
		m.lifecycle(packScripts, m.packed(manifest, operands))
	case "publish":
		m.lifecycle(publishScripts, m.packed(manifest, operands))
	case "version":
		if len(operands) > 0 {
			m.lifecycle(versionScripts, manifest)
		}
	}
}

// packed returns the package that pack or publish is given. An archive or a package of the registry has no folder.
func (r *reader) packed(manifest document, operands []string) document {
	if len(operands) == 0 {
		return manifest
	}
	return r.loadFirst(r.within(r.Dir, operands[0]), manifestName)
}

// npmOperands leaves out a true or false that follows a switch.
func (r *reader) npmOperands() (operands []string) {
	for _, operand := range r.Operands {
		followsSwitch := slices.ContainsFunc(r.Options, func(o program.Option) bool {
			return o.Index == operand.Index-1 && o.Role == ""
		})
		if !followsSwitch || !program.Lists("true false", operand.Text) {
			operands = append(operands, operand.Text)
		}
	}
	return operands
}

// npmValue returns the setting that an option makes, such as dry_run and true.
func (r *reader) npmValue(option program.Option) (name, value string) {
	for spelling := range strings.SplitSeq(option.Spellings, "|") {
		if len(spelling) > len(name) {
			name = spelling
		}
	}
	name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_")
	name, isNegated := strings.CutPrefix(name, "no_")
	isFollowedByFalse := option.Index+1 < len(r.Words) && r.Words[option.Index+1] == "false"
	switch {
	case option.Role != "":
		return name, option.Text
	case isNegated || isFollowedByFalse:
		return name, "false"
	default:
		return name, "true"
	}
}

// npmSettings returns the npm_config variables by which scripts see the options.
func (r *reader) npmSettings() (env []string) {
	for _, option := range r.Options {
		if !option.Unlisted && !option.In("--dry-run --ignore-scripts --force --tag --otp --message") {
			continue
		}
		name, value := r.npmValue(option)
		if value == "false" {
			value = ""
		}
		env = append(env, "npm_config_"+name+"="+value)
	}
	return env
}

// npmSwitch reads a setting from the options, the environment and then the project's .npmrc.
func (r *reader) npmSwitch(manifest document, setting string) bool {
	return r.npmSetting(manifest, setting) == "true"
}

func (r *reader) npmSetting(manifest document, setting string) string {
	variable := strings.ReplaceAll(setting, "-", "_")
	for _, option := range slices.Backward(r.Options) {
		name, value := r.npmValue(option)
		if strings.TrimPrefix(name, "config.") == variable {
			return value
		}
	}
	variable = "npm_config_" + variable
	if value := cmp.Or(r.getenv(variable), r.getenv(strings.ToUpper(variable))); value != "" {
		return value
	}
	if !manifest.exists() {
		return ""
	}
	// This is no followed file: a Read rule often covers it, and nothing of it is shown.
	text, _ := fromDisk(r.Machine)(path.Join(manifest.dir(), ".npmrc"))
	value := ""
	for line := range strings.Lines(strings.TrimPrefix(text, jsondoc.BOM)) {
		if name, given, _ := strings.Cut(line, "="); strings.TrimSpace(name) == setting {
			value = strings.TrimSpace(given)
		}
	}
	return value
}

// npmPackages returns the packages that the options about workspaces pick.
func (r *reader) npmPackages(manifest document) (picked []document) {
	wanted := r.Values("--workspace")
	if len(wanted) == 0 && !r.Enabled("--workspaces") {
		return []document{manifest}
	}
	w := r.enclosingWorkspace(manifest.dir())
	if len(wanted) == 0 && w.root.file != manifest.file {
		return []document{manifest}
	}
	if r.Has("--include-workspace-root") {
		picked = append(picked, w.root)
	}
	for _, member := range r.members(w) {
		isWanted := func(word string) bool {
			dir := r.within(manifest.dir(), word)
			return r.mayBe(word) || word == member.Get("name").Str() || machine.Within(dir, member.dir())
		}
		if len(wanted) == 0 || slices.ContainsFunc(wanted, isWanted) {
			picked = append(picked, member)
		}
	}
	return picked
}
