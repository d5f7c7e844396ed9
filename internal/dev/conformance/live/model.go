//go:build linux

package live

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/dev/conformance"
)

// The first prompts of the main thread, and of a subagent that is to make one call.
const (
	mainPrompt     = "run-the-scenario"
	subagentPrompt = "delegated-call-"
)

// script is what the driver is to do.
type script struct {
	Args    []string
	Calls   []conformance.Call
	WarmUp  bool
	Execute bool
}

// model speaks the Messages API, and asks for each call of a script once.
type model struct {
	script
	mu      sync.Mutex
	sent    map[string]bool
	results map[string]*jsondoc.Value // by the id of the call
	replies int
}

func callID(i int) string { return "toolu_call_" + strconv.Itoa(i) }

// keepResults notes the first result of each call in a conversation.
func (m *model) keepResults(messages *jsondoc.Value) {
	for message := range messages.Elements() {
		for block := range message.Get("content").Elements() {
			if id := block.Get("tool_use_id").Str(); m.results[id] == nil {
				m.results[id] = block
			}
		}
	}
}

func firstPrompt(messages *jsondoc.Value) string {
	for message := range messages.Elements() {
		if message.Get("role").Str() == "user" {
			return fmt.Sprint(message.Get("content").Any())
		}
	}
	return ""
}

// next returns the call to ask for in the conversation that a prompt began, or no id to end its turn.
func (m *model) next(prompt string) (string, conformance.Call) {
	if _, rest, delegated := strings.Cut(prompt, subagentPrompt); delegated {
		var i int
		if _, err := fmt.Sscanf(rest, "%d", &i); err == nil && m.claim(callID(i)) {
			return callID(i), m.Calls[i]
		}
	}
	if !strings.Contains(prompt, mainPrompt) {
		return "", conformance.Call{}
	}
	if m.WarmUp && m.claim("toolu_warm_up") {
		return "toolu_warm_up", conformance.Call{Tool: tool.Bash, Input: object{"command": "true"}}
	}
	for i, call := range m.Calls {
		id := callID(i)
		if call.Agent != "" {
			id = "toolu_agent_" + strconv.Itoa(i)
			call = conformance.Call{Tool: tool.Agent, Input: object{
				"subagent_type": call.Agent,
				"description":   "one call",
				"prompt":        subagentPrompt + strconv.Itoa(i),
			}}
		}
		if m.claim(id) {
			return id, call
		}
	}
	return "", conformance.Call{}
}

// claim marks a call as sent, and reports whether it was not before.
func (m *model) claim(id string) bool {
	already := m.sent[id]
	m.sent[id] = true
	return !already
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A broken request gets the 404 below.
	request, _ := jsondoc.Parse("", body)
	if !request.Get("stream").True() {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies++
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": "done"}
	stopReason := "end_turn"
	messages := request.Get("messages")
	m.keepResults(messages)
	id, call := m.next(firstPrompt(messages))
	if id != "" {
		block = object{"type": "tool_use", "id": id, "name": call.Tool, "input": object{}}
		stopReason = "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": encode(call.Input)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id":      fmt.Sprint("msg_", m.replies),
			"type":    "message",
			"role":    "assistant",
			"model":   request.Get("model").Str(),
			"content": []any{},
			"usage":   usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

// encode writes values that came from JSON, which cannot fail.
func encode(value any) string {
	data, _ := jsondoc.Encode(value)
	return string(data)
}
