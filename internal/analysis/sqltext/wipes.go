package sqltext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// Wiping is what a text of SQL wipes.
type Wiping struct {
	// What names the first thing that is wiped, such as "the table users". It is empty if nothing is.
	What string
	// Includes are the files that the SQL shell is told to run.
	Includes []string
	// Unsure is set when a statement is made of text that is not known.
	Unsure bool
}

// UnknownName stands in a text for a piece that is not known.
const UnknownName = "__unknown__"

// Wipes finds the statements that remove or overwrite every row of a table, or more. A table that
// the text has made itself, or has copied, is no loss. Nor is a change that it rolls back.
func Wipes(dialect program.Dialect, text string) Wiping {
	var all Wiping
	for _, rules := range syntaxesOf(dialect) {
		w := wipeFinder{rules: rules, spare: map[string]bool{}}
		w.read(strings.TrimPrefix(text, "\uFEFF"), 0)
		all.What = cmp.Or(all.What, w.What, w.pending)
		all.Unsure = all.Unsure || w.Unsure
		if all.Includes == nil {
			all.Includes = w.Includes
		}
	}
	return all
}

type wipeFinder struct {
	Wiping
	rules syntax
	// spare has the tables whose loss is none, and the columns that are new, in upper case.
	spare map[string]bool
	// inBody is set among the statements of a trigger or a procedure, which are only stored.
	inBody bool
	// pending is what the open transaction wipes.
	pending       string
	inTransaction bool
}

func (w *wipeFinder) read(text string, depth int) {
	var tokens statement
	l := lexer{syntax: w.rules, text: text}
	for {
		t := l.next()
		isEnd := t.kind == endToken || t.kind == terminatorToken
		if !isEnd && t.kind != commandToken {
			tokens = append(tokens, t)
			l.inStatement = true
			continue
		}
		runsResult := t.kind == commandToken && strings.HasPrefix(t.text, `\gexec`)
		if runsResult || tokens.at(0).isWord("DO EXEC EXECUTE PREPARE") {
			w.readLiterals(tokens, depth)
		}
		w.statement(tokens)
		if t.kind == commandToken {
			w.command(strings.Fields(t.text))
		}
		if t.kind == endToken || w.What != "" {
			return
		}
		tokens = tokens[:0]
		l.inStatement = false
	}
}

// readLiterals reads the strings of a statement that runs them.
func (w *wipeFinder) readLiterals(s statement, depth int) {
	const maxDepth = 3
	for _, t := range s {
		if t.kind == literalToken && depth < maxDepth {
			inner := wipeFinder{rules: w.rules | noTerminators, spare: w.spare}
			inner.read(t.text, depth+1)
			w.lose(cmp.Or(inner.What, inner.pending))
			if strings.Contains(strings.ToUpper(t.text), "EXECUTE") {
				w.readLiterals(w.tokensOf(t.text), depth+1)
			}
		}
	}
}

func (w *wipeFinder) tokensOf(text string) (tokens statement) {
	l := lexer{syntax: w.rules, text: text}
	for t := l.next(); t.kind != endToken; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

func (w *wipeFinder) command(words []string) {
	switch {
	case len(words) > 1 && listed(`\i \ir \include .read :r`, words[0]):
		w.Includes = append(w.Includes, strings.Trim(words[1], `'";`))
	case words[0] == ".restore":
		w.lose("the database")
	}
}

func (w *wipeFinder) lose(what string) {
	if w.inTransaction {
		w.pending = cmp.Or(w.pending, what)
	} else {
		w.What = cmp.Or(w.What, what)
	}
}

func (w *wipeFinder) statement(s statement) {
	if w.inBody {
		w.inBody = !s.endsBody()
		return
	}
	isRoutine := s.at(0).isWord("CREATE DELIMITER") && s.has("TRIGGER PROCEDURE FUNCTION EVENT")
	w.inBody = isRoutine && s.has("BEGIN") && !s.at(len(s)-1).isWord("END")
	switch s.verb() {
	case "BEGIN", "START":
		// MySQL commits before each DROP or TRUNCATE, and some of its tables cannot roll back.
		w.inTransaction = !w.rules.has(codeInComments)
	case "ROLLBACK", "ABORT":
		if !s.at(1).isWord("TO") {
			w.pending = ""
			w.inTransaction = false
		}
	case "COMMIT", "END":
		w.inTransaction = false
		w.lose(w.pending)
	case "CREATE", "INSERT", "ALTER":
		w.noteSpare(s)
	case "SOURCE":
		w.Includes = append(w.Includes, s[1:].joined())
	case "EXPLAIN":
		start := slices.IndexFunc(s, func(t token) bool { return t.isWord("DELETE UPDATE") })
		if start > 0 && s[:start].has("ANALYZE ANALYSE") {
			w.lose(w.wipedBy(s[start:]))
		}
	case strings.ToUpper(UnknownName):
		w.Unsure = true
	}
	// A statement inside another is read only so far, which keeps the work linear.
	const maxInner = 500
	for i, t := range s {
		if !t.isWord("DROP TRUNCATE DELETE UPDATE ALTER DETACH") || !w.startsStatement(s, i) {
			continue
		}
		if i == 0 {
			w.lose(w.wipedBy(s))
		} else {
			w.lose(w.wipedBy(s[i:min(len(s), i+maxInner)]))
		}
	}
}

// endsBody reports whether a statement is the END of a routine, and not that of an IF or a loop.
func (s statement) endsBody() bool {
	return strings.HasPrefix(s.verb(), "END") && !s.at(1).isWord("IF LOOP WHILE CASE REPEAT")
}

// startsStatement reports whether the verb at i starts a statement, perhaps one inside another.
func (w *wipeFinder) startsStatement(s statement, i int) bool {
	before := s.at(i - 1)
	switch {
	case i == 0:
		return true
	case s[0].isWord("WITH"):
		return before.isSymbol("(") || before.isSymbol(")")
	case s[0].isWord("MATCH"):
		return s[i].isWord("DETACH") && s.matchesEveryNode()
	case s[0].isWord("CREATE ALTER GRANT REVOKE DENY MERGE INSERT EXPLAIN SHOW"):
		return false
	}
	return w.rules.has(noTerminators) && !before.isWord("FOR ON") && !before.isSymbol(".")
}

// matchesEveryNode knows Cypher's MATCH (n) with nothing that narrows it.
func (s statement) matchesEveryNode() bool { return s.at(3).isSymbol(")") && s.at(4).isWord("DETACH") }

// noteSpare notes a table or a column that is new, or a table whose rows are all copied to another.
func (w *wipeFinder) noteSpare(s statement) {
	if table := s.index("TABLE DATABASE SCHEMA"); s[0].isWord("CREATE") && table > 0 && table <= 3 {
		mayExist := s.at(table+1).isWord("IF") || s.at(1).isWord("OR")
		if !mayExist || s[:table].has("TEMP TEMPORARY") {
			w.addSpare(s[table+1:].leadingNames()...)
		}
	}
	if from := s.index("FROM"); from > 0 && s.has("SELECT") && !s[from:].has("WHERE LIMIT") {
		w.addSpare(s[from+1:].leadingNames()...)
	}
	for i, t := range s {
		if !t.isWord("ADD") {
			continue
		}
		column := s[i+1:]
		if column.at(0).isWord("COLUMN") {
			column = column[1:]
		}
		if names := column.leadingNames(); len(names) > 0 {
			w.addSpare("." + names[0])
		}
	}
}

func (w *wipeFinder) addSpare(names ...string) {
	for _, name := range names {
		w.spare[strings.ToUpper(name)] = true
	}
}

// fillsNewColumns reports whether an UPDATE sets only columns that the text has added.
func (w *wipeFinder) fillsNewColumns(s statement) bool {
	s = s.outermost()
	for i := s.index("SET"); i >= 0 && i < len(s); i++ {
		startsColumn := s[i].isWord("SET") || s[i].isSymbol(",")
		if startsColumn && !w.spare["."+s.at(i+1).upper] {
			return false
		}
	}
	return true
}

// wipedBy names what a statement wipes, or returns "".
func (w *wipeFinder) wipedBy(s statement) string {
	switch s[0].upper {
	case "DROP":
		return w.dropped(s)
	case "TRUNCATE":
		if s.at(1).isWord("TABLE") {
			s = s[1:]
		}
		return w.named("every row of ", s[1:])
	case "DELETE":
		if s.at(1).isWord("FROM") && s.touchesEveryRow() {
			return w.named("every row of ", s[2:])
		}
	case "UPDATE":
		if s.has("SET") && s.touchesEveryRow() && !w.fillsNewColumns(s) {
			return w.named("a column in every row of ", s[1:])
		}
	case "ALTER":
		return w.droppedPart(s)
	case "DETACH":
		if s.at(1).isWord("DELETE") {
			return "every node of the graph"
		}
	}
	return ""
}

func (w *wipeFinder) dropped(s statement) string {
	kind := s.at(1)
	switch {
	case kind.isWord("OWNED"):
		return "all that a role owns"
	case !kind.isWord("TABLE TABLES DATABASE SCHEMA KEYSPACE MEASUREMENT"):
		return ""
	case kind.isWord("DATABASE") && IsTestDatabase(strings.Join(s[2:].leadingNames(), " ")):
		return ""
	}
	return w.named("the "+strings.ToLower(kind.text)+" ", s[2:])
}

// IsTestDatabase reports whether a name is one that frameworks give the database which their tests
// wipe, or says that it is scratch.
func IsTestDatabase(name string) bool { return glob.Any("*_test scratch scratch_* tmp_*", name) }

// droppedPart names the column or the partition that ALTER TABLE drops.
func (w *wipeFinder) droppedPart(s statement) string {
	const keepsData = "CONSTRAINT INDEX KEY PRIMARY FOREIGN DEFAULT NOT CHECK IDENTITY EXPRESSION PROJECTION"
	if !s.at(1).isWord("TABLE") {
		return ""
	}
	for i, t := range s {
		if t.isWord("DROP TRUNCATE") && s.at(i+1).isName() && !s.at(i+1).isWord(keepsData) {
			return w.named("a column or a partition of ", s[2:])
		}
	}
	return ""
}

// named puts the first name of a list that is not spare after some words.
func (w *wipeFinder) named(words string, list statement) string {
	names := list.leadingNames()
	// A string that a program completes may end before its name, or have a field such as %I.
	if len(names) == 0 && (len(list) == 0 || list[len(list)-1].isWord("EXISTS") || list.hasSymbol("%")) {
		return words + "…"
	}
	for _, name := range names {
		if !w.spare[strings.ToUpper(name)] {
			return words + strings.ReplaceAll(name, UnknownName, "…")
		}
	}
	return ""
}

// touchesEveryRow reports whether a DELETE or an UPDATE has no condition, or one that always holds.
func (s statement) touchesEveryRow() bool {
	s = s.outermost()
	where := s.index("WHERE")
	if s.has("LIMIT TOP JOIN") || where < 0 {
		return !s.has("LIMIT TOP JOIN")
	}
	condition := s[where+1:]
	if end := condition.index("RETURNING"); end >= 0 {
		condition = condition[:end]
	}
	isTrue := len(condition) == 1 && (condition[0].isWord("TRUE") || condition[0].text == "1")
	isTautology := len(condition) == 3 && condition[1].isSymbol("=") && condition[0] == condition[2]
	takesAnyID := glob.Any("id>0 id>=0 id>=1 idisnotnull", strings.ToLower(condition.joined()))
	return isTrue || isTautology || takesAnyID
}

// outermost returns the tokens outside brackets, up to the bracket that closes the statement.
func (s statement) outermost() (outer statement) {
	depth := 0
	for _, t := range s {
		switch {
		case t.isSymbol("("):
			depth++
		case t.isSymbol(")") && depth == 0:
			return outer
		case t.isSymbol(")"):
			depth--
		case depth == 0:
			outer = append(outer, t)
		}
	}
	return outer
}

func (s statement) index(words string) int {
	return slices.IndexFunc(s, func(t token) bool { return t.isWord(words) })
}

func (s statement) has(words string) bool { return s.index(words) >= 0 }

func (s statement) hasSymbol(symbol string) bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.isSymbol(symbol) })
}

func (s statement) joined() string {
	var text strings.Builder
	for _, t := range s {
		text.WriteString(t.text)
	}
	return text.String()
}
