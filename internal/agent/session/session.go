// Package session keeps what the hook knows of a Claude Code session for the watch's prefix, which gets only
// a command line. The files are in the guarded state folder, and losing one never lets more through.
package session

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/atomicfile"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/settings"
)

// maxAge is how long a file is kept. The hook writes a session's record again whenever it is missing.
const maxAge = 7 * 24 * time.Hour

// Session is one session's files.
type Session struct {
	// dir is empty where there is no home folder.
	dir, name string
}

// Of returns the session that a hook or a prefix has been started in. A resumed session counts as
// another, since its hook may be gone.
func Of(m *machine.Machine, id string) Session {
	return Session{dir: dirOf(m), name: digest(id + " " + m.Getenv("CLAUDE_PID"))}
}

// dirOf takes the state folder that no variable moves.
func dirOf(m *machine.Machine) string {
	state := settings.DefaultStateDir(m)
	if state == "" {
		return ""
	}
	return m.Native(path.Join(state, "sessions"))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Record says how the hook has loaded a session's policy.
type Record struct {
	Start string
	Flags settings.Flags
	// Env holds the variables that locate the policy, without a project's values.
	Env []string
}

// NewRecord returns the record of some settings.
func NewRecord(s *settings.Settings) Record {
	env := slices.DeleteFunc(slices.Clone(s.Machine.Env), func(entry string) bool { return !isRecorded(entry) })
	slices.Sort(env)
	return Record{Start: s.Start, Flags: s.Flags, Env: env}
}

func isRecorded(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return settings.Locates(name) && !redact.IsSecretName(name) && !redact.Holds(entry)
}

// PolicyEnv returns the environment that the hook had, made from a command's.
func (r Record) PolicyEnv(env []string) []string {
	return append(slices.DeleteFunc(slices.Clone(env), isRecorded), r.Env...)
}

// Hook is the session as one kind of hook has seen it. One that observes asks nobody, so what it
// leaves must not count for a watch that enforces.
type Hook struct{ file string }

// Hook returns the files of the hooks that observe, or of those that enforce.
func (s Session) Hook(observes bool) Hook {
	switch {
	case s.dir == "":
		return Hook{}
	case observes:
		return Hook{file: path.Join(s.dir, s.name+".observed")}
	}
	return Hook{file: path.Join(s.dir, s.name)}
}

// Keep stores a record, unless it is there already.
func (h Hook) Keep(r Record) error {
	if h.file == "" {
		return errors.New("there is no home folder")
	}
	data, err := json.Marshal(r, json.FormatNilSliceAsNull(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(h.file); bytes.Equal(old, data) {
		return nil
	}
	prune(path.Dir(h.file))
	return atomicfile.Write(h.file, data, 0o600)
}

// Record returns the stored record, and whether there is one.
func (h Hook) Record() (r Record, found bool) {
	data, err := os.ReadFile(h.file)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err == nil && path.IsAbs(r.Start)
}

// Excuse lets one run of a command line go unwatched. The record must have been kept first.
func (h Hook) Excuse(line string) error { return os.WriteFile(h.excuse(line), nil, 0o600) }

// TakeExcuse reports whether a command line is excused, and uses that up.
func (h Hook) TakeExcuse(line string) bool { return h.file != "" && os.Remove(h.excuse(line)) == nil }

func (h Hook) excuse(line string) string { return h.file + "." + digest(line) }

// IsFirst reports true once in a session for each topic of a notice, and always if it cannot remember that.
// Inside an agent's sandbox, only the temporary folder can be written.
func (s Session) IsFirst(topic string) bool {
	name := s.name + "." + topic
	places := []string{path.Join(os.TempDir(), "guardrail-"+name)}
	if s.dir != "" && atomicfile.MakeDir(s.dir, 0o700) == nil {
		places = slices.Insert(places, 0, path.Join(s.dir, name))
	}
	for _, place := range places {
		file, err := os.OpenFile(place, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_ = file.Close() // It is empty.
			return true
		}
		if errors.Is(err, fs.ErrExist) {
			return false
		}
	}
	return true
}

func prune(dir string) {
	entries, _ := os.ReadDir(dir) // It is missing at first.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(path.Join(dir, entry.Name())) // Another hook may have been quicker.
		}
	}
}

// ForgetAll removes the files of every session.
func ForgetAll(m *machine.Machine) error {
	dir := dirOf(m)
	if dir == "" {
		return nil
	}
	return os.RemoveAll(dir)
}
