package lint

import (
	"slices"
	"strings"
	"sync"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/author/subset"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/miswritten"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// entry is one item of an allow, ask or deny list.
type entry struct {
	*rule.Rule
	*ruleFile
	value     *jsondoc.Value
	malformed bool
	// mistake is what is miswritten in the rule, if its meaning can be told.
	mistake *miswritten.Mistake
}

// ruleFile is what the entries of one file are checked against.
type ruleFile struct {
	file *file
	// pool has the file's rules in force, trusted or not, with the other files' restrictions.
	pool      *policy.Policy
	space     *subset.Space
	languages *subset.Rules
	// enforced are the same rules as guardrail's hook reads them.
	enforced func() *subset.Rules
	// diskless is the whole policy, on a machine without files.
	diskless *policy.Policy
	tasks    *Tasks
	// removed are the rules that a finding says to remove, so that they cover no other.
	removed map[*rule.Rule]bool
	// role is nil for the rules under "permissions".
	role *role
}

// ruleChecks are tried in order, and a rule gets only the first finding. Those of a
// later round compare it with the rules that are left.
var ruleChecks = [...][]func(*entry) *Finding{
	{
		(*entry).credential, (*entry).noRule, (*entry).formerTool, (*entry).pathOnWrongTool, (*entry).pastedScript,
		(*entry).knownMistake,
		// These find the mistakes that leave a rule's meaning open.
		(*entry).grammar, (*entry).unknownTool, (*entry).dropped, (*entry).ignored, (*entry).deadPath,
		(*entry).missesHome, (*entry).leadingColon, (*entry).deadLine, (*entry).deadName,
		(*entry).exactNotPrefix,
	},
	{(*entry).shadowed, (*entry).overridden, (*entry).redundant},
	{(*entry).anyCode, (*entry).opensTask},
}

var verdicts = [...]rule.Verdict{rule.Deny, rule.Ask, rule.Allow}

func (f *file) rules() {
	entries := f.entries()
	slices.Reverse(entries) // Of two equal rules, the later one is reported and the first stays.
	for _, round := range ruleChecks {
		var passed []*entry
		for _, e := range entries {
			if finding := e.firstFinding(round); finding != nil {
				e.report(finding)
			} else {
				passed = append(passed, e)
			}
		}
		entries = passed
	}
}

func (e *entry) firstFinding(checks []func(*entry) *Finding) *Finding {
	for _, check := range checks {
		if finding := check(e); finding != nil {
			return finding
		}
	}
	return nil
}

func (f *file) entries() (entries []*entry) {
	shared := &ruleFile{file: f, space: subset.NewSpace(), removed: map[*rule.Rule]bool{}}
	finder := f.mistakeFinder()
	var rules []*rule.Rule
	for _, verdict := range verdicts {
		for value := range f.doc.Get("permissions", verdict.String()).Elements() {
			r, err := rule.Parse(value.Str(), verdict, &f.Origin)
			r.Line = value.Line
			r.Column = value.Column
			entries = append(entries, &entry{
				Rule:      &r,
				ruleFile:  shared,
				value:     value,
				malformed: err != nil,
				mistake:   finder.Find(&r),
			})
			if err == nil && r.Dropped() == nil {
				rules = append(rules, &r)
			}
		}
		if verdict != rule.Allow || f.Scope == rule.Local {
			inThisFile := func(r *rule.Rule) bool { return r.File == f.File }
			rules = append(rules, slices.DeleteFunc(f.Rules(verdict), inThisFile)...)
		}
	}
	shared.pool = f.WithOnlyNative(rules)
	shared.languages = shared.space.Rules(rules, subset.Native, []string{f.Start})
	shared.enforced = sync.OnceValue(func() *subset.Rules { return enforcedLanguages(shared.space, rules, f.Start) })
	shared.diskless = withoutDisk(f.Policy)
	shared.tasks = NewTasks(f.Policy)
	return entries
}

// report records a finding about the rule.
func (e *entry) report(f *Finding) {
	e.removed[e.Rule] = f.Corrected == "" && f.Code != "dead-waiver"
	f.Fixable = f.Fixable && e.role == nil && e.file.State == settings.Loaded && e.file.writable()
	f.scope = e.Scope
	e.protectWaiver(f)
	e.file.add(e.Position(), e.label()+" "+e.value.Text, f)
}

func (e *entry) restricts() bool {
	if e.role != nil {
		return e.role.restricts
	}
	return e.Verdict != rule.Allow
}

// isLocalGrant reports whether the rule is an allow in the file where Claude Code saves its users' answers.
func (e *entry) isLocalGrant() bool { return e.role == nil && !e.restricts() && e.Scope == rule.Local }

// name is how a message speaks of the rule.
func (e *entry) name() string { return e.label() + " " + quote(e.Text) }

// label says which list the rule is in.
func (e *entry) label() string {
	if e.role != nil {
		return e.role.label
	}
	return e.Verdict.String()
}

func (e *entry) credential() *Finding {
	if !redact.Holds(e.Text) {
		return nil
	}
	hint := "remove the rule, and replace the credential if the file was ever shared"
	if e.restricts() {
		hint = "put * in its place, and replace the credential if the file was ever shared"
	}
	message := "this " + e.label() + " rule holds what looks like a credential"
	return found("credential", Warning, message, hint).fixableIf(e.isLocalGrant())
}

// scriptWords start the pieces of a script that Claude Code saves as if they were commands.
var scriptWords = []string{"for", "while", "do", "done", "if", "then", "else", "elif", "fi", "EOF", "#"}

// pastedScript finds what "don't ask again" leaves behind: a whole script, or a piece of one.
func (e *entry) pastedScript() *Finding {
	const longestCommand = 300
	if e.restricts() || e.Tool != tool.Bash || e.Spec == "" {
		return nil
	}
	first, _, _ := strings.Cut(e.Command().Text, " ")
	isPiece := slices.Contains(scriptWords, first) || strings.HasPrefix(first, "__NEW_LINE")
	isLong := strings.Contains(e.Spec, "\n") || len(e.Spec) > longestCommand
	isScript := isLong && e.Command().Kind != rule.Prefix
	if !isPiece && !isScript {
		return nil
	}
	message := "allow " + redact.Cut(e.Text, 60) + " is a one-off script, or a piece of one"
	return found("pasted-script", Note, message, "remove it").fixableIf(e.isLocalGrant())
}
