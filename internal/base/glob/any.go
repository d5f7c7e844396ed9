package glob

// Any reports whether one of some [Wildcard] patterns, which blanks or | separate, covers a text.
func Any(patterns, text string) bool {
	start := 0
	for end := range len(patterns) + 1 {
		if end < len(patterns) && patterns[end] > ' ' && patterns[end] != '|' {
			continue
		}
		pattern := patterns[start:end]
		start = end + 1
		if pattern == "" {
			continue
		}
		// The first character rules most patterns out.
		mayMatch := pattern[0] == '*' || (text != "" && pattern[0] == text[0])
		if mayMatch && Wildcard(pattern, text) {
			return true
		}
	}
	return false
}
