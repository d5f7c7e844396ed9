package entries_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/guardrail/guardrail/internal/dev/conformance"
	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

// layOut writes the files of some cases into the jail.
func (f caseFile) layOut(t *testing.T) {
	t.Helper()
	for name, text := range f.files {
		name = conformance.Abs(name)
		if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (f caseFile) run(line string) string {
	bash := exec.Command("bash", "-c", line)
	bash.Dir = conformance.Project
	bash.Env = append(strings.Fields(f.files["ENV"]), "PATH=/usr/bin:/bin", "HOME="+conformance.Home)
	output, _ := bash.CombinedOutput()
	return string(output)
}

// The parts of the random cases. In an ending or a script, % is the rest.
var (
	sources = []string{
		"cat .env", "cat ~/.aws/credentials", "cat ~/.npmrc .npmrc", "cat certs/server.key",
		"cat infra/terraform.tfvars", "cat .env.test", `echo "KEY=$GITHUB_TOKEN"`, "printenv DATABASE_URL",
	}
	filters = []string{
		"grep -i key", "grep -v =", "grep -c .", "grep -A1 '^[P[]'", "grep -o '^[A-Z_]*'", `grep -E 'PORT|region'`,
		"grep -vi 'key\\|pass\\|url'", "cut -d= -f1", "cut -d= -f2-", "cut -c1-14", "cut -d' ' -f3", "head -2",
		"head -n 1", "tail -1", "tail -n +4", "head -c 20", "sed 's/=.*/=***/'", "sed -n 3p", "sed '/KEY/d'",
		`sed -E 's/^(.{9}).*/\1/'`, "sed -n '/^[a-z]/,$p'", "awk -F= '{print $1}'", "awk '{print $NF}'",
		"awk 'NR == 2'", `awk -F= '$1 ~ /KEY/ {print $2}'`, "tr -d '\"'", "wc -l", "cat",
	}
	endings = []string{
		"%", "%", "%", "% >&2", "% > /dev/null", `x=$(%); echo "$x"`, "x=$(%)", "% > /tmp/out; cat /tmp/out",
		"{ %; } 2>/dev/null",
	}
	statements = []string{
		"DROP TABLE users", "drop table if exists [users]", "DELETE FROM main.users",
		"DELETE FROM users WHERE id = 1", "DELETE FROM users WHERE 1", "UPDATE users SET name = NULL",
		"UPDATE users SET name = 'x' WHERE id = 1", "ALTER TABLE users DROP name",
		"ALTER TABLE users ADD age; UPDATE users SET age = 0",
		"CREATE TABLE b AS SELECT * FROM users; DROP TABLE users",
	}
	scripts = []string{
		"%;", "%;", "BEGIN; %; ROLLBACK;", "BEGIN; %; COMMIT;", "-- %;", "/* %; */", `SELECT "%;";`,
		"SELECT ';'; %;", "CREATE TRIGGER t AFTER INSERT ON users BEGIN SELECT 1; DELETE FROM users; END; %;",
	}
)

func pick(random *rand.Rand, list []string) string { return list[random.IntN(len(list))] }

// TestPrintSecretAgreesWithBash runs random pipelines, and looks for the secrets in what they print.
func TestPrintSecretAgreesWithBash(t *testing.T) {
	if !jailtest.Enter(t) {
		return
	}
	f := readCaseFile(t, "print-secret-local")
	f.files["ENV"] = strings.Split(f.files["ENV"], "NEXT_PUBLIC")[0]
	f.layOut(t)
	p := f.policy(t, "print-secret")
	random := rand.New(rand.NewPCG(7, 7))
	counts := map[bool]int{}
	for range 250 {
		line := pick(random, sources)
		for range 1 + random.IntN(2) {
			line += " | " + pick(random, filters)
		}
		line = strings.Replace(pick(random, endings), "%", line, 1)
		output := f.run(line)
		isPrinted := func(secret string) bool { return strings.Contains(output, secret[8:]) }
		isShown := slices.ContainsFunc(f.secrets, isPrinted)
		counts[isShown]++
		if isStopped := answerOf(objectionsTo(t, p, line)) == "yes"; isStopped != isShown {
			t.Errorf("%s: stopped is %v, and it prints %q", line, isStopped, output)
		}
	}
	if counts[true] < 30 || counts[false] < 30 {
		t.Errorf("the pipelines are one-sided: %v", counts)
	}
}

// TestDropDataAgreesWithSQLite runs random scripts, and looks for the rows afterwards.
func TestDropDataAgreesWithSQLite(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("sqlite3 is not installed")
	}
	if !jailtest.Enter(t) {
		return
	}
	f := readCaseFile(t, "drop-data")
	f.layOut(t)
	p := f.policy(t, "drop-data")
	const fill = `rm -f data/app.db; sqlite3 data/app.db "CREATE TABLE users (id, name);
		INSERT INTO users VALUES (1, 'one'), (2, 'kept')"`
	random := rand.New(rand.NewPCG(8, 8))
	for range 80 {
		statement := pick(random, statements)
		script := strings.Replace(pick(random, scripts), "%", statement, 1)
		line := "sqlite3 data/app.db <<'EOF'\n" + script + "\nEOF\n"
		isLost := !strings.Contains(f.run(fill+"\n"+line+"sqlite3 data/app.db .dump"), "'kept'")
		if isStopped := answerOf(objectionsTo(t, p, line)) == "yes"; isStopped != isLost {
			t.Errorf("%s: stopped is %v, and lost is %v", script, isStopped, isLost)
		}
	}
}
