package redact

// Values returns the credentials in a text.
func Values(text string) (values []string) {
	for _, secret := range secrets(text) {
		values = append(values, secret.of(text))
	}
	return values
}

// Tokens returns the credentials that their issuers have marked. Those need no name to be known.
func Tokens(text string) (tokens []string) {
	s := scanner{finder: &finder{text: text}}
	for i := 0; i < len(text); {
		word := span{i, skip(text, i, inWord)}
		i = word.end + 1
		if token := s.token(word); token.found() {
			tokens = append(tokens, token.of(text))
			i = token.end
		}
	}
	return tokens
}

// IsPlaceholder reports whether a value that is in a secret's place is a variable, a field, a path or a switch.
func IsPlaceholder(value string) bool { return placeholder(value) || variableReference(value, true) }

// LooksRandom reports whether a value has a run of letters and digits that nobody would choose as a name.
func LooksRandom(value string) bool { return random(value) }
