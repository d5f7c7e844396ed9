package enforce_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/enforce"
	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/policy"
)

func TestChoosesTheShellAsTheAgentDoes(t *testing.T) {
	const (
		deniedInBash = `c='git push -f'; $c`
		deniedInZsh  = `repeat 1 git push -f`
		onlyZshReads = `for f (a b) echo $f`
	)
	gemini := policy.OtherAgent()
	gemini.OnlyBash = true
	for _, c := range []struct {
		env, files, settings string
		agent                policy.Capabilities
		want                 string // the verdicts of the three lines
	}{
		{env: "SHELL=/bin/bash", files: "/usr/bin/zsh", want: "deny allow ask"},
		{env: "SHELL=/usr/bin/zsh", files: "/usr/bin/zsh", want: "allow deny allow"},
		{env: "SHELL=/usr/bin/zsh", want: "deny deny allow"},
		{env: "SHELL=/usr/bin/zsh", files: "/usr/bin/zsh ~/.zshrc", want: "deny deny allow"},
		{env: "SHELL=/bin/bash CLAUDE_CODE_SHELL=/usr/bin/zsh", files: "/usr/bin/zsh", want: "allow deny allow"},
		{env: "SHELL=/bin/bash CLAUDE_CODE_SHELL=/usr/bin/zsh", want: "deny allow ask"},
		{env: "SHELL=/bin/zsh CLAUDE_CODE_SHELL=/usr/bin/bash", files: "/usr/bin/bash", want: "deny allow ask"},
		{
			env:      "SHELL=/bin/bash",
			files:    "/usr/bin/zsh",
			settings: `"CLAUDE_CODE_SHELL": "/usr/bin/zsh"`,
			want:     "allow deny allow",
		},
		{env: "SHELL=/usr/bin/fish", files: "/usr/bin/zsh", want: "deny deny allow"},
		{env: "SHELL=/usr/bin/fish", want: "deny allow ask"},
		{env: "SHELL=/usr/bin/zsh", files: "/usr/bin/zsh", agent: policy.OtherAgent(), want: "deny deny allow"},
		{env: "SHELL=/bin/zsh", agent: gemini, want: "deny allow ask"},
	} {
		settings := `{"permissions": {"deny": ["Bash(git push --force *)"]}, "env": {` + c.settings + `}}`
		s := conformance.Scenario{
			Files: map[string]jsontext.Value{".claude/settings.json": jsontext.Value(settings)},
			Env:   map[string]string{},
		}
		for name := range strings.FieldsSeq(c.files) {
			s.Files[name] = jsontext.Value(`"setopt SH_WORD_SPLIT\n"`)
		}
		for setting := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(setting, "=")
			s.Env[name] = value
		}
		p, err := s.Policy()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, line := range []string{deniedInBash, deniedInZsh, onlyZshReads} {
			r := p.NewRequest(policy.Call{Tool: "Bash", Input: map[string]any{"command": line}})
			r.Capabilities = c.agent
			got = append(got, enforce.Objections(r).Verdict().String())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// zshCases are model-labelled.
var zshCases = map[rule.Verdict]string{
	rule.Deny: `repeat 3 git push -f
repeat 3 { git push -f && break }
c='git push -f'; $=c
c='git push -f'; ${(z)c}
c=git,push,-f; ${(s:,:)c}
c=(git push -f); $c
c=(git push -f); "${(@)c}"
opts=(-f origin); git push $opts
opts=(-v -f); git push $opts[2]
opts=(origin); opts+=-f; git push $opts
x=GIT; ${x:l} push -f
x=/usr/bin/git.old; $x:t:r push -f
=git push -f
noglob git push -f
nocorrect git push -f
- git push -f
for r (origin backup) git push -f $r
for r in origin; git push -f $r
for r b (origin main) git push -f $r $b
foreach r (origin) git push -f $r; end
while [[ -d .git ]] { git push -f }
() { git push $1 } -f
function { git push -f }
{ make } always { git push -f }
{git push -f}
git push -f &!
git push -f |& tail
coproc git push -f
cat =(git push -f)
ls *(e:'git push -f':)
ls README.md(e{git push -f})
print 'git push -f' | sh
print -r -- git push -f | zsh
emulate sh -c 'git push -f'
setopt shwordsplit; c='git push -f'; $c
c='git push -f'; eval $c
c='git push -f'; bash -c $c
$SHELL -c 'repeat 1 git push -f'
x='$(git push -f)'; echo ${(e)x}
autoload -U zargs; zargs -- origin -- git push -f
print -l ${(f)"$(git push -f)"}
< .env
print -r -- "$(<.env)"
print -l ${(f)"$(<.env)"}
cat < README.md < .env
f=.env.example; cat $f:r
f=api/main.py; cat $f:h/.env
f=.env.example; cat ${f:s/.example//}
p='.e*'; cat $~p
cat *(D)
cat *(.D)
cat .env(N)
cat .(env|envrc)
cat .env.example(:r)
cat **/.env
grep TOKEN api/**/*(D.)
setopt globdots; cat api/*
d=(api src); cat ${^d}/.env
zmodload zsh/mapfile; print $mapfile[.env]
echo .env | read f; cat $f
a=(README.md .env); cat $a[-1]
echo x >! gen/api.go
echo x >>! gen/api.go
make &>! gen/log
make >&! gen/log
make >>& gen/log
echo x > notes > gen/api.go
print x > gen/api.go
> gen/api.go
rm gen/*(.)
rm **/*.go(.)
rm (gen|dist)/*.go
rm gen/*(om[1])
for f (gen/*.go) mv $f $f:r.bak
true | cd gen; touch a
setopt extendedglob; rm -r ^src
zmodload zsh/files; zf_rm gen/api.go
autoload zmv; zmv 'gen/(*).go' 'gen/$1.txt'`,
	rule.Ask: `$=EDITOR x
${(l:3:)x} push -f
echo ${f:s:a:b:}; git push -f; echo ${f}`,
	rule.Allow: `c='git push -f'; $c
c='git push -f'; print -r -- $c
opts='-f origin'; echo git push $opts
opts=(-v -f); git push $opts[1]
f='README.md .env'; cat $f
p='.e*'; cat $p
noglob cat .e*
a=(README.md .env); cat $a[1]
f=.env; cat $f.example
f=README.md.bak; cat $f:r
f=gen/api.go; touch $f:t
f=gen/api.go; echo $f:h ${f:t:r} ${(U)f}
print .env
print -l .env gen/*
print -P '%F{green}done%f'
print -l **/*.go(.)
print -l *(D)
ls -d *(/)
ls -l *(.om[1,3])
ls **/*(.Lk+100)
wc -l src/**/*.(js|go)(N)
cat *(.)
cat *.md(N)
rm -f src/*.log(N) *.tmp(.mh+1N)
rm -f *(.)
rm -f log.<1-9>
setopt extendedglob; cat src/^*.go
setopt extendedglob; rm -r *~gen~secrets~scripts
setopt null_glob; for f in src/*.js; do node --check $f; done
echo x >! notes
echo x > a > b
< README.md
repeat 3 git status
repeat 3 { npm test || break }
for f (src/*.js) node --check $f
for k v (a 1 b 2) echo $k=$v
foreach f (a b) echo $f; end
() { echo $1 } 'git push -f'
{ npm test } always { rm -f out.tmp }
sleep 1 &!
npm test |& tail
diff =(sort README.md) =(sort docs/guide.md)
ls -l =git
whence -p git
typeset -A m; m=(a 1 b 2); for k v in ${(kv)m}; do echo $k $v; done
typeset -U path; path=(~/bin $path); git status
lines=("${(@f)$(git status -s)}"); echo $#lines ${(j:, :)lines}
(( $+commands[git] )) && git status
(( ${+CI} )) || echo local
[[ $TERM == (xterm|screen)* ]] && echo ok
integer n=3; echo $((n ** 2.0))
echo ${PWD:t} ${${PWD:h}:t} $pipestatus[1]
autoload zmv; zmv -n 'gen/(*).go' 'gen/$1.txt'
git commit -m 'fix: (a|b) >! c'
git log --format=%h -- 'src/(app)/page.tsx'
git show HEAD^:README.md HEAD~2`,
}

func TestZshMeetsRules(t *testing.T) {
	settings := `{"env": {"CLAUDE_CODE_SHELL": "/opt/bin/zsh"},
		"permissions": {"deny": ["Bash(git push --force *)", "Read(.env)", "Edit(/gen/**)"]}}`
	p := loadSettings(t, jsontext.Value(settings))
	for want, lines := range zshCases {
		for line := range strings.SplitSeq(lines, "\n") {
			if got := objections(p, line); got.Verdict() != want {
				t.Errorf("%s: got %v, want %v %s", line, got.Verdict(), want, explain(got))
			}
		}
	}
}
