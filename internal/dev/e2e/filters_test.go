//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// choose sets a field as a reader does. A list takes the text of one of its options.
func (b browser) choose(id, value string) {
	b.Helper()
	b.want(fmt.Sprintf(`(() => {
		const field = document.getElementById(%q), value = %q;
		field.value = field.options ? [...field.options].find(option => option.text === value).value : value;
		return ["input", "change"].every(name => field.dispatchEvent(new Event(name, {bubbles: true})));
	})()`, id, value), true)
}

// These put what the page shows into the words of log --count.
const (
	shownTotals = `"Calls: " + scope.textContent.split(" ")[0].replaceAll(",", "") + " (" + all(".tiles b")
		.map((tile, i) => tile.textContent.replaceAll(",", "") + " " +
			["deny", "ask", "error", "only observed", "allow", "pass"][i])
		.filter(text => !text.startsWith("0 ")).join(", ") + ")"`
	shownRules = `all("#busiest tbody tr:not([hidden])")
		.map(row => (one("code", row)?.textContent ?? "(guard)") + " " +
			all(".n", row).map(cell => cell.textContent.replaceAll(",", "")).join(" "))
		.sort().join("; ")`
	shownMachines = `all("#machines tbody tr:not([hidden]) td:first-child").map(cell => cell.textContent)`
	// The machines' rows and the chart's bars each add up to the calls that the page names.
	sumsAgree = `[all("#machines tbody tr:not([hidden]) td:nth-child(2)"), all("figure rect title")]
		.map(cells => sum(cells.map(cell => +cell.textContent.split(" ").pop().replaceAll(",", ""))))
		.every(calls => scope.textContent.startsWith(formatted(calls) + " "))`
)

// agreesWithLog holds the page to what log --count says under some flags.
func (b browser) agreesWithLog(u user, logs string, flags ...string) {
	b.Helper()
	args := append([]string{"log", "--count", logs}, flags...)
	totals, _, _ := strings.Cut(u.run(args...), "\n")
	b.want(shownTotals, totals)
	var rules []string
	for line := range strings.Lines(u.run(append(args, "--json")...)) {
		var count object
		check(b, json.Unmarshal([]byte(line), &count))
		rules = append(rules, fmt.Sprint(count["rule"], " ", count["calls"], count["observed"], count["also_matched"]))
	}
	slices.Sort(rules)
	b.want(shownRules, strings.Join(rules, "; "))
	b.want(sumsAgree, true)
}

func TestFiltersCountAsTheLogDoes(t *testing.T) {
	u := newUser(t)
	b := newBrowser(t)
	logs := filepath.Join(u.home, "fleet")
	page := filepath.Join(u.home, "review.html")
	u.fleet(logs)
	u.run("report", "-o", page, logs)
	b.do(chromedp.Navigate("file://" + page))
	b.agreesWithLog(u, logs)
	const badges = `all("#machines tr:not([hidden]) li:not([hidden], .earlier) .badge")
		.map(badge => badge.closest("tr").cells[0].textContent + " " + badge.textContent)`
	b.want(badges, "laptop-observing observing,laptop-old behind serial 3")
	b.want(`[observing.innerText, behind.innerText].map(text => text.split(" ")[0])`, "1,1")

	lastWeek := []string{"--since", "2026-04-24T00:00:00Z"}
	b.choose("period", "Last 7 days of the log")
	b.want(`scope.textContent.split(" on ")[1]`, "8 machines, from 2026-04-24 to 2026-04-30 UTC.")
	b.agreesWithLog(u, logs, lastWeek...)
	for _, machine := range machines {
		b.choose("machine", machine)
		b.want(shownMachines, machine)
		flags := append([]string{"--machine", machine}, lastWeek...)
		b.agreesWithLog(u, logs, flags...)
		if !strings.HasPrefix(machine, "laptop-") { // The log lists a doubled line twice.
			lines := u.run(append([]string{"log", "--json", "--verdict", "deny,ask", logs}, flags...)...)
			b.want(visibleRows, strings.Count(lines, "\n"))
		}
	}

	// In its first days the whole fleet only observed.
	b.choose("machine", "Every machine")
	b.choose("from", "2026-03-02")
	b.choose("to", "2026-03-04")
	firstDays := []string{"--until", "2026-03-05T00:00:00Z"}
	b.agreesWithLog(u, logs, firstDays...)
	b.want(`observing.innerText.split(" ")[0]`, len(machines))

	// What the fields show after Back is what is applied.
	b.choose("machine", "runner-1")
	b.do(chromedp.Navigate("about:blank"), chromedp.NavigateBack())
	b.do(chromedp.WaitVisible(chromedp.CSS("#machines tbody tr[hidden] ~ tr:not([hidden])")))
	b.agreesWithLog(u, logs, append(firstDays, "--machine", "runner-1")...)
}
