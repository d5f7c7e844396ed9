// Command release builds what a release consists of: static archives for each platform,
// Linux packages and their checksums. The same commit always gives the same bytes.
//
//	go run ./internal/dev/release [-o dist] [-only linux/amd64] v1.2.3
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

const (
	module   = "github.com/guardrail/guardrail"
	commands = module + "/cmd/..."
)

// programs are the binaries of a release. They are installed in one folder.
var programs = []string{machine.MainProgram, machine.HookProgram}

// file is one member of an archive.
type file struct {
	name string
	data []byte
	mode int64
}

// The modes of files.
const (
	plain      = 0o644
	executable = 0o755
)

func plainFile(name string, data []byte) file { return file{name: name, data: data, mode: plain} }

func main() {
	dir := flag.String("o", "dist", "the `folder` to write to")
	only := flag.String("only", "", "build only this `os/arch`")
	flag.Parse()
	if err := release(flag.Arg(0), *dir, *only); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(tag, dir, only string) error {
	if !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$`).MatchString(tag) {
		return errors.New("give the version, as in v1.2.3")
	}
	docs, err := documents(tag)
	if err != nil {
		return err
	}
	var outputs []file
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			if only != "" && only != goos+"/"+arch {
				continue
			}
			packages, err := pack(tag, goos, arch, docs)
			if err != nil {
				return fmt.Errorf("%s/%s: %w", goos, arch, err)
			}
			outputs = append(outputs, packages...)
		}
	}
	if len(outputs) == 0 {
		return fmt.Errorf("%s is not released", only)
	}
	var sums []byte
	for _, output := range outputs {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(output.data), output.name)
	}
	fmt.Printf("%s", sums)
	return writeAll(dir, append(outputs, plainFile("checksums.txt", sums)))
}

// pack builds one platform's binaries, and returns the packages that hold them.
func pack(tag, goos, arch string, docs []file) ([]file, error) {
	env := []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + arch}
	binaries, err := build(tag, goos, env)
	if err != nil {
		return nil, err
	}
	notices, err := licences(env)
	if err != nil {
		return nil, err
	}
	number := strings.TrimPrefix(tag, "v")
	base := fmt.Sprintf("guardrail_%s_%s_%s", number, goos, arch)
	files := slices.Concat(binaries, []file{notices}, docs)
	if goos == "windows" {
		archive, err := zipped(files)
		return []file{plainFile(base+".zip", archive)}, err
	}
	archive, err := tarred(files)
	packages := []file{plainFile(base+".tar.gz", archive)}
	if goos != "linux" || err != nil {
		return packages, err
	}
	more, err := linuxPackages(number, arch, files)
	return append(packages, more...), err
}

// build returns the programs' binaries, each of which knows its version.
func build(tag, goos string, env []string) ([]file, error) {
	dir, err := os.MkdirTemp("", "guardrail-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	linkerFlags := "-s -w -X " + module + "/internal/base/version.release=" + tag
	_, err = goTool(env, "build", "-trimpath", "-buildvcs=false", "-ldflags", linkerFlags, "-o", dir, commands)
	if err != nil {
		return nil, err
	}
	var binaries []file
	for _, name := range programs {
		if goos == "windows" {
			name += ".exe"
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		binaries = append(binaries, file{name: name, data: data, mode: executable})
	}
	return binaries, nil
}

func goTool(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), err
}

func writeAll(dir string, files []file) error {
	err := os.MkdirAll(dir, 0o755)
	for _, f := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, f.name), f.data, os.FileMode(f.mode)))
	}
	return err
}
