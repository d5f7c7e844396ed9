// Package hookmain is one run of the hook: it reads the flags, answers a payload within a deadline,
// and logs what it did. Whatever goes wrong on the way blocks the call.
package hookmain

import (
	"fmt"
	"io"
	"os/signal"
	"syscall"
	"time"

	"github.com/guardrail/guardrail/internal/agent/protocol"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// The deadlines count from the start. Both are below the entry's timeout, on which some agents let the call run.
const (
	hookDeadline = 5 * time.Second
	logDeadline  = 8 * time.Second
)

// Process is what a run has of its process.
type Process struct {
	In       io.Reader
	Out, Err io.Writer
	// Exit ends the process at once, on a missed deadline or an interrupt.
	Exit func(status int)
}

// hook is one run.
type hook struct {
	options hookconfig.HookOptions
	machine *machine.Machine
	process Process
	start   time.Time
}

// Run answers one payload, and returns the exit status. args are the hook's flags.
func Run(m *machine.Machine, args []string, process Process) int {
	options, err := hookconfig.ParseHookOptions(args)
	h := &hook{options: options, machine: m, process: process, start: time.Now()}
	if err != nil {
		return h.fail(err)
	}
	// A timer costs no goroutine unless it fires, and then nothing can stop the work but exit.
	late := make(chan int, 1)
	deadline := time.AfterFunc(hookDeadline, func() {
		status := h.fail("it had no answer after " + hookDeadline.String())
		process.Exit(status)
		late <- status
	})
	reply, outcomes := h.answer()
	var notice string
	if options.Watch && len(outcomes) == 1 {
		notice = h.prepareWatch(outcomes[0])
	}
	inTime := deadline.Stop()
	if !inTime {
		return <-late
	}
	return h.finish(reply, outcomes, notice)
}

// Refuse blocks the call of a hook that was started in the wrong way, and returns the exit status.
func Refuse(process Process, cause string) int { return send(process, protocol.Failure(cause)) }

func (h *hook) fail(cause any) int {
	reply, outcomes := protocol.Outcome{}.Failed(cause)
	return h.finish(reply, outcomes, "")
}

func (h *hook) answer() (reply protocol.Reply, outcomes []protocol.Outcome) {
	defer func() {
		cause := recover()
		if cause != nil {
			reply, outcomes = protocol.Outcome{}.Failed(fmt.Sprint("internal error: ", cause))
		}
	}()
	if h.options.Observe { // It stops nothing, and must not use up the permit of an entry that does.
		return protocol.Answer(h.machine, h.process.In, h.options)
	}
	return protocol.AnswerWithPermits(h.machine, h.process.In, h.options, consultPermits)
}

// finish gives the reply with any notice, logs the outcomes, and returns the exit status.
func (h *hook) finish(reply protocol.Reply, outcomes []protocol.Outcome, notice string) int {
	if h.options.Observe {
		reply = protocol.Reply{}
	}
	if notice != "" {
		reply = reply.WithNotice(notice)
	}
	status := send(h.process, reply)
	if h.options.NoLog || len(outcomes) == 0 {
		return status
	}
	// Neither an error in logging nor a disk that hangs changes the verdict.
	deadline := time.AfterFunc(logDeadline-time.Since(h.start), func() { h.process.Exit(status) })
	h.log(outcomes)
	deadline.Stop()
	return status
}

func (h *hook) log(outcomes []protocol.Outcome) {
	var log audit.Log
	defer func() {
		cause := recover()
		if cause != nil && log.Dir != "" {
			log.NoteFailure(fmt.Errorf("internal error: %v", cause))
		}
	}()
	dir := outcomes[0].StateDir(h.machine)
	if dir == "" {
		return
	}
	log = audit.At(h.machine.Native(dir))
	lines := make([]byte, 0, 1<<10)
	for _, outcome := range outcomes {
		record := audit.NewRecord(audit.Outcome(outcome))
		record.Stamp(h.machine)
		record.Observed = h.options.Observe
		lines = record.Append(lines)
	}
	_ = log.Append(lines) // An error is noted for doctor. The agent has no use for it.
}

func send(process Process, reply protocol.Reply) int {
	if reply != (protocol.Reply{}) {
		signal.Ignore(syscall.SIGPIPE) // To die of it would neither block the call nor log it.
	}
	if reply.Stdout != "" {
		if _, err := io.WriteString(process.Out, reply.Stdout); err != nil {
			reply = protocol.Failure(err) // An objection that is not heard must not pass for silence.
		}
	}
	if reply.Stderr != "" {
		_, _ = io.WriteString(process.Err, reply.Stderr) // The status blocks without it.
	}
	return reply.Status
}
