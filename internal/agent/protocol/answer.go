package protocol

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/engine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/policy"
)

// Event is what one payload asks about.
type Event struct {
	// Policy also says where the log is, so its machine has no variable that a project has set.
	Policy *policy.Policy
	// Others are the policies of the other projects that the calls work in. They hold too.
	Others []*policy.Policy
	// Session and ID name the session and the call, where the payload has no "session_id" or "tool_use_id".
	Session, ID string
	// Calls all have to pass: one patch may touch many files.
	Calls []policy.Call
	// Capabilities are the ways in which the agent differs from Claude Code.
	Capabilities policy.Capabilities
	// MayApprove is set when the agent takes an approval, and enough is known to give one.
	MayApprove bool

	// doubts are objections to a part of the tool's work that no call can represent.
	doubts policy.Reasons
	// furtherAsks are the other policies' reasons about calls that one policy already asks about.
	// The reply leaves them out, but a permit is bound to them too.
	furtherAsks []Outcome
	// reply replaces the agent's usual reply, in an event that takes another form.
	reply func(verdict rule.Verdict, reason string) Reply
}

func (e *Event) policies() []*policy.Policy { return append([]*policy.Policy{e.Policy}, e.Others...) }

// MaxPayload bounds a payload. It leaves room for a Write of 20 MB that is all quotes.
const MaxPayload = 48 << 20

// ErrTooLarge is the error for a payload past [MaxPayload].
var ErrTooLarge = errors.New("the call is larger than the limit of 48 MiB")

// Answer reads one payload and replies to it: with the objections, and otherwise with
// silence. It also says what became of each call. It writes nothing, and so knows no permits.
func Answer(m *machine.Machine, in io.Reader, options hookconfig.HookOptions) (Reply, []Outcome) {
	return AnswerWithPermits(m, in, options, nil)
}

// AnswerWithPermits is [Answer] with a way out of an ask, in the agents that cannot show one.
func AnswerWithPermits(
	m *machine.Machine, in io.Reader, options hookconfig.HookOptions, permits Permits,
) (Reply, []Outcome) {
	var named *Agent
	if options.Agent != "" {
		var err error
		named, err = Named(options.Agent)
		if err != nil {
			return Outcome{}.Failed(err)
		}
	}
	payload, err := readPayload(in)
	if err != nil {
		return Outcome{Host: options.Agent}.Failed(err)
	}
	agent := sender(payload, named)
	if agent == nil {
		return Outcome{}.Failed("the payload is no tool call of an agent that guardrail knows")
	}
	known := Outcome{Host: agent.Name, Session: payload.Get("session_id").Str(), ID: payload.Get("tool_use_id").Str()}
	event, err := agent.read(m, payload)
	if err != nil {
		return known.Failed(err)
	}
	callNamesNoFolder := event.Policy.Start == "/"
	if m.Dir == "" && callNamesNoFolder {
		return known.Failed(machine.ErrNoDir)
	}
	known.Session = cmp.Or(event.Session, known.Session)
	known.ID = cmp.Or(event.ID, known.ID)
	outcomes := event.judge(known, options.Approve)
	if options.Watch {
		for i := range outcomes {
			outcomes[i].Reasons = append(outcomes[i].Reasons, watchObjections(m, outcomes[i], options)...)
		}
	}
	reasons, speak := summarise(outcomes)
	if !speak {
		return agent.silence(named), outcomes
	}
	reply := agent.reply
	if event.reply != nil {
		reply = event.reply
	}
	verdict := reasons.Verdict()
	text := explain(event.Policy, reasons)
	needsPermit := verdict == rule.Ask && agent.identify != nil
	if !needsPermit || permits == nil {
		return reply(verdict, text), outcomes
	}

	id := agent.identify(payload)
	id.firing.Source += entryOf(m, options)
	answer, err := event.consult(permits, id, outcomes)
	if err != nil {
		return reply(verdict, text+noOffer(err)), outcomes
	}
	if !answer.Passes {
		return reply(rule.Deny, text+offer(answer.Code)), outcomes
	}
	for i := range outcomes {
		outcomes[i].Permit = answer.Code
	}
	return agent.silence(named), outcomes
}

// silence is the reply to a call that nothing objects to. named is the agent that the entry names, if any.
func (a *Agent) silence(named *Agent) Reply {
	if a == named {
		return Reply{Stdout: a.noObjection}
	}
	return Reply{}
}

func readPayload(in io.Reader) (*jsondoc.Value, error) {
	data, err := io.ReadAll(io.LimitReader(in, MaxPayload+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxPayload {
		return nil, ErrTooLarge
	}
	payload, problem := jsondoc.Parse("", data)
	if problem != nil {
		return nil, errors.New("the payload cannot be read: " + problem.Message)
	}
	return payload, nil
}

// judge returns an outcome like the known one for each call.
func (e *Event) judge(known Outcome, approve bool) (outcomes []Outcome) {
	options := engine.Options{Approve: approve && e.MayApprove, Capabilities: e.Capabilities}
	for _, call := range e.Calls {
		known.Request, known.Reasons = engine.Examine(e.Policy, call, options)
		for _, other := range e.Others {
			request, reasons := engine.Examine(other, call, options)
			if reasons.Verdict() < known.Reasons.Verdict() {
				known.Reasons = reasons
			} else if reasons.Verdict() == rule.Ask {
				e.furtherAsks = append(e.furtherAsks, Outcome{Request: request, Reasons: reasons})
			}
		}
		outcomes = append(outcomes, known)
	}
	if len(e.doubts) > 0 { // Each comes with a call, so there is a last one.
		last := &outcomes[len(outcomes)-1]
		last.Reasons = append(last.Reasons, e.doubts...)
	}
	return outcomes
}

// summarise returns the reasons, and whether they are an objection or an approval of every call.
func summarise(outcomes []Outcome) (reasons policy.Reasons, speak bool) {
	isApproval := func(r policy.Reason) bool { return r.Kind == policy.ByApproval }
	approved := len(outcomes) > 0
	for _, outcome := range outcomes {
		approved = approved && slices.ContainsFunc(outcome.Reasons, isApproval)
		reasons = append(reasons, outcome.maskedReasons()...)
	}
	return reasons, approved || reasons.Verdict() != rule.Allow
}
