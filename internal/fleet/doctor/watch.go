package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/agent/watch"
	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

// watch checks Claude Code's watch, where it is installed.
func (e *examination) watch() {
	w := hookconfig.WatchOf(e.policy)
	if !w.Installed {
		return
	}
	if w.Off != nil {
		e.add("watch", Failure, "the watch is off: "+w.Off.Message, w.Off.Hint)
		return
	}
	e.watchPins()
	where := e.show(w.File)
	switch {
	case w.Observe:
		detail := "OBSERVE IS ON at " + where + ": the watch logs what it would stop, and stops nothing"
		e.add("watch", Warning, detail, "install or build it again without --observe")
	case watch.InForce():
		e.add("watch", Note, "not tried: doctor itself runs under the watch, and Linux allows no second", "")
	case !e.hasTrustedOwner(w.File):
		e.add("watch", Warning, "not tried: "+where+" is another user's", "run doctor as that user")
	default:
		e.watchCanary(w.File)
	}
	if e.Managed && w.Scope != rule.Managed {
		fix := "run sudo guardrail install --watch --scope managed"
		e.add("watch-scope", Failure, "a user or a repository can switch the watch off", fix)
	}
}

// watchPins reports a project's variables that run code before the prefix.
func (e *examination) watchPins() {
	for _, pin := range hookconfig.Pins() {
		source, value := e.policy.Highest(jsondoc.String, "env", pin.Name)
		if value.Str() != "" && source.Scope.InProject() {
			detail := e.place(value.At(source.File)) + " sets " + pin.Name + ", whose code runs outside the watch"
			e.add("watch", Warning, detail, "remove that, or install the watch with --scope managed")
		}
	}
}

func (e *examination) watchCanary(prefix string) {
	if err := e.tryPrefix(prefix); err != nil {
		e.add("watch", Failure, err.Error(), "see to that, or run guardrail install --watch again")
		return
	}
	e.add("watch", OK, e.show(prefix)+" has stopped a script's canary", "")
}

// tryPrefix has a command write the settings of an empty project, which the watch refuses under any policy.
func (e *examination) tryPrefix(prefix string) error {
	project, err := os.MkdirTemp("", "guardrail-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(project)
	guarded := filepath.Join(project, settings.LocalFile)
	if err := os.Mkdir(filepath.Dir(guarded), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(e.ctx, timeout)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, prefix, "true > ran; true > "+settings.LocalFile)
	command.Dir = project
	command.Stderr = &stderr
	command.Env = slices.Concat(e.machine.Env, []string{
		"CLAUDE_CODE_SESSION_ID=" + audit.CanarySession, "CLAUDE_PROJECT_DIR=", "CLAUDE_PID=", "SHELL=/bin/sh",
	})
	err = command.Run()
	said := redact.Cut(strings.Join(strings.Fields(stderr.String()), " "), 300)
	hasRun := e.machine.Exists(filepath.Join(project, "ran"))
	switch {
	case !hasRun:
		return errors.New("no command runs: " + cmp.Or(said, fmt.Sprint(err)))
	case e.machine.Exists(guarded):
		return errors.New(strings.TrimSuffix("the watch lets the canary through: "+said, ": "))
	}
	return nil
}
