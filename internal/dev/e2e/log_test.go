//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestTenThousandHooksWithKillsAndRotations(t *testing.T) {
	const hooks, calls = 64, 10_000
	u := newUser(t)
	// Long lines fill several files.
	command := "true" + strings.Repeat(" "+strings.Repeat("x", 150), 24)
	var finished [calls]bool
	var running sync.WaitGroup
	for first := range hooks {
		running.Go(func() {
			took := time.Millisecond
			for i := first; i < calls; i += hooks {
				hook := u.hook(strconv.Itoa(i), "Bash", object{"command": command})
				start := time.Now()
				if err := hook.Start(); err != nil {
					t.Error(err)
					return
				}
				isKilled := i%10 == 9
				if isKilled {
					time.AfterFunc(rand.N(took), func() { _ = hook.Process.Kill() }) // It may have ended.
				}
				err := hook.Wait()
				finished[i] = err == nil
				took = time.Since(start)
				if !isKilled && err != nil {
					t.Errorf("call %d: %v", i, err)
				}
			}
		})
	}
	running.Wait()
	// One more hook removes any part of a line that the last kill has left.
	check(t, u.hook("0", "Bash", object{"command": "true"}).Run())

	files, _ := filepath.Glob(filepath.Join(u.logs, "*.jsonl"))
	lines := [calls]int{0: -1} // That last hook adds a line to call 0.
	killed := 0
	for _, name := range files {
		data, err := os.ReadFile(name)
		check(t, err)
		for line := range strings.Lines(string(data)) {
			var record struct {
				ID int `json:"id,string"`
			}
			if err := json.Unmarshal([]byte(line), &record); err != nil || !strings.HasSuffix(line, "\n") {
				t.Fatalf("%s: %v: %s", name, err, line)
			}
			lines[record.ID]++
		}
	}
	for i, n := range lines {
		if n > 1 || (finished[i] && n != 1) {
			t.Errorf("call %d has %d lines", i, n)
		}
		if !finished[i] {
			killed++
		}
	}
	t.Logf("%d files, %d hooks killed", len(files), killed)
	if len(files) < 3 || killed == 0 {
		t.Error("that tries too little")
	}
}

// writeLongLog writes lines from 50 machines, of which one in five is denied by one of a few rules.
func writeLongLog(t *testing.T, file string, lines int) {
	const denied = `"deny","reasons":[{"verdict":"deny","kind":"rule","rule":"Bash(tool%d *)","list":"deny",` +
		`"scope":"user","file":"/h/s.json","line":3}]`
	const line = `{"v":1,"time":%q,"verdict":%s,"machine":"m%d","agent":"claude","session":"s%d","folder":"/p",` +
		`"tool":"Bash","input":{"command":"cat f%[4]d"},"reads":["/p/f%[4]d"]}` + "\n"
	out, err := os.Create(file)
	check(t, err)
	buffered := bufio.NewWriter(out)
	for i := range lines {
		verdict := `"pass"`
		if i%5 == 0 {
			verdict = fmt.Sprintf(denied, i%300)
		}
		at := time.Unix(1_770_000_000+int64(i)*20, 0).UTC()
		fmt.Fprintf(buffered, line, at.Format(time.RFC3339), verdict, i%50, i)
	}
	check(t, buffered.Flush())
	check(t, out.Close())
}

func TestAMillionLinesInLittleMemory(t *testing.T) {
	u := newUser(t)
	file := filepath.Join(u.home, "big.jsonl")
	peaks := func(lines int) (megabytes []float64) {
		writeLongLog(t, file, lines)
		for _, args := range []string{"log", "log --json", "log --count", "log --path .env", "report"} {
			command := u.command(append(strings.Fields(args), file)...)
			start := time.Now()
			peak := exec.Command(filepath.Join(bin, "peak"), command.Args...)
			peak.Dir = command.Dir
			peak.Env = command.Env
			output, err := peak.Output()
			check(t, err)
			bytes, err := strconv.ParseFloat(string(output), 64)
			check(t, err)
			t.Logf("%d lines: %s: %.0f MB, %v", lines, args, bytes/1e6, time.Since(start).Round(time.Millisecond))
			megabytes = append(megabytes, bytes/1e6)
		}
		return megabytes
	}
	few := peaks(50_000)
	many := peaks(1_000_000)
	for i := range few {
		// To count a line once, its hash is kept. The smallest record would be ten times that.
		if many[i] > few[i]+64 {
			t.Errorf("memory grows from %.0f to %.0f MB", few[i], many[i])
		}
	}
}

func TestFollowAcrossARotation(t *testing.T) {
	u := newUser(t)
	call := func(id string) { check(t, u.hook(id, "Bash", object{"command": "make " + id}).Run()) }
	call("before")
	follower := u.command("log", "--follow")
	out, err := follower.StdoutPipe()
	check(t, err)
	check(t, follower.Start())
	defer func() {
		_ = follower.Process.Kill()
		_ = follower.Wait()
	}()
	defer time.AfterFunc(time.Minute, func() { _ = follower.Process.Kill() }).Stop()
	lines := bufio.NewScanner(out)
	want := func(id string) {
		if !lines.Scan() || !strings.Contains(lines.Text(), "make "+id) {
			t.Fatalf("got %q, want %s", lines.Text(), id)
		}
	}
	want("before")
	call("evening")
	u.endDay()
	call("morning")
	want("evening")
	want("morning")
}

// endDay makes the next hook rotate the log.
func (u user) endDay() {
	check(u, os.Chtimes(filepath.Join(u.logs, "audit.jsonl"), time.Time{}, time.Now().AddDate(0, 0, -1)))
}
