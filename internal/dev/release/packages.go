package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// nfpm is run as a tool, so that guardrail's module does not depend on its libraries.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0"

// packageFormats are those of Debian, Red Hat and Alpine.
var packageFormats = []string{"deb", "rpm", "apk"}

type object = map[string]any

// linuxPackages returns a package in each format for one architecture.
func linuxPackages(version, arch string, files []file) (packages []file, err error) {
	dir, err := os.MkdirTemp("", "guardrail-packages-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	contents, err := stage(dir, files)
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "nfpm.json")
	text, err := json.Marshal(packageConfig(version, arch, contents))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(config, text, plain); err != nil {
		return nil, err
	}
	for _, format := range packageFormats {
		name := fmt.Sprintf("guardrail_%s_%s.%s", version, arch, format)
		target := filepath.Join(dir, name)
		_, err := goTool(nil, "run", nfpm, "package", "--config", config, "--packager", format, "--target", target)
		if err != nil {
			return nil, fmt.Errorf("nfpm: %w", err)
		}
		data, err := os.ReadFile(target)
		if err != nil {
			return nil, err
		}
		packages = append(packages, plainFile(name, data))
	}
	return packages, nil
}

func packageConfig(version, arch string, contents []object) object {
	return object{
		"name":       "guardrail",
		"version":    version,
		"arch":       arch,
		"maintainer": "The guardrail authors",
		"section":    "devel",
		"priority":   "optional",
		"homepage":   "https://" + module,
		"license":    "MIT",
		"description": "guardrails for AI coding agents\n" +
			"Explains, tests and enforces Claude Code's permission settings, in Claude Code\nand in other agents.",
		"contents": contents,
		// These two keep the day and the machine out of the package.
		"mtime": modified.Format(time.RFC3339),
		"rpm":   object{"buildhost": "localhost"},
	}
}

// stage writes the files of an archive into a folder, and returns nfpm's list of where each is installed.
func stage(dir string, files []file) (contents []object, err error) {
	for i, f := range files {
		destination := "/usr/" + installedPath(f.name)
		if strings.HasSuffix(destination, ".gz") {
			f.data = gzipped(f.data)
		}
		source := filepath.Join(dir, fmt.Sprint("file", i))
		if err := os.WriteFile(source, f.data, fs.FileMode(f.mode)); err != nil {
			return nil, err
		}
		contents = append(contents, object{"src": source, "dst": destination, "file_info": object{"mode": f.mode}})
	}
	// A managed policy names one path for a whole fleet, however each machine got the binaries.
	for _, name := range programs {
		link := object{"type": "symlink", "src": "../../bin/" + name, "dst": "/usr/local/bin/" + name}
		contents = append(contents, link)
	}
	return contents, nil
}

// installedPath returns where a file of the archive goes, below /usr.
func installedPath(name string) string {
	if slices.Contains(programs, name) {
		return "bin/" + name
	}
	switch name {
	case "LICENSE":
		return "share/doc/guardrail/copyright"
	case "completions/guardrail.bash":
		return "share/bash-completion/completions/guardrail"
	case "completions/guardrail.fish":
		return "share/fish/vendor_completions.d/guardrail.fish"
	case "completions/_guardrail":
		return "share/zsh/vendor-completions/_guardrail"
	}
	if path.Dir(name) == "man" {
		return "share/man/man1/" + path.Base(name) + ".gz"
	}
	return "share/doc/guardrail/" + name
}
