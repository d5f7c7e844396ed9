package exposure

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/credential"
	"github.com/guardrail/guardrail/internal/analysis/textfilter"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// Output that cannot be known beforehand is stood in for by a sample, so that a filter can be tried on it.

// usualNames are in a sample of an environment, beside the names of secrets in the line and in .env files.
const usualNames = `DATABASE_URL API_KEY DB_PASSWORD JWT_SECRET ACCESS_TOKEN AWS_SECRET_ACCESS_KEY POSTGRES_PASSWORD
	MYSQL_ROOT_PASSWORD REDIS_PASSWORD SMTP_PASSWORD GITHUB_TOKEN OPENAI_API_KEY ANTHROPIC_API_KEY STRIPE_SECRET_KEY
	AUTH_SECRET MONGODB_PASSWORD RABBITMQ_PASSWORD AZURE_CLIENT_SECRET GOOGLE_API_KEY GEMINI_API_KEY SUPABASE_KEY
	SLACK_TOKEN TWILIO_TOKEN SENDGRID_API_KEY VAULT_TOKEN`

// sample returns a value that stands for a credential.
func (t *tracer) sample(key, what, hint string) string {
	sum := sha256.Sum256([]byte(key + " " + what))
	value := hex.EncodeToString(sum[:20])
	t.note(secret{value: value, name: what, hint: hint})
	return value
}

// anySample returns a line of which nothing is known, but that it has a credential.
func (t *tracer) anySample(what, hint string) string {
	sum := sha256.Sum256([]byte(what))
	value := textfilter.AnyLine + hex.EncodeToString(sum[:17])
	t.note(secret{value: value, name: what, hint: hint})
	return value + "\n"
}

func (t *tracer) sampleVariable(name, what, hint string) string {
	value := t.sample(name, what, hint)
	if credential.IsAddressName(name) {
		return "postgres://app:" + value + "@db:5432/app"
	}
	return value
}

// sampleEnvironment returns lines of NAME=value.
func (t *tracer) sampleEnvironment(what, hint string) (lines []string) {
	for _, name := range t.sampleNames() {
		lines = append(lines, name+"="+t.sampleVariable(name, what, hint))
	}
	return lines
}

func (t *tracer) sampleNames() []string {
	if t.names != nil {
		return t.names
	}
	t.names = strings.Fields(usualNames)
	for i := range t.first.Runs {
		t.addNames(strings.Join(t.first.Runs[i].Argv[1:], " "))
	}
	for _, name := range t.first.Walker.Glob(glob.Quote(t.project)+"/.env*", true) {
		data, _ := t.machine.FS.ReadFile(name, maxSettings) // One that cannot be read adds no names.
		for line := range strings.Lines(string(data)) {
			if key, _, isSetting := strings.Cut(line, "="); isSetting {
				t.addNames(key)
			}
		}
	}
	return t.names
}

// addNames adds the names of secrets in a text to those of the samples.
func (t *tracer) addNames(text string) {
	const maxNames = 96
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isInName(c) }) {
		if len(t.names) < maxNames && isSecretName(word) && !slices.Contains(t.names, word) {
			t.names = append(t.names, word)
		}
	}
}

func isSecretName(name string) bool { return credential.IsName(name) && !credential.IsPublic(name) }

func isInName(c rune) bool {
	isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
	return isLetter || (c >= '0' && c <= '9') || c == '_'
}

// sampleDocument returns YAML with credentials at the paths of [program.Risk.Fields].
func (t *tracer) sampleDocument(fields, what, hint string) string {
	if fields == "" {
		return t.anySample(what, hint)
	}
	var lines []string
	for path := range strings.FieldsSeq(fields) {
		keys := strings.Split(path, "/")
		last := keys[len(keys)-1]
		indent := ""
		for _, key := range keys[:len(keys)-1] {
			lines = append(lines, indent+key+":")
			indent += "  "
		}
		if last != "=" {
			lines = append(lines, indent+last+": "+t.sample(last, what, hint))
		}
		if last == "=" {
			for _, line := range t.sampleEnvironment(what, hint) {
				lines = append(lines, indent+line)
			}
		}
		if last == textfilter.AnyKey {
			for _, name := range t.sampleNames() {
				lines = append(lines, indent+name+": "+t.sample(name, what, hint))
			}
		}
	}
	return textOf(lines)
}

func textOf(lines []string) string { return strings.Join(lines, "\n") + "\n" }
