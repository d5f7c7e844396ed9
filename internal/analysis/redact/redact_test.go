package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/guardrail/guardrail/internal/dev/seeded"
)

// places are texts with § where a secret is.
var places = []string{
	"export API_KEY=§",
	"PGPASSWORD=§ psql -h db",
	`STRIPE_KEY="§" make`,
	"Bash(GITHUB_TOKEN=§ gh pr list:*)",
	"Bash(export DB_PASS=§:*)",
	"deploy --password § --verbose",
	"deploy --api-key=§",
	"tool --client-secret '§'",
	"psql postgres://app:§@db.example.com/prod",
	"redis://:§@cache:6379",
	"curl 'https://example.com/v1?a=b&access_token=§&c=d'",
	"curl https://example.com/?key=§",
	`curl -H "Authorization: Bearer §" example.com`,
	`curl -H 'authorization: Basic §'`,
	`curl -H "X-Api-Key:§"`,
	`curl -H "Cookie: §"`,
	`curl -d '{"password": "§"}'`,
	`curl -d "{\"apiKey\":\"§\"}"`,
	"curl -s -u admin:§ example.com",
	"curl -s \\\n  --user=me@example.com:§",
	"mysql -u root -p§ shop",
	"sshpass -p § ssh -p 22 host",
	"docker login -u me -p § example.com",
	"redis-cli -p 6379 -a § ping",
	"aws configure set aws_secret_access_key §",
	"//registry.example.com/:_authToken=§",
	"db_password: §",
	`curl -d '{""password"":""§""}'`,
	"ALTER ROLE app PASSWORD '§';",
	`token = "§"`,
	"curl https://hooks.slack.com/services/§",
}

func TestASecretIsMaskedInEveryPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.SampledFrom(places).Draw(t, "place")
		secret := rapid.StringMatching(`[A-Za-z][A-Za-z0-9_!+.-]{4,30}[0-9]`).Draw(t, "secret")
		before := rapid.SampledFrom([]string{"", "cd 폴더 && ", "true\n"}).Draw(t, "before")
		text := before + strings.Replace(place, "§", secret, 1)
		if got, want := Text(text), before+strings.Replace(place, "§", Mask, 1); got != want || !Holds(text) {
			t.Fatalf("Text(%q) = %q, want %q", text, got, want)
		}
	})
}

func TestShapes(t *testing.T) {
	body := strings.Repeat("a1B2", 9) // It is put together here, so that secret scanners skip this file.
	for text, want := range map[string]string{
		"echo ghp_" + body + " | gh auth login":                 "echo § | gh auth login",
		"Bash(echo sk-ant-api03-" + body + ")":                  "Bash(echo §)",
		"id AKIA" + strings.Repeat("Q7", 8):                     "id §",
		"eyJ" + body + ".eyJ" + body + "." + body + " x":        "§ x",
		"SG." + body + "." + body:                               "§",
		"git clone https://" + body + "@example.com/a.git":      "git clone https://§@example.com/a.git",
		"https://me:p@ss@example.com/a@b":                       "https://me:§@example.com/a@b",
		"use Bearer " + body:                                    "use Bearer §",
		`PASSWORD="two words" run`:                              `PASSWORD="§" run`,
		`TOKEN="x$(rm -rf ~)"`:                                  `TOKEN="§$(rm -rf ~)"`,
		`-H "Cookie: a=b; session=c" x`:                         `-H "Cookie: §" x`,
		"-----BEGIN RSA PRIVATE KEY-----\n" + body + "\n-----E": "-----BEGIN RSA PRIVATE KEY-----§-----E",
	} {
		if got, want := Text(text), strings.ReplaceAll(want, "§", Mask); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHarmlessTextIsKept(t *testing.T) {
	for _, text := range []string{
		"export TOKEN=$GITHUB_TOKEN",
		`API_KEY="$(pass show api)" run`,
		"Bash(export API_KEY=*)",
		"Bash(gh auth token:*)",
		"Bash(PGPASSWORD=:*)",
		"docker login --password-stdin",
		"gh auth login --with-token < file",
		"psql --no-password shop",
		"TOKEN_FILE=a.txt MAX_TOKENS=4096",
		"git commit -m 'fix token: expired too early'",
		"grep -rn password src",
		`grep "password:" config.yml`,
		`grep "token=" a b`,
		"ssh://git@example.com/a.git",
		"https://example.com:8080/@scope/pkg",
		"postgres://app:${DB_PASS}@db/x",
		"mkdir -p a && ssh -p 22 host",
		"mysql -u root -p shop",
		"docker run -u 1000:1000 -p 80:80 img",
		"curl x | sort -u a:b",
		"git checkout sk-1234-fix-the-login-page",
		"npm_config_registry=x npm ci",
		"git show 0123456789abcdef0123456789abcdef01234567",
		"USE_TOKEN=false",
		"SSH_KEY=~/.ssh/id",
		"PWD=/a sort --key=2",
		`curl -H "Authorization: Bearer $TOKEN"`,
		"grep -r 'BEGIN PRIVATE KEY-----' .",
		"if token == other",
		"gcloud secrets versions access 1 --secret db",
		"Read(./secrets/**)",
		"find / -name mysql -print",
		`TOKEN="" make`,
		"Authorization: required for this page",
	} {
		if got := Text(text); got != text || Holds(text) {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestMember(t *testing.T) {
	for _, c := range [][3]string{
		{"password", "two words", Mask}, {"Authorization", "Basic abc", Mask}, {"API_KEY", "${API_KEY}", "${API_KEY}"},
		{"command", "TOKEN=abc run", "TOKEN=" + Mask + " run"}, {"file", "a.txt", "a.txt"},
	} {
		if got := Member(c[0], c[1]); got != c[2] {
			t.Errorf("Member(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func FuzzText(f *testing.F) {
	for _, place := range places {
		f.Add(strings.Replace(place, "§", "hunter42", 1))
	}
	for _, spelling := range spellings(f, "secrets.txt") {
		f.Add(strings.ReplaceAll(spelling, "§", "hunter42"))
	}
	f.Fuzz(func(t *testing.T, text string) { checkSpans(t, text) })
}

func checkSpans(t interface{ Fatalf(string, ...any) }, text string) {
	done := 0
	for _, secret := range secrets(text) {
		if secret.start < done || secret.end > len(text) || !secret.found() {
			t.Fatalf("%q: bad span %v after %d", text, secret, done)
		}
		done = secret.end
	}
}

func TestAnyMixOfSyntaxIsRead(t *testing.T) {
	pieces := strings.Fields(`' " \ $ $( ${ $' ( ) { } < > << <<< | & ; # = : , / @ :// :- '' "" a 1 -p -u -c -H`)
	pieces = append(pieces, " ", " ", "\n", "`", "\x01")
	pieces = append(pieces, "token", "Cookie:", "curl ", "mysql ", "sh ", "echo ", "su", "set ", "PASSWORD", "auth")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			checkSpans(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 16).Draw(t, "pieces"), ""))
		}
	})
}

// BenchmarkText repeats the openings that could make a scanner read the rest again and again.
func BenchmarkText(b *testing.B) {
	for _, unit := range []string{
		"git status ", "token=$", "token:", "token: a", "a://b:", "Bearer ", "cookie:", `token="`, "curl -u a", "SG.",
		"$(", " ${", "# ", "echo a|su|", "a=", "<<a\n", " token=a;", "token={", "a:", "<token>",
		"a,value ", "a=$a;token=$a;",
	} {
		text := strings.Repeat(unit, 1<<18/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}

func TestLine(t *testing.T) {
	got := Line("a\x1b[2J\n한글\u202e\u009b\xff TOKEN=abc")
	if want := `a\x1b[2J\n한글\u202e\u009b` + "\ufffd TOKEN=" + Mask; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
	if got, want := Brief("가나 https://me:hunter42@example.com", 18), "가나 https://me:[re…"; got != want {
		t.Errorf("Brief = %q, want %q", got, want)
	}
}

func BenchmarkCommand(b *testing.B) {
	const command = `cd src && git log --oneline -10 | grep -v "fix: a b" | sort -u > out.txt 2>&1; go test ./...`
	for b.Loop() {
		Text(command)
	}
}
