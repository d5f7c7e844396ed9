package standard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/extension"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
)

// Plugin is a standard as a marketplace with one plugin.
type Plugin struct {
	Files bundle.Files
	// ID is what "claude plugin install" takes.
	ID, Version string
	// Left is what the standard has and a plugin cannot carry.
	Left []string
}

// Plugin builds the plugin. Its hook runs the guardrail on the PATH, unless binary names another.
func (s *Standard) Plugin(binary string, options hookconfig.HookOptions) (*Plugin, error) {
	if options.Watch {
		return nil, errWatchInPlugin
	}
	if binary != "" {
		if err := checkBinary(&machine.Machine{OS: "linux"}, binary); err != nil {
			return nil, err
		}
	}
	setup := install.Setup{Scope: rule.Plugin, HookOptions: options}
	all := withGuard(s.settings(), "linux", cmp.Or(binary, "guardrail"), setup)
	files := s.pluginFiles(all)
	manifest := s.manifest()
	files[extension.ManifestFile] = pretty(manifest)
	version := versionOf(manifest, files)
	manifest["version"] = version
	files[extension.ManifestFile] = pretty(manifest)

	market := s.Name
	if s.Group != Base {
		market += "-" + s.Group
	}
	dir := path.Join("plugins", s.Name)
	plugin := &Plugin{Files: bundle.Files{}, ID: s.Name + "@" + market, Version: version, Left: s.leftBehind(all)}
	plugin.Files[extension.CatalogFile] = pretty(object{
		"name":     market,
		"owner":    manifest["author"],
		"metadata": only(manifest, "description"),
		"plugins":  []any{object{"name": s.Name, "source": "./" + dir, "description": manifest["description"]}},
	})
	for name, file := range files {
		plugin.Files[path.Join(dir, name)] = file
	}
	return plugin, nil
}

// pluginFiles returns all of the plugin but its manifest.
func (s *Standard) pluginFiles(settings object) bundle.Files {
	files := s.within(slices.Concat(extensionDirs, scriptDirs)...)
	// In a plugin even a README among the subagents would load as one, with every tool.
	for name := range s.within("agents") {
		if path.Ext(name) == ".md" && !s.readAgent(name).Loads() {
			delete(files, name)
		}
	}
	files[hooksFile] = pretty(object{"hooks": settings["hooks"]})
	if len(s.servers()) > 0 {
		files[serversFile] = bundle.File{Data: s.serversFile()}
	}
	carried := only(settings, "agent")
	carried["permissions"] = only(member(settings, "permissions"), "deny", "ask")
	files[settingsFile] = pretty(withBlock(carried, only(member(settings, block.Key), "deny", "ask", "waive")))
	return files
}

func (s *Standard) manifest() object {
	defaults := object{"description": "The " + s.Name + " standard for Claude Code", "author": object{"name": s.Name}}
	return overlay(defaults, s.merged(extension.ManifestFile))
}

// versionOf ends the manifest's version in a hash of the files, since Claude Code updates a
// plugin only when its version changes.
func versionOf(manifest object, files bundle.Files) string {
	written, _ := manifest["version"].(string)
	release, _, _ := strings.Cut(cmp.Or(written, "0.0.0"), "+")
	return release + "+" + fingerprint(files)
}

func only(from object, keys ...string) object {
	kept := object{}
	for _, key := range keys {
		if value, ok := from[key]; ok {
			kept[key] = value
		}
	}
	return kept
}

func fingerprint(files bundle.Files) string {
	hash := sha256.New()
	for _, name := range files.Names() {
		fmt.Fprintf(hash, "%q %t %d %s", name, files[name].Executable, len(files[name].Data), files[name].Data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:4])
}

func (s *Standard) leftBehind(all object) (left []string) {
	add := func(prefix string, from object, carried ...string) {
		for _, key := range slices.Sorted(maps.Keys(from)) {
			if !slices.Contains(carried, key) {
				left = append(left, prefix+key)
			}
		}
	}
	add("permissions.", member(all, "permissions"), "deny", "ask")
	add(block.Key+".", member(all, block.Key), "deny", "ask", "waive")
	add("", all, "$schema", "agent", "hooks", "permissions", block.Key)
	for _, name := range s.within("agents").Names() {
		fields := s.readAgent(name).Fields.Map()
		add(name+": ", only(fields, "permissionMode", "hooks", "mcpServers"))
	}
	return left
}
