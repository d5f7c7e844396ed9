//go:build linux && (amd64 || arm64)

package prefix_test

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/cli"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

//go:embed testdata
var scripts embed.FS

// TestMain also plays guardrail and the scripts' helpers, by the name that it is started under.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "guardrail":
		process := cli.Process{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Exit: os.Exit}
		os.Exit(cli.Run(machine.OfProgram(), os.Args[1:], process))
	case "listening":
		panic(jailtest.ExecUnderListener(os.Args[1:]))
	case "prefix-in":
		doc, _ := jsondoc.Parse("", []byte(os.Args[1]))
		fmt.Println(doc.Get("env", hookconfig.PrefixVariable).Str())
		return
	}
	os.Exit(m.Run())
}

// TestScripts runs each of testdata/*.sh after testdata/common.bash, in a home of its own inside the jail.
func TestScripts(t *testing.T) {
	if watch.InForce() {
		t.Skip("these tests are under a watch already, and Linux allows no second")
	}
	if !jailtest.Enter(t) {
		return
	}
	self, err := os.ReadFile("/proc/self/exe")
	err = errors.Join(err, os.Mkdir("/tmp/bin", 0o755), os.WriteFile("/tmp/bin/guardrail", self, 0o755))
	err = errors.Join(err, os.Link("/tmp/bin/guardrail", "/tmp/bin/listening"))
	err = errors.Join(err, os.Link("/tmp/bin/guardrail", "/tmp/bin/prefix-in"), os.CopyFS("/tmp", scripts))
	if err != nil {
		t.Fatal(err)
	}
	if said, err := exec.Command("/tmp/bin/guardrail", "run", "--", "true").CombinedOutput(); err != nil {
		t.Skipf("%v: %s", err, said)
	}
	files, _ := filepath.Glob("/tmp/testdata/*.sh")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			defer os.RemoveAll(machine.ManagedDirOf("linux")) // It is the jail's own.
			command := exec.CommandContext(t.Context(), "bash", "-c", ". /tmp/testdata/common.bash; . "+file)
			command.Env = []string{"HOME=/home/" + filepath.Base(file) + "'s home", "PATH=/tmp/bin:/usr/bin:/bin"}
			command.Env = append(command.Env, "GORACE=atexit_sleep_ms=0") // or every command takes a second
			if said, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, said)
			}
		})
	}
}
