package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/config/settings"
)

// logQuery reads logs through the filter that a command's flags give.
type logQuery struct {
	*app
	reader audit.Reader
	paths  []string
	// log is this user's own, and end is how far it has been read.
	log audit.Log
	end audit.Cursor
}

func addSinceFlag(flags *pflag.FlagSet, since *time.Time) {
	const usage = "from this `time` on: 90m, 12h, 7d, 2w, a date, or a date and time"
	flags.Func("since", usage, func(text string) (err error) {
		*since, _, err = parseMoment(text, time.Now())
		return err
	})
}

// addScopeFlags adds the flags that choose when and where the calls were made.
func (q *logQuery) addScopeFlags(flags *pflag.FlagSet) {
	filter := &q.reader.Filter
	addSinceFlag(flags, &filter.Since)
	flags.Func("until", "up to this `time`; a date counts whole", func(text string) (err error) {
		_, filter.Until, err = parseMoment(text, time.Now())
		return err
	})
	flags.StringSliceVar(&filter.Machines, "machine", nil, "on one of these `machines`; * is a wildcard")
	flags.StringSliceVar(&filter.Users, "user", nil, "of one of these `users`; * is a wildcard")
}

func (q *logQuery) addFlags(flags *pflag.FlagSet) {
	filter := &q.reader.Filter
	q.addScopeFlags(flags)
	flags.Func("verdict", "with one of these `verdicts`: deny, ask, error, allow, pass", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			verdict := audit.Verdict(strings.TrimSpace(name))
			if !slices.Contains(audit.Verdicts(), verdict) {
				return errors.New("write deny, ask, error, allow or pass")
			}
			filter.Verdicts = append(filter.Verdicts, verdict)
		}
		return nil
	})
	flags.StringSliceVar(&filter.Tools, "tool", nil, "of one of these `tools`; * is a wildcard")
	flags.StringArrayVar(&filter.Rules, "rule", nil, "on which a rule with this `text` in it spoke")
	flags.StringArrayVar(&q.paths, "path", nil,
		"that touch this `glob`, in any folder unless it starts with /, ~ or ./")
	flags.StringSliceVar(&filter.Agents, "agent", nil, "by one of these `agents` or subagents")
	flags.StringSliceVar(&filter.Sessions, "session", nil, "in a session whose `id` starts so")
}

// parseMoment reads an age, a date or a time. A date lasts from start to end; the others have no length.
func parseMoment(text string, now time.Time) (start, end time.Time, err error) {
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), now.Add(-age), nil
	}
	if days, ok := parseDays(text); ok {
		start = now.AddDate(0, 0, -days)
		return start, start, nil
	}
	if date, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return date, date.AddDate(0, 0, 1), nil
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, moment, nil
		}
	}
	err = errors.New("write an age such as 90m, 12h, 7d or 2w, a date such as 2026-03-01, or 2026-03-01T14:30")
	return time.Time{}, time.Time{}, err
}

// parseDays reads an age in days or weeks, which time.ParseDuration does not know.
func parseDays(text string) (days int, ok bool) {
	for unit, length := range map[string]int{"d": 1, "w": 7} {
		if number, found := strings.CutSuffix(text, unit); found {
			n, err := strconv.ParseUint(number, 10, 16)
			return int(n) * length, err == nil
		}
	}
	return 0, false
}

// ownLog returns the log that this user's hook writes.
func (a *app) ownLog() (audit.Log, error) {
	dir := settings.Load(a.machine, a.machine.Dir, settings.Flags{}).StateDir()
	if dir == "" {
		return audit.Log{}, fmt.Errorf("there is no home folder, and so no log; set %s", a.machine.HomeVariable())
	}
	return audit.At(a.machine.Native(dir)), nil
}

// read visits the records that pass the filter, in the logs that are named or else in this user's.
func (q *logQuery) read(files []string, visit audit.Visit) error {
	for _, text := range q.paths {
		q.reader.Filter.Paths = append(q.reader.Filter.Paths, audit.NewPathQuery(q.machine, text))
	}
	if len(files) == 0 {
		if err := q.readOwn(visit); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := q.readNamed(file, visit); err != nil {
			return err
		}
	}
	q.warnOfDamage(&q.reader)
	return nil
}

// readCalls is read for a command that counts. It visits each call once, however many lines it has.
func (q *logQuery) readCalls(files []string, visit func(*audit.Record)) error {
	calls := audit.Calls{Visit: visit}
	defer calls.Flush()
	return q.read(files, func(entry *audit.Entry) error {
		calls.Add(&entry.Record)
		return nil
	})
}

func (q *logQuery) readOwn(visit audit.Visit) (err error) {
	q.log, err = q.ownLog()
	if err != nil {
		return err
	}
	q.end, err = q.reader.Log(q.log, audit.Cursor{}, visit)
	return err
}

func (q *logQuery) readNamed(file string, visit audit.Visit) error {
	if file == "-" {
		return q.reader.Stream("standard input", q.process.In, visit)
	}
	m := q.machine
	return q.reader.Path(m.Native(m.Abs(m.Dir, file)), visit)
}

func (a *app) warnOfDamage(reader *audit.Reader) {
	if reader.Damaged > 0 {
		a.warnf("lines that are not records were skipped: %d, the first at %s", reader.Damaged, reader.FirstDamage)
	}
}
