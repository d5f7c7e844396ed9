package inlinecode

import "strings"

// SedKeepsToInput is [OnlyPrints] for a sed script that must also read no file of its own choice.
func SedKeepsToInput(script string) bool { return sedOnlyPrints(script, "rR") }

// sedOnlyPrints also refuses the commands whose letters it is given.
func sedOnlyPrints(script, refused string) bool {
	for {
		script = strings.TrimLeft(script, "0123456789$,~+!IM \t\n;{}")
		if script == "" {
			return true
		}
		rest, ok := cutPrintingCommand(script[0], script[1:])
		if !ok || startsWithAny(script, refused) {
			return false
		}
		script = rest
	}
}

// cutPrintingCommand returns what follows an address or a command, unless that may write or run something.
func cutPrintingCommand(command byte, script string) (rest string, ok bool) {
	switch command {
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'l', 'n', 'N', 'p', 'P', 'q', 'Q', 'x', 'z':
		return script, true
	case '/':
		return cutRegexp(script, '/')
	case '\\', 's', 'y':
		return cutDelimited(command, script)
	case ':', 'b', 't', 'T':
		// A label ends here at the earliest.
		label := strings.TrimLeft(script, " \t")
		return strings.TrimLeftFunc(label, isNameCharacter), endsLabel(label)
	case '#', 'r', 'R':
		_, rest = cutLine(script)
		return rest, true
	case 'a', 'i', 'c':
		// A backslash takes the next character, even the end of a line.
		return skipDelimited(script, '\n'), true
	}
	return "", false
}

func endsLabel(label string) bool {
	after := strings.TrimLeft(strings.TrimLeftFunc(label, isNameCharacter), " \t")
	return after == "" || startsWithAny(after, ";\n}")
}

// cutDelimited skips the parts of \%address%, s/a/b/ or y/a/b/, and the flags of s apart from w and e.
func cutDelimited(command byte, script string) (rest string, ok bool) {
	if script == "" || script[0] >= 0x80 || startsWithAny(script, "\\\n[]") {
		return "", false
	}
	delimiter := script[0]
	if command == 'y' {
		// BSD's sed and GNU's differ on brackets here.
		rest = skipDelimited(skipDelimited(script[1:], delimiter), delimiter)
		return rest, !strings.Contains(strings.TrimSuffix(script, rest), "[")
	}
	rest, ok = cutRegexp(script[1:], delimiter)
	if !ok || command == '\\' {
		return rest, ok
	}
	// Blanks may come between the flags, so that "i" after one is no command.
	return strings.TrimLeft(skipDelimited(rest, delimiter), "gpiImM0123456789 \t"), true
}
