//go:build linux

package live

import (
	"bufio"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/dev/conformance"
)

// Outcome is what Claude Code did with a call.
type Outcome struct {
	Decision rule.Verdict
	// Invalid is set when it made no decision: the call was malformed, or never reached.
	Invalid bool
	// By is its kind of reason.
	By string
	// Message is its reason for asking, or the tool's result.
	Message string
	// Shown is the command in its prompt, and Result the tool's result even after one.
	Shown, Result string
}

// drive runs inside the jail: a script on the standard input, outcomes on the standard output.
func drive() error {
	m := &model{sent: map[string]bool{}, results: map[string]*jsondoc.Value{}}
	if err := json.UnmarshalRead(os.Stdin, &m.script); err != nil {
		return err
	}
	server := httptest.NewServer(m)
	claude := claudeCommand(m.script, server.URL)
	in, err := claude.StdinPipe()
	if err != nil {
		return err
	}
	out, err := claude.StdoutPipe()
	if err != nil {
		return err
	}
	if err := claude.Start(); err != nil {
		return err
	}
	events, err := converse(in, out, m.Calls)
	if err != nil {
		return err
	}
	m.mu.Lock() // It is never unlocked: Claude Code ends with the jail.
	outcomes := make([]Outcome, len(m.Calls))
	for i := range outcomes {
		outcomes[i] = outcome(events[callID(i)], m.results[callID(i)])
	}
	return json.MarshalWrite(os.Stdout, outcomes)
}

// claudeCommand returns a Claude Code that sends every request to the scripted model, and every prompt to the driver.
func claudeCommand(s script, modelURL string) *exec.Cmd {
	args := []string{
		"-p", "--verbose",
		"--input-format", "stream-json",
		"--output-format", "stream-json",
		"--permission-prompt-tool", "stdio",
	}
	env := []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=not-a-key",
		"HTTP_PROXY=" + modelURL,
		"HTTPS_PROXY=" + modelURL,
		"NO_PROXY=127.0.0.1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	if !s.Execute {
		shell := inertBash
		if strings.HasSuffix(os.Getenv("SHELL"), "zsh") {
			shell = inertZsh
		}
		env = append(env, "CLAUDE_CODE_SHELL="+shell)
	}
	env = append(env, os.Environ()...)
	startsSubagent := func(call conformance.Call) bool { return call.Agent != "" || call.Tool == tool.Agent }
	if slices.ContainsFunc(s.Calls, startsSubagent) {
		env = append(env, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
	}
	claude := exec.Command("claude", append(args, s.Args...)...)
	claude.Env = env
	claude.Stderr = os.Stderr
	return claude
}

// converse answers every prompt, and returns the prompts and refusals by the id of their call.
func converse(in io.Writer, out io.Reader, calls []conformance.Call) (map[string]*jsondoc.Value, error) {
	events := map[string]*jsondoc.Value{}
	keepFirst := func(event *jsondoc.Value) {
		if id := event.Get("tool_use_id").Str(); events[id] == nil {
			events[id] = event
		}
	}
	fmt.Fprintln(in, encode(object{"type": "user", "message": object{"role": "user", "content": mainPrompt}}))
	lines := bufio.NewReader(out)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("the scenario was not over when Claude Code ended: %w", err)
		}
		message, _ := jsondoc.Parse("", line)
		switch {
		case message.Get("request", "subtype").Str() == "can_use_tool":
			keepFirst(message.Get("request"))
			fmt.Fprintln(in, encode(answerTo(message, calls)))
		case message.Get("subtype").Str() == "permission_denied":
			keepFirst(message)
		case message.Get("type").Str() == "result":
			for denial := range message.Get("permission_denials").Elements() {
				keepFirst(denial)
			}
			return events, nil
		}
	}
}

// answerTo refuses a prompt, unless its call is one to approve.
func answerTo(prompt *jsondoc.Value, calls []conformance.Call) object {
	answer := object{"behavior": "deny", "message": "no"}
	for i, call := range calls {
		if call.Approve && prompt.Get("request", "tool_use_id").Str() == callID(i) {
			answer = object{"behavior": "allow", "updatedInput": prompt.Get("request", "input").Any()}
		}
	}
	return object{"type": "control_response", "response": object{
		"subtype":    "success",
		"request_id": prompt.Get("request_id").Any(),
		"response":   answer,
	}}
}

// Claude Code reports some refusals, and every malformed call, only in the text of a tool's error.
const (
	refusalPattern = `(?i)no such tool available|denied by (your )?permission|deny rule|has been denied|` +
		`hook error|blocked by|is disabled for this|not available (in|to|inside)`
	malformedPattern = `<tool_use_error>|InputValidationError|Agent type .* not found`
)

// outcome takes a call's prompt or refusal, and its result. Either may be nil.
func outcome(event, result *jsondoc.Value) Outcome {
	o := Outcome{By: event.Get("decision_reason_type").Str(), Message: encode(result.Get("content").Any())}
	o.Result = o.Message
	errorMatches := func(pattern string) bool {
		return result.Get("is_error").True() && regexp.MustCompile(pattern).MatchString(o.Message)
	}
	switch {
	case event.Get("subtype").Str() == "can_use_tool":
		o.Decision = rule.Ask
		o.Shown = event.Get("input", "command").Str()
		o.Message = event.Get("decision_reason").Str()
	case event != nil, errorMatches(refusalPattern):
		o.Decision = rule.Deny
	case result == nil, errorMatches(malformedPattern):
		o.Invalid = true
	default:
		o.Decision = rule.Allow
	}
	return o
}
