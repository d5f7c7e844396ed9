package credential

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/glob"
)

// Found is a credential in a file.
type Found struct {
	// Name says what it is. It never holds the value.
	Name  string
	Value string
	// IsSetting is set when the name is the file's own, as in NAME=value.
	IsSetting bool
}

// InFile returns the credentials in the text of a file of some kind.
func InFile(name string, kind Kind, text string) (found []Found) {
	add := func(name string, values ...string) {
		for _, value := range values {
			found = append(found, Found{Name: name, Value: value})
		}
	}
	add("a private key", privateKeys(text)...)
	if kind == Data {
		// Web tokens and Google's keys are in many examples, and AWS marks only the public half.
		isDoubtful := func(token string) bool {
			return glob.Any("eyJ* AIza* AKIA* ASIA*", token) || !isReal(token, kind)
		}
		add("a token", slices.DeleteFunc(redact.Tokens(text), isDoubtful)...)
		return found
	}
	base := strings.ToLower(path.Base(name))
	if values, isBare := inOwnFormat(name, base, text); isBare {
		add("a password", slices.DeleteFunc(values, func(value string) bool { return !isReal(value, kind) })...)
		return found
	}
	isManifest := strings.Contains(text, "kind: Secret")
	parent := "" // the key above, or the name beside it in a list
	for line := range strings.Lines(text) {
		key, value, isPair := CutSetting(line)
		isSecretData := isManifest && glob.Any("data stringData", parent) && strings.HasPrefix(line, " ")
		switch {
		case isPair && (value == "" || value == "{"):
			parent = key
		case isPair && isSecretData && isReal(value, kind):
			found = append(found, Found{Name: key, Value: value, IsSetting: true})
		case key == "name" && strings.Contains(line, "- name") && !redact.Holds(value):
			parent = value
		case key == "value" && IsName(parent):
			key = parent
		}
		// Quotes and commas are a sign of more settings on the line.
		if isPair && !strings.Contains(value, `",`) {
			for _, secret := range inPair(key, value, kind) {
				found = append(found, Found{Name: key, Value: secret, IsSetting: true})
			}
			continue
		}
		add("a credential", inPair("", line, kind)...)
	}
	return found
}

// inOwnFormat returns the values of a file that has no names for them, and reports whether it is one.
func inOwnFormat(name, base, text string) (values []string, isOne bool) {
	words := strings.Fields(text)
	switch {
	case glob.Any(".netrc _netrc", base):
		for i, word := range words {
			if i > 0 && words[i-1] == "password" {
				values = append(values, word)
			}
		}
		return values, true
	case glob.Any(".pgpass .htpasswd shadow gshadow", base):
		for _, word := range words {
			fields := strings.Split(word, ":")
			if base != ".pgpass" {
				fields = fields[:min(len(fields), 2)]
			}
			values = append(values, fields[1:][max(0, len(fields)-2):]...)
		}
		return values, true
	}
	isNamed := glob.Any("*key* *token* *secret* *pass*", base) || glob.Any("*/secrets/* */.secrets/*", name)
	isOneValue := len(words) == 1 && !strings.ContainsAny(strings.TrimRight(words[0], "="), "=:")
	return words, isNamed && isOneValue && !strings.HasPrefix(base, ".env")
}

// CutSetting reads NAME=value, name = value, name: value or "name": "value", also in a comment or a list.
func CutSetting(line string) (name, value string, found bool) {
	line = strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(line), "#;- \uFEFF"), "export ")
	if strings.HasPrefix(line, "//") {
		line = line[strings.Index(line, "/:")+2:] // a registry's setting in an .npmrc
	}
	end := strings.IndexAny(line, "=:")
	if end <= 0 || strings.HasPrefix(line[end:], "://") {
		return "", "", false
	}
	name = strings.Trim(line[:end], "\"' \t{")
	value = strings.TrimSuffix(strings.TrimSpace(line[end+1:]), ",")
	if quote := value[:min(1, len(value))]; quote == `"` || quote == "'" {
		value, _, _ = strings.Cut(value[1:], quote+" #")
		value = strings.TrimSuffix(value, quote)
	} else {
		value, _, _ = strings.Cut(value, " #")
	}
	isName := name != "" && len(name) <= 80 && !strings.ContainsAny(name, " \t\"'(") && !redact.Holds(name)
	return name, strings.TrimSpace(value), isName
}
