package diff_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/author/diff"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// brief writes each change as + if it widens and - if not, then its example or else its subject.
func brief(changes diff.Changes) string {
	var parts []string
	for _, c := range changes {
		part := map[bool]string{true: "+", false: "-"}[c.Widens]
		e := c.Example
		switch {
		case c.Undecided:
			part += "? " + c.Subject
		case e == nil:
			part += c.Subject
		default:
			input := cmp.Or(e.Call.Main(), e.Call.Text("skill"), e.Call.Text("subagent_type"))
			part += fmt.Sprintf("%s>%s %s %s %s", e.From, e.To, e.Call.Tool, input, e.Call.Mode)
			if e.Enforced {
				part += " enforced"
			}
		}
		parts = append(parts, strings.Join(strings.Fields(part), " "))
	}
	return strings.Join(parts, "; ")
}

func TestRules(t *testing.T) {
	for _, c := range [][3]string{
		{"allow Bash(a:*); allow Bash(b *)", "allow Bash(b:*); allow Bash(a *)", ""},
		{"deny Bash(git:*)", "deny Bash(git *)", ""},
		{"deny Bash(git *); deny Bash(git push *)", "deny Bash(git *)", ""},
		{"deny Bash(rm *); deny Bash(sudo rm -rf *)", "deny Bash(rm *)", ""},
		{"deny Bash(git *)", "deny Bash(git *); allow Bash(git push *)", ""},
		{"deny Read(a/[xy])", "deny Read(a/x); deny Read(a/y)", ""},
		{
			"",
			"allow Read(src/**); allow Edit(.git/**); allow Agent(Explore); " +
				"allow WebFetch(domain:react.dev); allow mcp__*",
			"",
		},
		{"", "allow Bash(eval *); allow Bash(cd x && make *); allow Write(src/**)", ""},
		{"allow Bash(git status)", "allow Bash(git *)", "+ask>allow Bash git push origin main"},
		{"allow Bash(make *)", "allow Bash(make *); allow Bash(make a && evil:*)", "+ask>allow Bash make a && evil"},
		{"allow Bash", "allow Bash(git *)", "-allow>ask Bash curl https://example.com"},
		{"deny Bash(rm *)", "deny Bash", "-ask>deny Bash curl https://example.com"},
		{"deny Bash(git push*)", "ask Bash(git push*)", "+deny>ask Bash git push origin main"},
		{"deny Bash(git push *)", "allow Bash(git push *)", "+deny>allow Bash git push origin main"},
		{"deny Bash(cat *)", "", "+deny>allow Bash cat README.md"},
		{
			"deny Bash(* --force*); allow Bash(git push *)",
			"allow Bash(git push *)",
			"+deny>allow Bash git push --force",
		},
		{"ask Bash(git push *); allow Bash(git *)", "allow Bash(git *)", "+ask>allow Bash git push origin main"},
		{"ask Bash(git push *)", "", "+ask>allow Bash git push origin main bypassPermissions"},
		{"allow Bash(find *)", "allow Bash(find *); allow Bash(find . -delete)", "+ask>allow Bash find . -delete"},
		{"allow Bash(make a)", "allow Bash(make a); allow Bash(make  a)", "+ask>allow Bash make a"},
		{"", "allow Bash(git status)", "+ask>allow Bash time git status"},
		{"deny Read(.env)", "deny Read(/.env)", "+deny>allow Read src/.env"},
		{"deny Read(.env)", "deny Read", "+deny>allow Bash cat .env; -allow>deny Read notes.txt"},
		{"deny Read(*.pem)", "deny Read(*.pem); deny Read(!test.pem)", "+deny>allow Read test.pem"},
		{
			"deny Read(Secrets/**)",
			"deny Edit(Secrets/**)",
			"+deny>allow Read Secrets/notes.txt; -ask>deny Bash echo hello > Secrets/notes.txt",
		},
		{
			"allow Read(~/notes/**)",
			"allow Edit(~/notes/**)",
			"+ask>allow Edit ~/notes/notes.txt; -allow>ask Bash cat /path/to/home/notes/notes.txt",
		},
		{"allow Read(*)", "allow Read", "+ask>allow Read ~/notes.txt"},
		{"deny Read(..)", "", "+ask>allow Bash xargs grep TODO"},
		{"deny Write(.env)", "", "+deny>ask Edit .env enforced"},
		{"ask Agent(Explore)", "", "+ask>allow Agent Explore enforced"},
		{"deny Agent(model:opus)", "", "+deny>allow Agent general-purpose"},
		{"", "allow Skill(deploy)", "+ask>allow Skill deploy"},
		{"allow mcp__github__list_*", "allow mcp__github", "+ask>allow mcp__github__create_issue"},
		{
			"deny WebFetch(domain:*.example.com)",
			"deny WebFetch(domain:www.example.com)",
			"+deny>ask WebFetch https://api.example.com/",
		},
		{"", "allow Bash(find /srv *)", "+? Bash(find /srv *)"},
		{"", "allow Bash(watch *)", ""},
		{"deny Bash(:*|bash::*); deny Bash(sudo *rm*)", "deny Bash(sudo *rm*); deny Bash(:*|bash::*)", ""},
		{"deny Bash(rm -rf *)", "deny Bash(rm *)", "-ask>deny Bash rm build"},
		{"deny Bash(rm *); deny Bash(rm*)", "deny Bash(rm*)", ""},
		{"deny Bash(git push --force *); deny Bash(git push *)", "deny Bash(git push *)", ""},
		{"deny Bash(curl * | sh); deny Bash(curl *)", "deny Bash(curl *)", ""},
		{
			"deny Bash(rm -rf *); deny Bash(*rm -rf*)", "deny Bash(*rm -rf*)",
			"+deny>ask Bash rm build --recursive --force enforced",
		},
		{
			"deny Bash(npx *); deny Bash(npx prisma migrate *)", "deny Bash(npx *)",
			"+deny>ask Bash prisma migrate enforced",
		},
		{
			"deny WebFetch(domain:x.example); deny WebFetch", "deny WebFetch",
			"+deny>ask Bash curl https://x.example/ enforced",
		},
		{"deny WebFetch(domain:x.example); deny WebFetch; deny Bash", "deny WebFetch; deny Bash", ""},
		{"deny PowerShell(Remove-Item *)", "", "+deny>ask PowerShell remove-item enforced"},
		{"deny PowerShell(Remove-Item *)", "deny PowerShell(remove-item:*)", ""},
	} {
		before := file(strings.Split(c[0], "; ")...)
		after := file(strings.Split(c[1], "; ")...)
		if got := brief(diff.Files(rule.Project, before, after)); got != c[2] {
			t.Errorf("%s => %s:\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestSettings(t *testing.T) {
	const watch = `"env": {"CLAUDE_CODE_SHELL_PREFIX": "/etc/claude-code/guardrail-shell", "BASH_ENV": ""}`
	const safeMode = `, "env": {"CLAUDE_CODE_SAFE_MODE": "on"}`
	hook := func(event, matcher string) string {
		const format = `"hooks": {%q: [{"matcher": %q, "hooks": [{"type": "command", "command": "check"}]}]}`
		return fmt.Sprintf(format, event, matcher)
	}
	for _, c := range []struct {
		scope               rule.Scope
		before, after, want string
	}{
		{
			rule.Project,
			`"permissions": {"deny": ["Bash(rm *)"]}`,
			`"permissions": {"deny": ["Bash(rm *)"]}, "model": 1`,
			`+deny>ask Bash rm build; -"model" has a value that Claude Code does not take`,
		},
		{rule.Project, ``, `"permissions": {"defaultMode": "acceptEdits"}`, "+ask>allow Edit README.md"},
		{rule.Project, ``, `"permissions": {"defaultMode": "bypassPermissions"}`, "-defaultMode: bypassPermissions"},
		{
			rule.User,
			``,
			`"permissions": {"defaultMode": "bypassPermissions"}`,
			"+ask>allow Bash curl https://example.com",
		},
		{rule.User, ``, `"permissions": {"defaultMode": "dontAsk"}`, "-ask>deny Bash curl https://example.com"},
		{
			rule.Project,
			``,
			`"permissions": {"additionalDirectories": ["~/lib", "src"]}`,
			"+ask>allow Read ~/lib/notes.txt",
		},
		{rule.Project, `"allowManagedHooksOnly": true`, ``, ""},
		{rule.Managed, `"allowManagedHooksOnly": true`, ``, "+allowManagedHooksOnly: only managed hooks run"},
		{rule.Managed, ``, `,`, "+? a comma follows the last item"},
		{rule.Managed, `"allowedMcpServers": []`, ``, "+allowedMcpServers"},
		{rule.Managed, ``, `"allowedMcpServers": [{"serverName": "a"}]`, "-allowedMcpServers"},
		{
			rule.Managed,
			`"allowedMcpServers": [{"serverName": "a"}, {"serverUrl": "https://a"}]`,
			`"allowedMcpServers": [{"serverName": "a"}]`,
			`+{"serverUrl": "https://a"}`,
		},
		{rule.Project, hook("PreToolUse", "Edit|Write"), hook("PreToolUse", "Write|Edit"), ""},
		{rule.Project, hook("PreToolUse", "Edit|Write"), hook("PreToolUse", "Edit"), "+PreToolUse hook: check"},
		{
			rule.Project,
			hook("PreToolUse", ""),
			hook("PreToolUse", "") + `, "disableAllHooks": true`,
			"+disableAllHooks; +PreToolUse hook: check",
		},
		{
			rule.User, hook("PreToolUse", ""), hook("PreToolUse", "") + safeMode,
			"+env.CLAUDE_CODE_SAFE_MODE; +PreToolUse hook: check",
		},
		{rule.Project, hook("PreToolUse", ""), hook("PreToolUse", "") + safeMode, "+env.CLAUDE_CODE_SAFE_MODE"},
		{rule.Project, hook("Stop", ""), ``, "-Stop hook: check"},
		{rule.Project, `"env": {"A": "1"}`, `"env": {"A": "2"}, "theme": "dark"`, "+env.A"},
		{rule.Managed, ``, watch, "-env.CLAUDE_CODE_SHELL_PREFIX; -env.BASH_ENV"},
		{rule.Managed, watch, ``, "+env.CLAUDE_CODE_SHELL_PREFIX; +env.BASH_ENV"},
		{rule.Local, ``, `"env": {"CLAUDE_CODE_SHELL_PREFIX": "/a/guardrail-shell"}`, "+env.CLAUDE_CODE_SHELL_PREFIX"},
		{
			rule.Project, `"sandbox": {"enabled": true, "autoAllowBashIfSandboxed": false}`, ``,
			"+sandbox.autoAllowBashIfSandboxed; +sandbox.enabled",
		},
		{rule.Project, ``, `"enabledPlugins": {"a@b": true, "c@b": false}`, "+plugin a@b; +? plugin c@b"},
		{rule.Project, `"enabledPlugins": {"a@b": true}`, ``, "+? plugin a@b"},
	} {
		if got := brief(diff.Files(c.scope, []byte("{"+c.before+"}"), []byte("{"+c.after+"}"))); got != c.want {
			t.Errorf("%s: %s => %s:\n got %s\nwant %s", c.scope, c.before, c.after, got, c.want)
		}
	}
}

func TestExtensions(t *testing.T) {
	const agent = ".claude/agents/a.md"
	const skill = ".claude/skills/s/SKILL.md"
	front := func(fields string) string { return "---\nname: a\ndescription: d\n" + fields + "\n---\n" }
	project := func(name, content string) *policy.Policy {
		files := &machine.Memory{}
		files.AddFile("/p/.claude-plugin/plugin.json", []byte(`{"name": "p"}`), 0o644)
		const hooks = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh stop.sh"}]}]}}`
		files.AddFile("/p/.claude/settings.json", []byte(hooks), 0o644)
		if content != "" {
			files.AddFile("/p/"+name, []byte(content), 0o644)
		}
		return policy.OfTree(diff.Folder(&machine.Machine{FS: files}, "/p"), ".")
	}
	for _, c := range [][4]string{
		{agent, front("tools: Read, Grep"), front("tools: Grep, Read"), ""},
		{agent, front("tools: Read"), front("tools: Read, Bash"), "+deny>allow Bash ls"},
		{agent, front("tools: Read, Bash"), front("tools: Read"), "-allow>deny Bash ls"},
		{agent, front("tools: Bash(git log *)"), front("tools: Bash(git *)"), "+subagent a: Bash(git *)"},
		{agent, front("tools: Bash(git log *)"), front("tools: Bash"), "+subagent a: all of Bash"},
		{agent, front("disallowedTools: mcp__db"), front(""), "+subagent a: mcp__db__tool"},
		{agent, front(""), front("permissionMode: acceptEdits"), "+subagent a"},
		{agent, "", front("tools: Bash"), "-subagent a"},
		{skill, front(""), front("allowed-tools: Bash(git *)"), "+skill s: Bash(git *)"},
		{"stop.sh", "exit 2", "exit 0", "+stop.sh"},
		{
			"settings.json",
			`{"permissions": {"deny": ["Bash(curl *)"]}}`,
			"{}",
			"+deny>ask Bash curl https://example.com enforced",
		},
		{
			".mcp.json",
			`{"mcpServers": {"db": {"command": "db"}}}`,
			`{"mcpServers": {"db": {"type": "stdio", "command": "db"}}}`,
			"",
		},
		{".mcp.json", "", `{"mcpServers": {"db": {"command": "db"}}}`, "+MCP server db: db"},
	} {
		if got := brief(diff.Compare(project(c[0], c[1]), project(c[0], c[2]))); got != c[3] {
			t.Errorf("%q => %q:\n got %s\nwant %s", c[1], c[2], got, c[3])
		}
	}
}
