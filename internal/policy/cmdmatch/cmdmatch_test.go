package cmdmatch

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/analysis/shell"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
)

func ruleOf(spec string) *rule.Rule {
	return &rule.Rule{Tool: "Bash", Spec: spec, Origin: &rule.Origin{Base: "/p", Home: "/home"}}
}

func runsOf(line string) []effect.Run {
	m := &machine.Machine{FS: &machine.Memory{}, OS: "linux", Home: "/home"}
	return shell.Analyze(shell.Parse(line), shell.Environment{Machine: m, Dir: "/p"}).Runs
}

// cases pair a rule with a line, of which the first command is matched.
var cases = []struct {
	rule, line string
	want       outcome
}{
	// Options.
	{"rm -rf *", "rm build --recursive -f", matches},
	{"rm -rf *", "rm -r build", differs},
	{"rm -rf *", "rm -- -rf", differs},
	{"rm -rf*", "rm -fvr a", matches},
	{"git push --force *", "git -C api push origin +main", matches},
	{"git push --force *", "git push --force-with-lease", differs},
	{"git push --force*", "git push --force-with-lease", matches},
	{"git push --force*", "git push -f", matches},
	{"git commit -n *", "git commit -m -n", differs},
	{"kubectl delete --all *", "kubectl delete pods --all=false", differs},
	{"deploy --tier gold *", "deploy --tier=gold", matches},
	{"deploy --tier gold *", "deploy --tier=silver", differs},
	{"npm --unlisted some install *", "npm --unlisted other install", matches},
	{"tar czf *", "tar -z -c -f a.tgz src", matches},
	{"git checkout -- *", "git checkout main", differs},

	// Subcommands.
	{"npm install *", "npm -g i zod", matches},
	{"npm i zod", "npm add zod", matches},
	{"npm publish *", "npm view publish", differs},
	{"docker image rm *", "docker rmi app", matches},
	{"docker-compose down *", "docker compose -f a.yml down", matches},
	{"terraform destroy *", "terraform apply -destroy", matches},
	{"pnpm run release *", "pnpm release", matches},
	{"pnpm release *", "pnpm run release", matches},
	{"npm run deploy", "pnpm run deploy", matches},
	{"npm run deploy", "yarn deploy", matches},
	{"npm run deploy", "bun --cwd api run deploy", matches},
	{"npm run deploy", "node --run deploy", matches},
	{"npm run deploy", "yarn workspace api deploy", matches},
	{"npm run deploy", "yarn deploy staging", differs},
	{"npm run deploy", "yarn deploy:docs", differs},
	{"npm run deploy*", "yarn deploy:docs", matches},
	{"npm run deploy -- --prod *", "pnpm deploy --prod", matches},
	{"npm run deploy -- --prod *", "pnpm deploy --preview", differs},
	{"yarn deploy --prod *", "npm run deploy -- --prod", matches},
	{"yarn deploy --prod *", "npm run deploy --prod", differs},
	{"yarn deploy *", "npm rum -s deploy x", matches},
	{"pnpm --filter api deploy *", "npm run deploy", differs},
	{"npm start *", "npm run start", matches},
	{"npm run test *", "pnpm t", matches},
	{"npm test *", "bun test", differs},
	{"npm run build *", "bun build", differs},
	{"npm run publish *", "yarn publish", differs},
	{"npm run *", "pnpm run deploy", differs},
	{"yarn *", "npm run deploy", differs},
	{"yarn add*", "npm run address", differs},
	{"yarn install *", "npm run install", differs},
	{"git stash", "git -C . stash", matches},
	{"git stash", "git stash -u", differs},
	{"git stash", "git stash list", differs},

	// Operands.
	{"git push * main", "git push origin dev HEAD:refs/heads/main", matches},
	{"git push * main", "git push origin main:dev", differs},
	{"git push * :main", "git push origin main", differs},
	{"kubectl delete ns *", "kubectl delete Namespace/prod", matches},
	{"git config user.name *", "git config USER.Name x", matches},
	{"chmod 777 *", "chmod a+rwx f", matches},
	{"rm -r build", "rm -r a ./build/", matches},
	{"rm -r build", "rm -r src/build", differs},
	{"rm -r ~", "rm -r $HOME", matches},
	{`rm \*`, "rm a", differs},

	// Words that a command may write in another way.
	{"rm -r /p/build", "rm -r build", matches},
	{"rm -r ./src//Gen/", "rm -r src/Gen", matches},
	{"rm -r old/../build", "rm -r build", matches},
	{"rm -r ~/.cache/*", "rm -r /home/.cache/pip", matches},
	{"rm -r $HOME/work", "rm -r ~/work", matches},
	{"npm inst*", "npm i", matches},
	{"terraform destr*", "terraform apply -destroy", matches},
	{"kubectl delete namesp*", "kubectl delete ns prod", matches},
	{"kubectl delete NS *", "kubectl delete namespace prod", matches},
	{"git push origin refs/heads/main", "git push origin main", matches},
	{"git config User.Name *", "git config user.name x", matches},
	{"chmod 0777 *", "chmod a=rwx f", matches},
	{"chmod a+rwx *", "chmod 777 f", matches},
	{"kubectl --context=prod delete *", "kubectl delete --context prod pod a", matches},
	{"kubectl delete --namespace prod *", "kubectl delete -nprod pod a", matches},
	{"git push *--force=true", "git push --force=true", matches},
	{`npm --unlisted some "install" *`, "npm --unlisted other install", matches},

	// Programs.
	{"/usr/bin/curl *", "curl a", matches},
	{"./deploy.sh *", "/p/deploy.sh now", matches},
	{"./deploy.sh *", "other/deploy.sh now", differs},
	{"npx prisma migrate reset *", "prisma migrate reset", matches},
	{"npx prisma *", "prisma migrate reset", differs},
	{"sudo npm install *", "sudo -u me npm i zod", matches},
	{"sudo python3 *", "sudo python a.py", matches},
	{"sudo rm *", "sudo ls", differs},
	{"env", "env ls", differs},
	{"a && b", "a", differs},

	// Unknown words.
	{"git push origin *", `git "$ACTION"`, mayMatch},
	{"git push *", `git "f$REST"`, differs},
	{"git push *", `git log "$RANGE"`, differs},
	{"git remote add upstream *", `git remote "$ACTION"`, mayMatch},
	{"sudo git push origin *", `sudo git "$ACTION"`, mayMatch},
}

func TestMatch(t *testing.T) {
	for _, c := range cases {
		sure, possible := New([]*rule.Rule{ruleOf(c.rule)}).Match(&runsOf(c.line)[0])
		got := differs
		if len(sure) > 0 {
			got = matches
		} else if len(possible) > 0 {
			got = mayMatch
		}
		if got != c.want {
			t.Errorf("%s on %s: got %d, want %d", c.rule, c.line, got, c.want)
		}
	}
}

// vary returns a text as it is, or with one word added, dropped or replaced.
func vary(random *rand.Rand, text string) string {
	words := strings.Fields(text)
	source := cases[random.IntN(len(cases))]
	others := strings.Fields(source.line + " * " + strings.ReplaceAll(source.rule, `"`, ""))
	other := others[random.IntN(len(others))]
	at := 1 + random.IntN(len(words))
	end := min(len(words), at+random.IntN(2))
	if random.IntN(2) == 0 {
		return strings.Join(slices.Delete(words, at, end), " ")
	}
	return strings.Join(slices.Replace(words, at, end, other), " ")
}

func variedCases() (rules []*rule.Rule, runs []effect.Run) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		for _, c := range cases {
			rules = append(rules, ruleOf(vary(random, c.rule)))
			runs = append(runs, runsOf(vary(random, c.line))...)
		}
	}
	return rules, runs
}

func TestALargePolicyFindsWhatEachRuleWouldAlone(t *testing.T) {
	rules, runs := variedCases()
	index := New(rules)
	for _, run := range runs {
		sure, possible := index.Match(&run)
		for i, r := range rules {
			want := index.pattern(i).match(commandOf(&run))
			isSure := want == matches || matchesRespelled(index.pattern(i), &run)
			if slices.Contains(sure, r) != isSure || slices.Contains(possible, r) != (want == mayMatch) {
				t.Fatalf("%s on %q: the index differs from the outcome %d", r.Spec, run.Argv, want)
			}
		}
	}
}

// matchesRespelled is what Rules.matchScript finds, without its index.
func matchesRespelled(p *pattern, run *effect.Run) bool {
	script, runs := run.Script(run.Argv)
	isMatch := func(t keywordTest) bool { return p.match(commandOf(t.run)) == matches }
	applies := runs && p.namesScript && needsRespelling(run, script, p.Name)
	return applies && slices.ContainsFunc(respellScript(script, p.Name, run.Dir), isMatch)
}

func TestRulesForOtherWordsAreNotCompiled(t *testing.T) {
	runs := runsOf("git status; git add src/a.go; git diff --stat; npm run lint")
	isCompiled := map[string]bool{
		"npm run lint:*":            true,
		"npm run release:*":         false,
		"npm run test:unit":         false,
		"git * production *":        false,
		"git add src/Keys.go":       false,
		"git add vendor/*":          false,
		"git diff * --output=patch": false,
		"git diff --output patch":   false,
	}
	for spec, want := range isCompiled {
		index := New([]*rule.Rule{ruleOf(spec)})
		for _, run := range runs {
			index.Match(&run)
		}
		if got := index.entries[0].pattern.Load() != nil; got != want {
			t.Errorf("%s is compiled: %v", spec, got)
		}
	}
}

func TestARuleAboutAProgramBehindAnother(t *testing.T) {
	index := New([]*rule.Rule{ruleOf("uv pip install *"), ruleOf("microk8s kubectl delete *")})
	for line, want := range map[string]int{
		"uv -q pip install zod":                1,
		"microk8s kubectl -n prod delete po a": 1,
		"uv pip list":                          0,
		"kubectl delete po a":                  0,
	} {
		if sure, _ := index.Match(&runsOf(line)[0]); len(sure) != want {
			t.Errorf("%s: %d rules match, want %d", line, len(sure), want)
		}
	}
}

func TestMatchPipes(t *testing.T) {
	for _, c := range []struct {
		rule, line string
		want       []int // the commands at which it matches
	}{
		{"curl * | sh", "curl -s a | sh", []int{1}},
		{"curl * | sh", "curl a | tee log | sudo sh -s", []int{3}},
		{"curl * | sh", "sh | curl a", nil},
		{"curl * | sh", "curl a | wc; ls | sh", nil},
		{"curl * || sh", "curl a | sh", nil},
		{`grep "a|b" * | sh`, "grep 'a|b' f | sh", []int{1}},
		{`grep 'a|b' * | sh`, "grep a f | sh", nil},
		{`echo "a | sh -s" *`, `echo '"a' | sh '-s"'`, nil},
		{`grep "a|b" *`, "grep 'a|b' f | wc", nil},
	} {
		found := New([]*rule.Rule{ruleOf(c.rule)}).MatchPipes(runsOf(c.line))
		if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, c.want) {
			t.Errorf("%s on %s: got %v, want %v", c.rule, c.line, got, c.want)
		}
	}
}

func TestMayCover(t *testing.T) {
	index := New([]*rule.Rule{ruleOf("kubectl delete *")})
	for name, want := range map[string]bool{"": true, "kube": true, "helm": false} {
		if got := index.MayCover(name + effect.Unknown); got != want {
			t.Errorf("a program that starts with %q: got %v", name, got)
		}
	}
}

func TestIncludes(t *testing.T) {
	for _, c := range []struct {
		wider, narrower string
		want            bool
	}{
		{"git push *", "git push --force *", true},
		{"git push --force *", "git push *", false},
		{"uv pip install *", "pip install *", false},
		{"pip install *", "uv pip install *", true},
		{"git push -f *", "git push --force origin *", true},
		{"git push --force*", "git push -f *", true},
		{"npm i *", "npm install zod", true},
		{"git * main", "git push origin main", true},
		{"git push", "git push *", false},
		{"rm *", "sudo rm *", true},
		{"rm *", "docker exec app rm *", false},
		{"pnpm run *", "pnpm run release", false},
		{"curl *", "curl * | sh", true},
		{"curl * | sh", "curl *", false},
	} {
		if got := SenseOf(ruleOf(c.wider)).Includes(SenseOf(ruleOf(c.narrower))); got != c.want {
			t.Errorf("%s includes %s: got %v", c.wider, c.narrower, got)
		}
	}
}
