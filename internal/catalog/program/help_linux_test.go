//go:build programs

package program

import (
	"context"
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

var update = flag.Bool("update", false, "add what the programs' help lists to table_recorded.go")

// TestTableAgreesWithHelp holds each row to the help of the real program, which it runs in a jail. The
// programs are looked for in PATH. GUARDRAIL_TEST_PROGRAMS lists the folders outside /usr that they need.
//
// It fails where the two disagree on whether an option takes a value. Each release of a program has a few
// options of its own, which are read both ways until -update records them.
func TestTableAgreesWithHelp(t *testing.T) {
	if output, err := exec.Command("bwrap", append(jailtest.Options(), "true")...).CombinedOutput(); err != nil {
		t.Skipf("needs a jail, and bubblewrap gives none: %v %s", err, output)
	}
	a := audit{T: t, recorded: map[string]string{}}
	for _, each := range recordings {
		a.recorded[each.command] = each.options
	}
	var missing, silent []string
	for _, row := range slices.Concat(tables[:]...) {
		for _, name := range canonicalNames(&row) {
			_, err := exec.LookPath(name)
			switch {
			case row.Same != "" || Lists(withoutUsableHelp, name):
				continue
			case err != nil:
				missing = append(missing, name)
			case a.command([]string{name}, nil):
				a.programs++
			default:
				silent = append(silent, name)
			}
		}
	}
	fmt.Printf("NOT CHECKED, since they are not installed (%d): %s\n", len(missing), strings.Join(missing, " "))
	fmt.Printf("NOT CHECKED, since their help lists no options (%d): %s\n", len(silent), strings.Join(silent, " "))
	fmt.Printf("checked %d programs, %d commands and %d options\n", a.programs, a.commands, a.options)
	if *update {
		a.write()
		return
	}
	fmt.Printf("NOT RECORDED (%d): %s\n", len(a.lacking), strings.Join(a.lacking, ", "))
	if len(a.lacking)*100 > a.options*maxLackingPercent {
		t.Error("too many options are not recorded; run the test with -update")
	}
}

const maxLackingPercent = 5

// withoutUsableHelp are the shell's own commands, programs whose options follow no grammar of the table,
// and those whose help does not show which options take a value.
const withoutUsableHelp = `[ test true false echo printf pwd kill killall pkill find ps java javac cc gcc g++ clang
	clang++ openssl 7z zip unzip vi ex ed less more screen socat perl php gdb iptables cmake valgrind
	ag concurrently gcloud glab lerna nx pnpm sg shasum yarn zgrep xzgrep zsh`

// misleadingHelp lists the options that a program reads otherwise than its help seems to say, or that take
// a value under all but one of its subcommands.
const misleadingHelp = `curl:-h diff:-C gh:--template git:--contains git:--merged git:--no-contains git:--no-merged
	go:-o just:--show just:--usage kubectl:--cascade kubectl:--dry-run kubectl:--validate lz4:--list
	mise:-f psql:-1 stat:-c tofu:-state uv:--package xargs:--max-lines yq:-s`

type audit struct {
	*testing.T
	recorded                    map[string]string
	lacking                     []string
	programs, commands, options int
}

func canonicalNames(p *Program) (names []string) {
	for aliases := range strings.FieldsSeq(p.Names) {
		name, _, _ := strings.Cut(aliases, "|")
		names = append(names, name)
	}
	return names
}

// command checks a program or a subcommand, and all below it. It reports whether any has help.
func (a *audit) command(words []string, above []helpOption) (hasHelp bool) {
	text := a.help(words)
	options := parseHelp(text)
	if Lists("npm npx", words[0]) {
		options = withoutConflicts(parseUsage(text)) // Their lists leave the values out.
	}
	// A program that lacks the subcommand prints the help of the one above.
	isRepeated := fmt.Sprint(options) == fmt.Sprint(above)
	if len(options) > 0 && !isRepeated {
		a.commands++
		a.options += len(options)
		a.compare(words, options)
		hasHelp = true
	}
	entry := Parse(words).entry
	for i := range entry.Commands {
		if entry.Commands[i].Same != "" {
			continue
		}
		for _, name := range canonicalNames(&entry.Commands[i]) {
			hasHelp = a.command(append(slices.Clip(words), name), options) || hasHelp
		}
	}
	return hasHelp
}

func helpArguments(words []string) []string {
	switch {
	case words[0] == "curl":
		return []string{"--help", "all"}
	case words[0] == "npm" && len(words) == 1:
		return []string{"-l"} // Each command takes the options of all.
	case words[0] == "git" && len(words) > 1:
		return []string{"-h"} // --help opens the manual.
	case Lists("terraform tofu sqlite3", words[0]):
		return []string{"-help"}
	case Lists("ssh scp sftp", words[0]):
		return nil // Without a host they print their usage.
	}
	return []string{"--help"}
}

func (a *audit) help(words []string) string {
	own := []string{
		"--tmpfs", "/tmp",
		"--ro-bind-try", "/etc/passwd", "/etc/passwd",
		"--setenv", "HOME", "/tmp",
		"--setenv", "PATH", os.Getenv("PATH"),
		"--setenv", "COLUMNS", "400",
	}
	for _, folder := range filepath.SplitList(os.Getenv("GUARDRAIL_TEST_PROGRAMS")) {
		own = append(own, "--ro-bind", folder, folder)
	}
	ctx, cancel := context.WithTimeout(a.Context(), 30*time.Second)
	defer cancel()
	arguments := slices.Concat(jailtest.Options(own...), []string{"--chdir", "/tmp"}, words, helpArguments(words))
	output, _ := exec.CommandContext(ctx, "bwrap", arguments...).CombinedOutput() // Many fail after their help.
	return string(output)
}

// compare holds a row to its help, and works out what the recording has to add.
func (a *audit) compare(words []string, options []helpOption) {
	command := strings.Join(words, " ")
	p := parser{Invocation: &Invocation{}}
	p.restartAt(command)
	var added []string
	for _, option := range options {
		option = a.readable(&p, option)
		if len(option.spellings) > 0 {
			added = append(added, a.compareOption(&p, command, option)...)
		}
	}
	if added == nil || !p.needsRecording() {
		return
	}
	for _, spec := range added {
		a.lacking = append(a.lacking, command+" "+spec)
	}
	a.record(command, a.recorded[command]+" "+strings.Join(added, " "))
}

// readable returns an option with the spellings that the parser can meet.
func (*audit) readable(p *parser, option helpOption) helpOption {
	var spellings []string
	for _, spelling := range option.spellings {
		isLong := strings.HasPrefix(spelling, "--")
		isCluster := !isLong && len(spelling) > 2 && !p.Trait(SingleDash)
		isMisleading := Lists(misleadingHelp, p.Name+":"+spelling)
		if isMisleading || option.arity == eitherWay {
			return helpOption{}
		}
		if isLong && len(spelling) > 3 && p.Trait(SingleDash) {
			spelling = spelling[1:]
		}
		if !isCluster && spelling != "--" && !slices.Contains(spellings, spelling) {
			spellings = append(spellings, spelling)
		}
	}
	option.spellings = spellings
	return option
}

// compareOption returns the entries that the recording needs for one option.
func (a *audit) compareOption(p *parser, command string, option helpOption) (added []string) {
	var lacking []string
	listed := ""
	for _, spelling := range option.spellings {
		found := p.findInFull(spelling)
		mayBeReused := found.depth < len(p.Path) && (found.recorded || len(spelling) == len("-a"))
		switch {
		case found.spec == "":
			lacking = append(lacking, spelling)
		case agree(found.spec, option.arity):
			if !found.recorded && !namesAnother(found.spec, option) {
				listed = spelling
			}
		case mayBeReused:
			lacking = append(lacking, spelling) // The subcommand has its own use for it.
		default:
			a.Errorf("%s: the row has %s, and the help %s%s %s",
				command, found.spec, spelling, option.arity, option.placeholder)
		}
	}
	if listed == "" && lacking != nil {
		return []string{strings.Join(lacking, "|") + string(option.arity) + roleOfValue(option)}
	}
	if lacking != nil {
		return []string{strings.Join(lacking, "|") + ">" + listed}
	}
	return nil
}

// agree reports whether an entry takes the next word just when the help says so.
func agree(spec string, want arity) bool {
	takesNext := strings.Contains(spec, "=") && !strings.Contains(spec, "=?")
	return takesNext == (want == needsValue)
}

// namesAnother reports whether an entry shares only its letter with an option, and has other long names.
func namesAnother(spec string, option helpOption) bool {
	hasName := func(spelling string) bool { return len(spelling) > 2 && findWord(spec, spelling) != "" }
	return strings.Contains(spec, "--") && !slices.ContainsFunc(option.spellings, hasName)
}

var (
	mayBeFile = regexp.MustCompile(`(?i)file|path|url|uri\b|from|config\b|\bscript|input|requirement`)
	onlyNames = regexp.MustCompile(`(?i)exclude|ignore|include|glob|pattern|profile|cert|key|env|identity|ca-|json`)
)

// roleOfValue presumes that a value is read if it seems to be a file, unless that is only matched or used.
func roleOfValue(option helpOption) string {
	names := strings.Join(option.spellings, " ")
	if option.arity != noValue && mayBeFile.MatchString(names+option.placeholder) && !onlyNames.MatchString(names) {
		return string(Unsure)
	}
	return ""
}

// needsRecording reports whether it can matter how the options are read. It cannot where they only come
// among texts or among files that are read.
func (p *parser) needsRecording() bool {
	isPlain := Lists("text... name... read... peek...", p.entry.Operands) && p.entry.Forms == nil
	return !isPlain || len(p.Path) > 0 || p.entry.Commands != nil || p.Trait(Abbreviates|AfterDashes)
}

// record also changes what the parser finds, since a subcommand inherits recorded options.
func (a *audit) record(command, options string) {
	a.recorded[command] = options
	recordings = nil
	for _, each := range slices.Sorted(maps.Keys(a.recorded)) {
		if a.recorded[each] != "" {
			recordings = append(recordings, helpRecord{command: each, options: a.recorded[each]})
		}
	}
}

func (a *audit) write() {
	const width = 108
	var text strings.Builder
	text.WriteString("// Code generated by TestTableAgreesWithHelp. DO NOT EDIT.\n\npackage program\n\n")
	text.WriteString("// recordings are sorted by their commands.\nvar recordings = []helpRecord{\n")
	for _, each := range recordings {
		line := fmt.Sprintf("{%q, `", each.command)
		for i, spec := range strings.Fields(each.options) {
			if i > 0 && len(line)+len(spec) > width {
				text.WriteString(line + "\n\t\t")
				line = ""
			} else if i > 0 {
				line += " "
			}
			line += spec
		}
		text.WriteString(line + "`},\n")
	}
	source, err := format.Source([]byte(text.String() + "}\n"))
	if err != nil {
		a.Fatal(err)
	}
	if err := os.WriteFile("table_recorded.go", source, 0o644); err != nil {
		a.Fatal(err)
	}
}
