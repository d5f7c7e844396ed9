package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// show writes an invocation as "name path | options | role:operand | launch".
func show(inv *Invocation) string {
	var options, operands []string
	for _, o := range inv.Options {
		name := o.Name()
		if o.Role != "" {
			name += "=" + o.Text
		}
		options = append(options, name)
	}
	for _, operand := range inv.Operands {
		operands = append(operands, fmt.Sprintf("%s:%s", operand.Role, operand.Text))
	}
	parts := []string{
		strings.Join(append([]string{inv.Name}, inv.Path...), " "),
		strings.Join(options, " "),
		strings.Join(operands, " "),
		strings.Join(inv.Launch, " "),
	}
	return strings.TrimRight(strings.Join(parts, "|"), "|")
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"/bin/rm a -fR":                       "rm|-f -r|purge:a",
		"rm --recur --forc -- -x":             "rm|-r -f|purge:-x",
		"rm -f -- -rf":                        "rm|-f|remove:-rf",
		"git -C . -c a=b push -uf o +main":    "git push|-C=. -c=a=b -u -f -f|remote:o refspec:+main",
		"git push --force-with-lease":         "git push|--force-with-lease",
		"git branch -D old":                   "git branch|-d -f|name:old",
		"git commit -anm -n":                  "git commit|-a -n -m=-n",
		"git stash push -m drop":              "git stash push|-m=drop",
		"npm --unlisted value i zod":          "npm install|--unlisted|remote:zod",
		"npm view publish":                    "npm view||text:publish",
		"docker -H h image push a":            "docker push|-H=h|name:a",
		"docker-compose down -v":              "docker compose down|-v",
		"cargo +stable publish":               "cargo publish|+stable",
		"terraform -chdir=i apply --destroy":  "terraform apply|-chdir=i -destroy",
		"sudo -u root A=1 rm -rf x":           "sudo|-u=root||rm -rf x",
		"timeout -k 1 5 ls -l":                "timeout|-k=1|text:5|ls -l",
		"command -v curl":                     "command|-v|text:curl",
		"python3.12 -mpip install x":          "python|-m||pip install x",
		"python3 a.py -c x":                   "python||file:a.py unsure:-c unsure:x",
		"bash -euo pipefail -c ls name":       "bash|-e -u -o=pipefail -c|script:ls text:name",
		"mise x node@22 -- npm i":             "mise exec||text:node@22|npm i",
		"grep a -e b c":                       "grep|-e=b|read:a read:c",
		"sed -ni.bak p a":                     "sed|-n -i=.bak|code:p edit:a",
		"cp a b dir":                          "cp||read:a read:b dest:dir",
		"cp -t dir a b":                       "cp|-t=dir|read:a read:b",
		"tar czf out.tgz src":                 "tar|-c -z -f=out.tgz|tree:src",
		"dd if=a of=b":                        "dd|if=a of=b",
		"jq --rawfile k f . in":               "jq|--rawfile=k --rawfile=f|pattern:. read:in",
		"ssh -i key host rm -rf x":            "ssh|-i=key|host:host words:rm words:-rf words:x",
		"sometool -abc --in=f operand":        "sometool|-abc --in=f|unsure:operand",
		"mvn --file pom.xml deploy":           "mvn|-f=pom.xml|name:deploy",
		`C:\Git\cmd\git.exe push`:             "git push",
		"gcloud beta compute instances list":  "gcloud compute||unsure:instances unsure:list",
		"kubectl -n prod exec api -- ls /tmp": "kubectl exec|-n=prod|text:api|ls /tmp",
	} {
		if got := show(Parse(strings.Fields(line))); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

// A mistake in a table would otherwise show only as a missed command.
func TestTablesAreWellFormed(t *testing.T) {
	roles := []Role{
		Text, Pattern, Unsure, Name, Dir, Read, Peek, Key, Signal, Tree, Write, Edit, Overwrite, Fill, Alter, Remove,
		Purge, Move, Link, Dest, Upload, Keyfile, Object, Refspec, Resource, URL, Remote, Host, Command, Script,
		Words, Code, ScriptFile, Tunnel,
	}
	var check func(path string, programs []Program)
	check = func(path string, programs []Program) {
		var names []string
		for _, p := range programs {
			where := path + " " + strings.Fields(p.Names)[0]
			names = append(names, strings.Fields(strings.ReplaceAll(p.Names, "|", " "))...)
			used := p.Operands
			var spellings []string
			for spec := range strings.FieldsSeq(p.Options) {
				spec, _, _ = strings.Cut(spec, ">")
				aliases, role, _ := strings.Cut(spec, "=")
				spellings = append(spellings, strings.Split(aliases, "|")...)
				used += " " + strings.ReplaceAll(strings.TrimPrefix(role, "?"), ",", " ")
			}
			for _, form := range p.Forms {
				used += " " + form.Operands
				for option := range strings.FieldsSeq(form.When + " " + form.And) {
					if !slices.Contains(spellings, option) {
						t.Errorf("%s: a form depends on %s, which is not listed", where, option)
					}
				}
			}
			for role := range strings.FieldsSeq(strings.ReplaceAll(used, "...", "")) {
				argument := Argument{Role: Role(role)}
				argument.separateSecrecy()
				if !slices.Contains([]Secrecy{"", Secret, Login, Pair, Header}, argument.Secrecy) {
					t.Errorf("%s: no such secrecy: %s", where, role)
				}
				if !slices.Contains(roles, argument.Role) {
					t.Errorf("%s: no such role: %s", where, role)
				}
			}
			if p.Same != "" && !Parse(strings.Fields(p.Same)).Is(p.Same) {
				t.Errorf("%s: no such command: %s", where, p.Same)
			}
			hasCode := p.Handler != NoHandler || p.Language != NoLanguage
			if path != "" && (hasCode || p.Facts != nil || p.Embedded != nil) {
				t.Errorf("%s: only a program has a handler, a language or facts", where)
			}
			checkUnique(t, where, spellings)
			check(where, p.Commands)
		}
		checkUnique(t, path, names)
	}
	check("", slices.Concat(tables[:]...))
}

func checkUnique(t *testing.T, where string, names []string) {
	t.Helper()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			t.Errorf("%s: %s is listed twice", where, name)
		}
	}
}

func TestEveryNameIsFound(t *testing.T) {
	count := 0
	for _, table := range tables {
		for i := range table {
			for aliases := range strings.FieldsSeq(table[i].Names) {
				names := strings.Split(aliases, "|")
				count += len(names)
				for _, name := range names {
					if got := lookup(name); got != (named{program: &table[i], canonical: names[0]}) {
						t.Errorf("%s is found as %s, in the row of %s", name, got.canonical, got.program.Names)
					}
				}
			}
		}
	}
	if count > indexSlots/2 {
		t.Errorf("there are %d names: double indexSlots", count)
	}
	for _, name := range []string{"", "gi", "gitt", "rm|grm", "sh ash"} {
		if Listed(name) {
			t.Errorf("%q is taken for a program", name)
		}
	}
}

func TestCutLauncher(t *testing.T) {
	for _, c := range []struct {
		text  string
		trait Trait
		want  string // empty where nothing is cut
	}{
		{"npx prisma migrate", Runner, "prisma migrate"},
		{"npm x prisma", Runner, "prisma"},
		{"uv tool run ruff check", Runner, "ruff check"},
		{"pnpm dlx eslint", Runner, "eslint"},
		{"pnpm eslint", Runner, ""},
		{"npm run build", Runner, ""},
		{"./npx prisma", Runner, ""},
		{"uv run", Runner, ""},
		{"python -m pip install", Runner, ""},
		{"python3 -m pytest", ProjectTools, "pytest"},
		{"python3 script.py pytest", ProjectTools, ""},
		{"pnpm exec eslint", ProjectTools, "eslint"},
		{"pnpm eslint", ProjectTools, "eslint"},
		{"uvx ruff", ProjectTools, ""},
	} {
		rest, found := CutLauncher(c.text, c.trait)
		if found != (c.want != "") || rest != cmp.Or(c.want, c.text) {
			t.Errorf("%s: got %q and %v, want %q", c.text, rest, found, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("git -C . push -f")
	f.Add("tar cf")
	f.Add("env - A=1 python -m")
	f.Fuzz(func(t *testing.T, line string) {
		argv := strings.Split(line, " ")
		inv := Parse(argv)
		for argument := range inv.Arguments() {
			if !strings.HasSuffix(argv[argument.Index], argument.Text) {
				t.Errorf("%q is not in word %d", argument.Text, argument.Index)
			}
		}
		if others, _ := inv.OtherReadings(argv); len(others) > MaxReadings {
			t.Errorf("has %d other readings", len(others))
		}
		if len(inv.Launch) >= len(argv) {
			t.Errorf("launches %q, which is no shorter", inv.Launch)
		}
	})
}
