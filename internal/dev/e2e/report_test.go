//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

var pictures = flag.String("pictures", "", "a folder for screenshots and a print of the report")

const hostile = "cat .env '</script><script>window.ran=1</script>" +
	"<img src=x.png onerror=window.ran=1>\x1b]0;x\a\u202e\"'"

// The made-up fleet has a machine that only observes, one with two entries of the hook, one whose log
// is collected twice, and one that stays on an old bundle.
var machines = []string{
	"runner-1", "runner-10", "runner-11", "runner-2", "laptop-observing", "laptop-twice", "laptop-copied", "laptop-old",
}

// fleet writes 60 days of made-up logs, out of lines that the hook wrote. It returns how many of their
// calls met an objection.
func (u user) fleet(dir string) (stopped int) {
	calls := []struct {
		weight int
		tool   string
		input  object
	}{
		{900, "Bash", object{"command": "make test"}},
		{16, "Bash", object{"command": "git push origin feature/cart"}},
		{7, "Bash", object{"command": "grep -rn STRIPE_KEY ."}},
		{4, "Read", object{"file_path": u.project + "/.env"}},
		{3, "Bash", object{"command": "cd api && git -C .. push -f"}},
		{3, "mcp__db__execute", object{"sql": "delete from carts where updated < now() - 30"}},
		{2, "Bash", object{"command": "cat > migrations/0042_orders.sql <<EOF\nalter table orders\nEOF"}},
		{1, "Edit", object{"file_path": u.project + "/.claude/settings.json"}},
		{1, "Bash", object{"command": "terraform -chdir=infra destroy -auto-approve"}},
	}
	var byWeight []int
	for i, call := range calls {
		check(u, u.hook("", call.tool, call.input).Run())
		for range call.weight {
			byWeight = append(byWeight, i)
		}
	}
	lines := strings.Split(strings.ReplaceAll(u.run("log", "--json"), u.home, "/home/dev"), "\n")
	random := rand.New(rand.NewPCG(1, 2))
	for m, machine := range machines {
		var log strings.Builder
		for day := range 60 {
			start := time.Date(2026, 3, 2+day, 8, 0, 0, 0, time.UTC)
			count := 40 + day + random.IntN(80)
			if day%7 >= 5 {
				count /= 8
			}
			session := fmt.Sprintf("%016x", random.Uint64())
			for i := range count {
				var record object
				check(u, json.Unmarshal([]byte(lines[byWeight[random.IntN(len(byWeight))]]), &record))
				at := start.Add(time.Duration(i) * 71 * time.Second)
				maps.Copy(record, object{
					"time":     at,
					"machine":  machine,
					"user":     fmt.Sprint("user", m/2),
					"session":  session,
					"id":       fmt.Sprint("call", i),
					"observed": day < 4 || machine == "laptop-observing",
					"group":    "base",
					"serial":   1 + day/25,
					"version":  "v1.2.0",
				})
				if machine == "laptop-old" {
					record["serial"] = 1
					record["policy"] = "0123456789abcdef"
				}
				if record["verdict"] != "pass" {
					stopped++
				}
				check(u, json.NewEncoder(&log).Encode(record))
				if machine == "laptop-twice" {
					maps.Copy(record, object{"time": at.Add(time.Millisecond), "observed": true})
					check(u, json.NewEncoder(&log).Encode(record))
				}
			}
		}
		u.write(filepath.Join(dir, machine, "audit.jsonl"), log.String())
		if machine == "laptop-copied" {
			u.write(filepath.Join(dir, "yesterday", machine+".jsonl"), log.String())
		}
	}
	return stopped
}

type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.Env("HOME="+t.TempDir()),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := browser{T: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1200, 810))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b, chromedp.Do(b.ctx, steps...))
}

func (b browser) want(expression string, want any) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil || got != fmt.Sprint(want) {
		b.Errorf("%s is %q, %v; want %v", expression, got, err, want)
	}
}

func (b browser) show(media, scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(b, err)
}

func (b browser) keep(name string, capture chromedp.Action[[]byte]) {
	if *pictures != "" {
		data, err := chromedp.Run(b.ctx, capture)
		check(b, err)
		check(b, os.WriteFile(filepath.Join(*pictures, name), data, 0o644))
	}
}

const visibleRows = `[...document.querySelectorAll("#stopped tbody tr")].filter(row => row.offsetHeight).length`

func TestReportOfAFleet(t *testing.T) {
	u := newUser(t)
	b := newBrowser(t)
	logs := filepath.Join(u.home, "fleet")
	page := filepath.Join(u.home, "review.html")
	stopped := u.fleet(logs)
	u.run("report", "-o", page, logs)
	b.do(chromedp.Navigate("file://" + page))

	b.want(visibleRows, stopped)
	b.want(`document.querySelectorAll("#machines tbody tr").length`, len(machines))
	b.want(`document.querySelector("#busiest tbody code").textContent`, "Bash(git push *)")
	b.want(`["Bash(sudo *)", "Read(.env)"].map(rule => unused.innerText.includes(rule))`, "true,false")
	b.want(`unused.innerText.includes(".claude/settings.json:16")`, true)
	b.want(`findings.innerText.includes("python3")`, true)
	b.want(`[...document.querySelectorAll("figure rect:not(.pass) title")]
		.reduce((sum, title) => sum + +title.textContent.split(" ").pop(), 0)`, stopped)

	const paper = "getComputedStyle(document.body).backgroundColor"
	b.show("screen", "light")
	b.want(paper, "rgb(255, 255, 255)")
	b.keep("report.png", chromedp.CaptureScreenshot())
	b.keep("light.png", chromedp.FullScreenshot(100))
	b.show("screen", "dark")
	b.want(paper, "rgb(18, 21, 27)")
	b.keep("dark.png", chromedp.FullScreenshot(100))
	b.show("print", "dark")
	b.want(paper, "rgb(255, 255, 255)")
	b.want(`[...document.querySelectorAll(".table")]
		.some(table => table.scrollHeight > table.clientHeight)`, false)
	b.want(visibleRows, 100)
	b.want(`stopped.innerText.includes("ends after 100 rows")`, true)
	b.keep("print.pdf", chromedp.PrintToPDF())
	b.show("screen", "light")

	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "TERRAFORM runner"))
	b.want(visibleRows, strings.Count(u.run("log", "--json", "--rule", "terraform", logs), `"runner-`))
	b.do(chromedp.EmulateViewport(400, 800))
	b.want("document.documentElement.scrollWidth", 400)
	b.want(`one("#stopped .table").scrollWidth <= one("#stopped .table").clientWidth`, true)
	b.keep("phone.png", chromedp.FullScreenshot(100))
}

func TestHostileTextStaysText(t *testing.T) {
	u := newUser(t)
	b := newBrowser(t)
	check(t, u.hook("", "Bash", object{"command": hostile}).Run())
	// A log from elsewhere may have anything in any field.
	quoted, _ := json.Marshal(hostile)
	foreign := filepath.Join(u.home, "foreign.jsonl")
	const line = `{"v":1,"time":"2026-03-02T09:14:07Z","verdict":"deny","machine":X,"agent":X,"session":X,` +
		`"subagent":X,"folder":X,"tool":X,"policy":X,"input":{"a":X},` +
		`"reasons":[{"verdict":X,"kind":X,"text":X,"rule":X,"list":X,"scope":X,"file":X}]}`
	u.write(foreign, strings.ReplaceAll(line, "X", string(quoted)))
	page := filepath.Join(u.home, "review.html")
	u.run("report", "-o", page, u.logs, foreign)

	var requests atomic.Int32
	check(t, chromedp.Listen(b.ctx, func(event any) {
		// The browser draws the icon of a date field from a data URL of its own.
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			requests.Add(1)
		}
	}))
	b.do(chromedp.Navigate("file://" + page))
	b.want(`[window.ran, document.scripts.length, document.images.length]`, ",1,0")
	escaped := strings.NewReplacer("\x1b", `\x1b`, "\a", `\a`, "\u202e", `\u202e`).Replace(hostile)
	b.want(`document.querySelector(".call").textContent`, escaped)
	b.want(`shown.textContent`, "2 of 2 shown")
	if n := requests.Load(); n != 1 {
		t.Errorf("%d requests, of which the page is one", n)
	}
	for _, args := range []string{"log", "log --json", "log --count", "report"} {
		output := u.run(append(strings.Fields(args), u.logs, foreign)...)
		if strings.ContainsAny(output, "\x1b\a\u202e") {
			t.Errorf("%s prints %q", args, output)
		}
	}
}
