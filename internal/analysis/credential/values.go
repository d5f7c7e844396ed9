package credential

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/glob"
)

const (
	// addressNames hold an address with a login in it.
	addressNames = "*database_url *db_url *redis_url *mongo*_ur* *_dsn *connection_string"
	// otherNames hold a secret, though a text about them need not be masked.
	otherNames = "*extraheader *_auth *_salt *key-data *private_key* *kube*config_raw kubeconfig_*"
	// publicNames look like the names of secrets, and hold what any visitor is given, or an identifier.
	publicNames = `next_public_* expo_public_* public_* vite_* react_app_* *publishable* *anon_key *key_id *site_key
		*public_key gpg_key starship_session_key`

	// fillers are in values that are still to be filled in.
	fillers = `*change*me* *your* *example* *placeholder* *dummy* *replace* *todo* *fake* *sample* *insecure* *here
		*not*real* *redacted*`
	// weakWords make up the values that everybody uses in development.
	weakWords = `admin api app db demo dev development guest jwt key local minio minioadmin my mysql pass passwd
		password pk postgres pw redis root secret sk super test testing token user`
)

// IsName reports whether a variable or a setting of this name holds a credential.
func IsName(name string) bool {
	return IsAddressName(name) || redact.IsSecretName(name) || glob.Any(otherNames, strings.ToLower(name))
}

// IsAddressName reports whether a variable of this name holds an address that may have a password in it.
func IsAddressName(name string) bool { return glob.Any(addressNames, strings.ToLower(name)) }

// IsPublic reports whether a name says that its value is no secret, whatever it looks like.
func IsPublic(name string) bool {
	name = strings.ToLower(name)
	return glob.Any(publicNames, name) && !glob.Any("*secret* *password*", name)
}

// InVariable returns the credentials in the value of a variable or a setting.
func InVariable(name, value string) []string { return inPair(name, value, Store) }

func inPair(name, value string, kind Kind) []string {
	if IsPublic(name) {
		return nil
	}
	if keys := privateKeys(value); keys != nil {
		return keys
	}
	values := redact.Values(value)
	isAddress := strings.Contains(value, "://") || IsAddressName(name)
	if values == nil && !isAddress && IsName(name) {
		values = []string{value}
	}
	return slices.DeleteFunc(values, func(value string) bool { return !isReal(value, kind) })
}

// isReal tells a credential from a placeholder, and from a password that everybody knows.
func isReal(value string, kind Kind) bool {
	const shortest = 6
	lower := strings.ToLower(value)
	isCode := strings.Contains(value, "<%") || strings.Contains(value, "${") || strings.HasSuffix(value, ")")
	isFilled := glob.Any("*xxxx* *....* *... *0000000*", lower) || strings.Contains(value, "****")
	isPath := glob.Any("/*/*.* *.pem *.key *.json *.txt", lower)
	standsIn := isCode || isFilled || isPath || redact.IsPlaceholder(value)
	switch {
	case len(value) < shortest || standsIn:
		return false
	case isGenerated(value):
		return true
	}
	return kind == Store && !glob.Any(fillers, lower) && !isWeak(lower)
}

func isGenerated(value string) bool {
	return redact.LooksRandom(value) && strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
}

func isWeak(value string) bool {
	for word := range strings.FieldsFuncSeq(value, func(c rune) bool { return c < 'a' || c > 'z' }) {
		if !glob.Any(weakWords, word) {
			return false
		}
	}
	return true
}

// privateKeys returns the lines of the private keys in a text. They may be joined by \n, as in JSON.
func privateKeys(text string) (lines []string) {
	const shortest = 20
	for {
		_, rest, found := strings.Cut(text, "-----BEGIN ")
		if !found {
			return lines
		}
		label, rest, _ := strings.Cut(rest, "-----")
		var body string
		body, text, _ = strings.Cut(rest, "-----")
		if !strings.Contains(label, "PRIVATE KEY") {
			continue
		}
		for line := range strings.FieldsSeq(strings.ReplaceAll(body, `\n`, "\n")) {
			if len(line) >= shortest {
				lines = append(lines, line)
			}
		}
	}
}
