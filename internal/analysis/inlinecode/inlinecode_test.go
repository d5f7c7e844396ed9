package inlinecode_test

import (
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/analysis/inlinecode"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

var kindNames = []string{"shell", "exec", "read", "write", "remove", "removetree", "fetch", "copy", "move"}

// show writes uses as "kind word,word; kind word". A question mark is what the code computes.
func show(uses []inlinecode.Use) string {
	var shown []string
	for _, use := range uses {
		shown = append(shown, kindNames[use.Kind]+" "+strings.Join(use.Words, ","))
	}
	return strings.Join(shown, "; ")
}

var cases = map[program.Language][]struct{ code, want string }{
	program.Python: {
		{`os.system("git push")`, "shell git push"},
		{`subprocess.run(["rm", "-rf", d], check=True)`, "exec rm,-rf,?"},
		{`subprocess.run("rm -rf a".split())`, "exec rm,-rf,a"},
		{`os.execvp("rm", ["rm", "a"])`, "exec rm,a"},
		{`print(open(".env").read())`, "read .env"},
		{`open("a", mode="w"); open("b", "r+"); open("c", encoding="ascii")`, "write a; write b; read b; read c"},
		{"name = '.e' + 'nv'\nopen(name)", "read .env"},
		{`open(f"{base}/key")`, "read ?/key"},
		{`(Path.home() / ".ssh" / "id").read_text()`, "read ~/.ssh/id"},
		{`open(os.path.join("a", "b"))`, "read a/b"},
		{`for f in ["a", "b"]: os.remove("d/" + f)`, "remove d/a; remove d/b"},
		{`shutil.move("a", "b"); shutil.rmtree("c")`, "move a,b; removetree c"},
		{`for f in ["a", "b"]: os.rename(f, "d/" + f)`, "move a,d/a; move b,d/b"},
		{`for d in ["a", "b"]: shutil.copy("f", d)`, "copy f,a; copy f,b"},
		{`[p.unlink() for p in Path("d").glob("*.csv")]`, "remove d/*.csv"},
		{`print(line for line in open("a"))`, "read a"},
		{`for f in os.listdir("d"): os.remove("d/" + f)`, "remove d/*"},
		{`[os.remove(f) for f in os.listdir(".") if f.endswith((".a", ".b"))]`, "remove *.a; remove *.b"},
		{`[os.remove(f) for f in os.listdir(".") if not f.endswith(".a")]`, "remove *"},
		{`requests.post("https://example.com/x")`, "fetch https://example.com/x"},
		{`names.remove("a"); text.replace("a", "b"); cursor.execute("drop table a")`, ""},
		{"# os.system('a')\nprint(\"os.system('b')\", '''open('c')''')", ""},
	},
	program.JavaScript: {
		{`require("child_process").execSync("git push")`, "read child_process; shell git push"},
		{`["a", "b"].forEach(async (f) => fs.unlinkSync(f))`, "remove a; remove b"},
		{`fs.readdirSync(".").filter(f => f.startsWith("x")).map(f => fs.unlinkSync(f))`, "remove x*"},
		{`spawn("git", ["push"])`, "exec git,push"},
		{"fs.readFileSync(`${process.env.HOME}/.netrc`)", "read ~/.netrc"},
		{"await $`rm ${name}`", "shell rm ?"},
		{`/* fs.rmSync("a") */ x = /"/; fs.unlinkSync("b") // fs.rmSync("c")`, "remove b"},
	},
	program.Ruby: {
		{"system 'git push'; `ls`; %x(pwd); qx{id}", "shell git push; shell ls; shell pwd; shell id"},
		{`File.write("a", text); puts File.read("b")`, "write a; read b"},
		{`open(F, ">", "a"); open(G, "<b")`, "write a; read b"},
		{`s/"/'/; unlink "a"`, "remove a"},
	},
	program.Awk: {
		{`{ print $1 > "a"; print $2 | "sort" }`, "write a; shell sort"},
		{`BEGIN { "date" | getline d; getline k < ".env"; system("id") }`, "shell date; read .env; shell id"},
		{`$1 > "a" { print }`, ""},
	},
	program.Sed: {
		{"1r a\n/x/w b\ne id", "read a; write b; shell id"},
		{`s/w x/r y/gw a`, "write a"},
		{`s/a/git push -f/e`, "shell git push -f"},
		{`s/\(.*\)/cp & d\/\1 \&\& ls/gew a`, "shell cp ? d/? && ls; write a"},
		{"s|a\\|w b|c|; :w; bw", ""},
		{"a\\\nw text\n# w comment", ""},
	},
}

func TestScan(t *testing.T) {
	for language, cases := range cases {
		for _, c := range cases {
			if got := show(inlinecode.Scan(language, c.code, "?")); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", c.code, got, c.want)
			}
		}
	}
}

// Any text is read to its end, and each use has the first word that the caller relies on.
func FuzzScan(f *testing.F) {
	for _, cases := range cases {
		for _, c := range cases {
			f.Add(c.code)
		}
	}
	f.Add(strings.Repeat("open(a=[", 1000))
	f.Fuzz(func(t *testing.T, code string) {
		for language := range cases {
			for _, use := range inlinecode.Scan(language, code, "?") {
				if len(use.Words) == 0 {
					t.Errorf("%q has a use without words", code)
				}
			}
		}
	})
}
