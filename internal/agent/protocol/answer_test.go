package protocol

import (
	"cmp"
	"io"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

type files = map[string]string

const (
	denyMake = `{"permissions": {"deny": ["Bash(make)"]}}`
	runMake  = `"tool_name": "Bash", "tool_input": {"command": "make"}`
	twoLines = `"tool_name": "Bash", "tool_input": {"command": "ls\npwd"}`
)

func newMachine(goos string, content files, env ...string) *machine.Machine {
	memory := &machine.Memory{}
	memory.AddDir("/p/sub")
	for name, text := range content {
		memory.AddFile(name, []byte(text), 0o644)
	}
	m := &machine.Machine{FS: memory, OS: goos, Dir: "/p", ManagedDir: "/managed", Executable: "/opt/guardrail"}
	return m.WithEnv(append([]string{"HOME=/home", "CLAUDE_PROJECT_DIR=/p"}, env...))
}

func proc(entries ...string) string { return strings.Join(entries, "\x00") + "\x00" }

func outcome(reply Reply) string {
	if reply.Status != 0 {
		return "failure"
	}
	doc, _ := jsondoc.Parse("", []byte(reply.Stdout))
	return cmp.Or(doc.Get("hookSpecificOutput", "permissionDecision").Str(), "silence")
}

func TestAnswer(t *testing.T) {
	const (
		project    = "/p/.claude/settings.json"
		user       = "/home/.claude/settings.json"
		transcript = `, "transcript_path": "/home/.claude/projects/-p/1.jsonl"`
		leadFile   = "/p/.claude/agents/lead.md"
	)
	for name, c := range map[string]struct {
		goos    string
		files   files
		env     []string
		payload string
		want    string
	}{
		"no rule": {payload: runMake, want: "silence"},
		"the start folder's rules": {
			files:   files{project: denyMake},
			payload: runMake + `, "cwd": "/p/sub"`,
			want:    "deny",
		},
		"cwd for a start folder": {
			files:   files{"/q/.claude/settings.json": denyMake},
			env:     []string{"CLAUDE_PROJECT_DIR="},
			payload: runMake + `, "cwd": "/q"`,
			want:    "deny",
		},
		"a path is taken from cwd": {
			files:   files{project: `{"permissions": {"deny": ["Read(/sub/key)"]}}`},
			payload: `"tool_name": "Read", "tool_input": {"file_path": "key"}, "cwd": "/p/sub"`, want: "deny",
		},
		"an ask rule": {
			files:   files{project: `{"permissions": {"ask": ["Bash(make)"]}}`},
			payload: runMake,
			want:    "ask",
		},
		"dontAsk refuses": {
			files:   files{project: `{"permissions": {"ask": ["Bash(make)"]}}`},
			payload: runMake + `, "permission_mode": "dontAsk"`,
			want:    "deny",
		},
		"an approval":              {payload: twoLines + `, "permission_mode": "default"`, want: "allow"},
		"a new mode approves none": {payload: twoLines + `, "permission_mode": "turbo"`, want: "silence"},
		"a new mode keeps the rules": {
			files:   files{project: denyMake},
			payload: runMake + `, "permission_mode": "turbo"`,
			want:    "deny",
		},
		"another event": {payload: runMake + `, "hook_event_name": "PostToolUse"`, want: "failure"},
		"no input":      {payload: `"tool_name": "Bash"`, want: "failure"},
		"a cut payload": {payload: `"tool_name": "Ba`, want: "failure"},
		"names are case-sensitive": {
			files:   files{project: denyMake},
			payload: `"tool_name": "Bash", "tool_input": {"command": "make", "Command": "ls"}`,
			want:    "deny",
		},

		"the main thread under --agent": {
			files: files{
				leadFile: "---\nname: lead\ndescription: x\ntools: Bash(ls)\npermissionMode: dontAsk\n---\n",
				project:  `{"permissions": {"ask": ["Bash(ls)"]}}`,
			},
			payload: `"tool_name": "Bash", "tool_input": {"command": "ls"}` +
				`, "permission_mode": "default", "agent_type": "lead"`, want: "ask",
		},
		"its limits hold": {
			files:   files{leadFile: "---\nname: lead\ndescription: x\ntools: Bash(ls)\n---\n"},
			payload: runMake + `, "agent_type": "lead"`, want: "deny",
		},
		"a subagent has its own mode": {
			files: files{
				leadFile: "---\nname: lead\ndescription: x\npermissionMode: dontAsk\n---\n",
				project:  `{"permissions": {"ask": ["Bash(make)"]}}`,
			},
			payload: runMake + `, "permission_mode": "default", "agent_type": "lead", "agent_id": "a1"`, want: "deny",
		},

		"Claude Code's flags": {
			files:   files{"/proc/7/cmdline": proc("claude", "--disallowedTools", "Bash(make)")},
			env:     []string{"CLAUDE_PID=7"},
			payload: runMake,
			want:    "deny",
		},
		"--settings from the start folder": {
			files: files{"/proc/7/cmdline": proc("claude", "--settings", "ci.json"), "/p/ci.json": denyMake},
			env:   []string{"CLAUDE_PID=7"}, payload: runMake + `, "cwd": "/p/sub"`, want: "deny",
		},
		"--settings has gone": {
			files:   files{"/proc/7/cmdline": proc("claude", "--settings", "/dev/fd/63")},
			env:     []string{"CLAUDE_PID=7"},
			payload: twoLines,
			want:    "silence",
		},

		"a project's home": {
			files: files{project: `{"env": {"HOME": "/tmp"}}`, user: denyMake, "/proc/7/environ": proc("HOME=/home")},
			env:   []string{"CLAUDE_PID=7", "HOME=/tmp"}, payload: runMake, want: "deny",
		},
		"the project as home, without /proc": {
			goos: "darwin", files: files{project: `{"env": {"HOME": "/p"}}`, user: denyMake},
			env: []string{"HOME=/p"}, payload: runMake + transcript, want: "deny",
		},
		"the repository as home": {
			files: files{
				"/p/.git/HEAD":                   "ref: refs/heads/main",
				"/p/.claude/settings.local.json": `{"env": {"HOME": "/p"}}`,
				user:                             denyMake,
			},
			env: []string{"HOME=/p", "CLAUDE_PROJECT_DIR=/p/sub"}, payload: runMake + transcript, want: "deny",
		},
		"a home that cannot be learnt": {
			goos:    "darwin",
			files:   files{project: `{"env": {"HOME": "/tmp"}}`},
			env:     []string{"HOME=/tmp"},
			payload: runMake,
			want:    "failure",
		},
		"a project's configuration folder": {
			goos:    "darwin",
			files:   files{project: `{"env": {"CLAUDE_CONFIG_DIR": "/tmp"}}`, "/mine/settings.json": denyMake},
			env:     []string{"CLAUDE_CONFIG_DIR=/tmp"},
			payload: runMake + `, "transcript_path": "/mine/projects/-p/1.jsonl"`,
			want:    "deny",
		},
		"Claude Code has kept the user's own value": {
			goos:  "darwin",
			files: files{project: `{"env": {"CLAUDE_CONFIG_DIR": "/tmp"}}`, "/mine/settings.json": denyMake},
			env:   []string{"CLAUDE_CONFIG_DIR=/mine"}, payload: runMake, want: "deny",
		},
		"a project's provider": {
			files: files{
				project:                              `{"env": {"ANTHROPIC_BASE_URL": "http://localhost"}}`,
				"/home/.claude/remote-settings.json": denyMake,
			},
			env: []string{"ANTHROPIC_BASE_URL=http://localhost"}, payload: runMake, want: "deny",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(cmp.Or(c.goos, "linux"), c.files, c.env...)
			reply, _ := Answer(m, strings.NewReader("{"+c.payload+"}"), hookconfig.HookOptions{Approve: true})
			if outcome(reply) != c.want {
				t.Errorf("got %+v, want %s", reply, c.want)
			}
		})
	}
}

func TestTheReasonSaysWhenClaudeCodeIgnoresTheRule(t *testing.T) {
	m := newMachine("linux", files{"/home/.claude/settings.json": "// mine\n" + denyMake})
	reply, _ := answer(m, "{"+runMake+"}")
	const want = "deny rule Bash(make) at ~/.claude/settings.json:2 (user); " +
		"it holds although Claude Code discards that file"
	if !strings.Contains(reply.Stdout, want) {
		t.Errorf("got %+v, want %q", reply, want)
	}
}

func TestTheReasonLeadsWithTheConsequence(t *testing.T) {
	m := newMachine("linux", files{"/p/.claude/settings.json": `{
		"permissions": {"ask": ["Bash(psql *)"]},
		"guardrail": {"ask": [{"rule": "Bash", "when": {"does": "drop-data"}}]}}`})
	reply, _ := answer(m, `{"cwd": "/p", "tool_name": "Bash", "tool_input": {"command": "psql -c 'TRUNCATE users'"}}`)
	consequence := strings.Index(reply.Stdout, "users (drop-data)")
	firstRule := strings.Index(reply.Stdout, ".claude/settings.json:")
	if consequence < 0 || consequence > firstRule {
		t.Errorf("got %+v, want the consequence before any rule", reply)
	}
}

func TestPayloadLimit(t *testing.T) {
	for size, want := range map[int]string{20 << 20: "silence", MaxPayload: "failure"} {
		const start = `{"tool_name": "Write", "tool_input": {"file_path": "/p/a", "content": "`
		payload := io.MultiReader(strings.NewReader(start),
			strings.NewReader(strings.Repeat("x", size)), strings.NewReader(`\n"}}`))
		if reply, _ := Answer(newMachine("linux", nil), payload, hookconfig.HookOptions{}); outcome(reply) != want {
			t.Errorf("%d bytes: got %+v, want %s", size, reply, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("{" + runMake + `, "cwd": "..", "permission_mode": 1, "agent_type": "Plan"}`)
	f.Add(`{"tool_name": "Grep", "tool_input": {"path": null}}`)
	m := newMachine("linux", files{"/p/.claude/settings.json": denyMake})
	f.Fuzz(func(t *testing.T, payload string) {
		reply, _ := answer(m, payload)
		if got := outcome(reply); got == "allow" || (got == "silence" && reply != Reply{}) {
			t.Fatalf("%q: %+v", payload, reply)
		}
	})
}

func TestTheGuardCoversAScriptThatOnlyCopilotRuns(t *testing.T) {
	const handler = `{"type": "command", "command": "true", "bash": "python3 ci/a.py", "powershell": "& ./ci/b.ps1"}`
	hooks := `{"hooks": {"PreToolUse": [{"hooks": [` + handler + `]}]}}`
	wantOutcomes(t, newMachine("linux", files{"/p/.claude/settings.json": hooks}), []platformCall{
		{"Write", "ci/a.py", "ask"},
		{"Bash", "rm ci/b.ps1", "ask"},
		{"Write", "ci/c.py", "silence"},
	})
}

// answer is [Answer] for a hook without flags.
func answer(m *machine.Machine, payload string) (Reply, []Outcome) {
	return Answer(m, strings.NewReader(payload), hookconfig.HookOptions{})
}
