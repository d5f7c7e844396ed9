package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/guardrail/guardrail"
)

const top = "../../.."

var repository = os.DirFS(top)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n") // Git may check a page out that way.
}

// filesLike returns the files that match any of the globs, each of which must match some.
func filesLike(t *testing.T, globs ...string) (names []string) {
	t.Helper()
	for _, glob := range globs {
		matches, _ := fs.Glob(repository, glob)
		if len(matches) == 0 {
			t.Fatalf("no file matches %s", glob)
		}
		names = append(names, matches...)
	}
	return names
}

func TestTheManualIsShort(t *testing.T) {
	const limit = 12_000
	words := 0
	for _, page := range filesLike(t, "docs/*.md") {
		words += len(strings.Fields(read(t, page)))
	}
	if words > limit {
		t.Errorf("the pages directly in docs/ have %d words, and may have %d", words, limit)
	}
}

func TestTheManualsSettingsLoad(t *testing.T) {
	options := guardrail.Options{Dir: t.TempDir(), Env: []string{"HOME=" + t.TempDir()}}
	examples := 0
	for _, page := range filesLike(t, "docs/*.md") {
		for _, block := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			examples++
			files := map[string]string{".claude/settings.json": block[1]}
			policy, err := guardrail.FromFiles(t.Context(), files, options)
			if err != nil {
				t.Fatal(err)
			}
			for _, problem := range policy.Problems() {
				t.Errorf("%s: %v in\n%s", page, problem, block[1])
			}
		}
	}
	if examples == 0 {
		t.Error("the manual shows no settings")
	}
}

func TestContributingListsEveryPackage(t *testing.T) {
	page := read(t, "CONTRIBUTING.md")
	for _, file := range filesLike(t, "internal/*/*/*.go") {
		layer, name := path.Split(path.Dir(file))
		row := regexp.MustCompile("(?m)^\\| `" + path.Base(layer) + "` .*").FindString(page)
		if !strings.Contains(row, "`"+name+"`") {
			t.Fatalf("the table of layers in CONTRIBUTING.md lacks %s", path.Dir(file))
		}
	}
}
