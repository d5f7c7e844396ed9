//go:build linux && (amd64 || arm64)

package watch

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/seccomp"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/operation"
	"github.com/guardrail/guardrail/internal/policy"
)

const (
	// maxPrinted keeps the refusals of one command short: the agent pays for every word of them.
	maxPrinted = 8
	// maxLogged bounds the lines that one watch logs in an hour, which would otherwise push older ones out.
	maxLogged = 2000
)

// reporter tells the caller and the log what is refused.
type reporter struct {
	options Options
	judge   *operation.Judge
	// permits holds the answers about permits, by the digest of what was refused.
	permits permits
	// stderr is the command's standard error, until the command ends. printed holds what has been written to it.
	stderr  *os.File
	printed []string

	// seen holds what has been reported since a time. A search through PATH, or a retry, finds the same again.
	seen  map[finding]bool
	since time.Time
}

type finding struct {
	process seccomp.ID
	text    string
}

func newReporter(options Options, judge *operation.Judge) reporter {
	r := reporter{options: options, judge: judge, permits: permits{}}
	if fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0); err == nil {
		r.stderr = os.NewFile(uintptr(fd), "stderr")
	}
	return r
}

// endCall gives up the standard error, whose reader waits for its end.
func (r *reporter) endCall() {
	_ = r.stderr.Close() // It may be nil.
	r.stderr = nil
}

// refuses reports a result, and says whether its operation is to be refused.
func (r *reporter) refuses(t *seccomp.Thread, result operation.Result) bool {
	if len(result.Reasons) == 0 {
		if r.isNew(t, result.Process.Command()) {
			record := r.record(result, result.Exempted, "")
			record.Verdict = audit.Pass
			r.log(record)
		}
		return false
	}
	slices.SortStableFunc(result.Reasons, func(a, b policy.Reason) int { return int(a.Verdict) - int(b.Verdict) })
	text := describe(r.judge.Policy(), result)
	answer := r.consultPermits(result, text)
	if !r.isNew(t, text) {
		return !answer.Passes
	}
	if answer.Passes {
		r.log(r.record(result, result.Reasons, answer.Code))
		return false
	}
	r.log(r.record(result, asRefusals(result.Reasons), ""))
	r.print(t, text+advise(r.judge.Policy(), result, answer.Code))
	return true
}

// asRefusals returns reasons with the verdict that they have had. The log keeps each rule's own list.
func asRefusals(reasons policy.Reasons) policy.Reasons {
	refusals := slices.Clone(reasons)
	for i := range refusals {
		refusals[i].Verdict = rule.Deny
	}
	return refusals
}

// failure reports a call that is refused because it could not be judged.
func (r *reporter) failure(t *seccomp.Thread, err error) {
	name := "a program"
	if process, err := t.Process(); err == nil {
		name = "`" + process.Name + "`"
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	text := brief(fmt.Sprintf("stopped a system call of %s, which cannot be checked: %s", name, cause))
	if r.isNew(t, text) {
		r.log(audit.NewRecord(audit.Outcome{Host: r.options.Agent, Session: r.options.Session, Failure: text}))
		r.print(t, "guardrail: "+text+"\n")
	}
}

func (r *reporter) isNew(t *seccomp.Thread, text string) bool {
	if time.Since(r.since) > time.Hour {
		r.seen = map[finding]bool{}
		r.since = time.Now()
	}
	process, _ := t.Process() // One that has gone is the same as any other.
	key := finding{process: process.ID, text: text}
	if r.seen[key] || len(r.seen) == maxLogged {
		return false
	}
	r.seen[key] = true
	return true
}

func (r *reporter) record(result operation.Result, reasons policy.Reasons, permit string) audit.Record {
	record := audit.NewRecord(audit.Outcome{
		Host:    r.options.Agent,
		Session: r.options.Session,
		Request: result.Request,
		Reasons: reasons,
		Permit:  permit,
	})
	record.Mode = "" // The watch is the same in every mode, and does not know it.
	origin := result.Process.Origin()
	if origin == nil {
		origin = result.Process
	}
	record.Watched = audit.Command(origin.Request())
	return record
}

func (r *reporter) log(record audit.Record) {
	dir := r.judge.Policy().StateDir() // A process's own environment does not move the log.
	if r.options.NoLog || dir == "" {
		return
	}
	record.Stamp(r.judge.Policy().Machine)
	record.Observed = r.options.Observe
	_ = audit.At(dir).Append(record.Append(nil)) // An error is noted for doctor.
}

// print writes a refusal before its call is answered, so that it comes ahead of the program's own error.
func (r *reporter) print(t *seccomp.Thread, text string) {
	switch {
	case r.options.Observe:
		return
	case r.options.WholeAgent || r.stderr == nil:
		// An agent's own standard error does not reach its model, and that of an ended command nobody.
		if stderr, err := t.Stderr(); err == nil {
			write(stderr, text)
			_ = stderr.Close()
		}
	case len(r.printed) <= maxPrinted && !slices.Contains(r.printed, text):
		r.printed = append(r.printed, text)
		if len(r.printed) > maxPrinted {
			text = "guardrail: stopped more than is shown here; see guardrail log\n"
		}
		write(r.stderr, text)
	}
}

// write does not wait long for a full pipe, since every watched process waits meanwhile.
func write(file *os.File, text string) {
	const limit = 200 * time.Millisecond
	written := make(chan struct{})
	go func() {
		_, _ = file.WriteString(text) // The log has it too.
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(limit):
	}
}

func brief(text string) string { return redact.Brief(text, 300) }
