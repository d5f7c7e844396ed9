package audit

import (
	"hash/maphash"
	"slices"
	"time"
)

// Two entries of the hook log one call at almost the same time, and so with few lines between.
const (
	twinTime  = 10 * time.Second
	twinLines = 512
)

// Calls picks from lines the calls that agents have made, each once. It leaves out doctor's canary,
// the grant of a permit, and a line that is read again because files overlap. Where two entries of
// the hook have logged a call, it takes the line of the one that enforces.
type Calls struct {
	// Visit is given each call, somewhat later than its line was added.
	Visit func(*Record)

	seed maphash.Seed
	// seen holds the hash of each line, in sorted lists by its top bits. A map would take several times the memory.
	seen *[1 << 16][]uint64
	// waiting are the latest calls, oldest first, whose second line may yet come.
	waiting []*waitingCall
	byKey   map[callKey][]*waitingCall
}

// callKey is what the lines of one call have in common.
type callKey struct{ machine, user, agent, session, id, tool, input string }

type waitingCall struct {
	Record
	key     callKey
	hasTwin bool
}

// Add takes a line. Call [Calls.Flush] after the last.
func (c *Calls) Add(r *Record) {
	if r.Session == CanarySession || r.IsGrant() {
		return
	}
	if c.seen == nil {
		c.seed = maphash.MakeSeed()
		c.seen = new([1 << 16][]uint64)
		c.byKey = map[callKey][]*waitingCall{}
	}
	key := callKey{
		machine: r.Machine,
		user:    r.User,
		agent:   r.Agent,
		session: r.Session,
		id:      r.ID,
		tool:    r.Tool,
		input:   string(r.Input),
	}
	if !c.isNewLine(key, r) || c.joinsTwin(key, r) {
		return
	}
	call := &waitingCall{Record: *r, key: key}
	c.waiting = append(c.waiting, call)
	c.byKey[key] = append(c.byKey[key], call)
	if len(c.waiting) > twinLines {
		c.releaseOldest()
	}
}

// Flush visits the calls that still wait.
func (c *Calls) Flush() {
	for len(c.waiting) > 0 {
		c.releaseOldest()
	}
}

func (c *Calls) isNewLine(key callKey, r *Record) bool {
	type line struct {
		callKey
		time     time.Time
		verdict  Verdict
		observed bool
	}
	hash := maphash.Comparable(c.seed, line{callKey: key, time: r.Time.UTC(), verdict: r.Verdict, observed: r.Observed})
	list := &c.seen[hash>>48]
	at, found := slices.BinarySearch(*list, hash)
	if !found {
		*list = slices.Insert(*list, at, hash)
	}
	return !found
}

// joinsTwin reports whether a line is about a call that waits, and keeps the line that enforces.
func (c *Calls) joinsTwin(key callKey, r *Record) bool {
	for _, call := range c.byKey[key] {
		// Without an id, only a second kind of entry tells a twin from a call that is made again.
		isSameCall := r.ID != "" || (call.Observed != r.Observed && !call.hasTwin)
		if !isSameCall || r.Time.Sub(call.Time).Abs() > twinTime {
			continue
		}
		call.hasTwin = true
		if call.Observed {
			call.Record = *r
		}
		return true
	}
	return false
}

func (c *Calls) releaseOldest() {
	call := c.waiting[0]
	c.waiting = c.waiting[1:]
	if rest := c.byKey[call.key][1:]; len(rest) > 0 {
		c.byKey[call.key] = rest
	} else {
		delete(c.byKey, call.key)
	}
	c.Visit(&call.Record)
}
