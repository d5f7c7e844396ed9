package program

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Whichever unknown options take a value, one reading finds the command, and none is certain if there are several.
func TestSomeReadingFindsTheCommand(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	launchers := [][2]string{{"uv run"}, {"sudo"}, {"npx"}, {"timeout", "5"}, {"docker run", "image"}, {"conda run"}}
	command := []string{"dropdb", "app"}
	for range 500 {
		launcher := launchers[random.IntN(len(launchers))]
		argv := strings.Fields(launcher[0])
		for i := range 1 + random.IntN(6) {
			argv = append(argv, "--zz"+strconv.Itoa(i))
			if random.IntN(2) == 0 {
				argv = append(argv, "value")
			}
		}
		argv = slices.Concat(argv, strings.Fields(launcher[1]), command)
		first := Parse(argv)
		others, areAll := first.OtherReadings(argv)
		readings := append(slices.Clip(others), first)
		launches := func(reading *Invocation) bool { return slices.Equal(reading.Launch, command) }
		isCertain := func(reading *Invocation) bool { return !reading.GuessedPath }
		if !areAll || !slices.ContainsFunc(readings, launches) || slices.ContainsFunc(readings, isCertain) {
			t.Errorf("%q has %d readings, and the first is %s", argv, len(readings), show(first))
		}
	}
}

func TestReadingsAreBounded(t *testing.T) {
	argv := strings.Fields("uv run" + strings.Repeat(" --zz value", MaxReadings+2) + " dropdb app")
	if others, areAll := Parse(argv).OtherReadings(argv); areAll || len(others) != MaxReadings {
		t.Errorf("got %d readings, and all of them: %v", len(others), areAll)
	}
}

// The parser searches the recordings by halves, and follows an alias to its row.
func TestRecordingsAreWellFormed(t *testing.T) {
	for i, each := range recordings {
		if i > 0 && recordings[i-1].command >= each.command {
			t.Errorf("%s is out of order", each.command)
		}
		p := parser{Invocation: Parse(strings.Fields(each.command))}
		if !p.Is(each.command) {
			continue // Its row has changed, and it is never looked up.
		}
		p.restartAt(each.command)
		for spec := range strings.FieldsSeq(each.options) {
			if _, meant, isAlias := strings.Cut(spec, ">"); isAlias && p.findInFull(meant).spec == "" {
				t.Errorf("%s: %s stands for no option", each.command, spec)
			}
		}
	}
}
