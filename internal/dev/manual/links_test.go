package manual

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	linked := map[string]bool{}
	for _, page := range filesLike(t, "*.md", "docs/*.md", "docs/*/*.md", "examples/*/README.md") {
		for _, target := range relativeLinks(read(t, page)) {
			file, anchor, hasAnchor := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(page)
			}
			file = path.Join(path.Dir(page), file)
			linked[file] = linked[file] || page == "README.md"
			if _, err := fs.Stat(repository, file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if hasAnchor && !slices.Contains(anchors(read(t, file)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, target)
			}
		}
	}
	for _, page := range filesLike(t, "docs/*.md", "docs/*/*.md") {
		if !linked[page] {
			t.Errorf("README.md does not list %s", page)
		}
	}
}

func TestReadingMarkdown(t *testing.T) {
	const page = "# What `--approve` does, 한글\n## Limits\n```sh\n# a comment [a](b)\n```\n## Limits\n" +
		"[`x`](x.md#y), `[c](d)`, [e](https://example.com) and ![f](f.png)\n"
	if got, want := anchors(page), []string{"what---approve-does-한글", "limits", "limits-1"}; !slices.Equal(got, want) {
		t.Errorf("anchors: got %q, want %q", got, want)
	}
	if got, want := relativeLinks(page), []string{"x.md#y", "f.png"}; !slices.Equal(got, want) {
		t.Errorf("links: got %q, want %q", got, want)
	}
}

func relativeLinks(page string) (targets []string) {
	prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(page, ""), "")
	for _, match := range link.FindAllStringSubmatch(prose, -1) {
		if !strings.Contains(match[1], "://") {
			targets = append(targets, match[1])
		}
	}
	return targets
}

// anchors names the headings of a page as GitHub does.
func anchors(page string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		name := anchorOf(match[1])
		earlier := seen[name]
		seen[name]++
		if earlier > 0 {
			name = fmt.Sprintf("%s-%d", name, earlier)
		}
		names = append(names, name)
	}
	return names
}

func anchorOf(title string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}
