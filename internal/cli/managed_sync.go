package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/fleet/bundle"
	"github.com/guardrail/guardrail/internal/fleet/standard"
)

// syncRun is one run of managed sync.
type syncRun struct {
	*app
	keys    []string
	group   string
	timeout time.Duration
	quiet   bool
	dryRun  bool
	json    bool
}

type syncView struct {
	Outcome bundle.Outcome `json:"outcome"`
	bundle.Label
	SHA256 string `json:"sha256"`
	// Previous is the bundle that was in force before, if any.
	Previous *bundle.Label `json:"previous,omitempty"`
	Warnings []string      `json:"warnings"`
	DryRun   bool          `json:"dry_run"`
}

func (a *app) syncCommand() *cobra.Command {
	s := &syncRun{app: a}
	command := &cobra.Command{
		Use:   "sync SOURCE --pubkey FILE",
		Short: "Fetch a signed bundle and install it on this machine",
		Long: `SOURCE is the folder that managed sign wrote: a path, an HTTPS URL, or a git URL
with #REF:FOLDER after it, where REF is a branch, a tag or a full commit hash.
On any failure the last good policy stays in force.`,
		Example: `  sudo guardrail managed sync https://policy.example.com/bundles --pubkey /etc/acme.pub
  sudo guardrail managed sync git@example.com:acme/standard.git#main:dist/bundles --pubkey /etc/acme.pub --group ci`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return s.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&s.keys, "pubkey", nil, "a `file` of the public keys that this machine pins")
	flags.StringVar(&s.group, "group", standard.Base, "this machine's `group`")
	flags.DurationVar(&s.timeout, "timeout", time.Minute, "give up on a fetch after this `time`")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "print only warnings and errors, for cron")
	flags.BoolVar(&s.dryRun, "dry-run", false, "fetch and verify the bundle, and install nothing")
	flags.BoolVar(&s.json, "json", false, "print JSON")
	exclusive(command, "quiet", "json")
	return command
}

func (s *syncRun) run(ctx context.Context, source string) error {
	if len(s.keys) == 0 {
		return errors.New("give --pubkey, the key that bundles must be signed with")
	}
	pinned, err := s.publicKeys(s.keys)
	if err != nil {
		return err
	}
	signed, err := s.fetch(ctx, source)
	if err != nil {
		return err
	}
	last, err := bundle.Installed(s.machine)
	if err != nil {
		return needsAdministrator(err)
	}
	install := bundle.Install
	if s.dryRun {
		install = bundle.Preview
	}
	receipt, outcome, err := install(s.machine, signed, s.group, pinned)
	if err != nil {
		return needsAdministrator(err)
	}
	view := syncView{Outcome: outcome, Label: receipt.Label, SHA256: receipt.SHA256, DryRun: s.dryRun}
	if last != nil {
		view.Previous = &last.Label
	}
	view.Warnings = s.warnings(ctx, outcome)
	if s.json {
		return s.out.writeJSON(view)
	}
	s.print(view)
	return nil
}

func (s *syncRun) warnings(ctx context.Context, outcome bundle.Outcome) (warnings []string) {
	if outcome == bundle.Repaired && s.dryRun {
		warnings = append(warnings, "the installed files have been changed")
	} else if outcome == bundle.Repaired {
		warnings = append(warnings, "the installed files had been changed, and are put back")
	}
	if s.dryRun && outcome != bundle.Unchanged {
		return warnings // The policy in force is not the one that was fetched.
	}
	on, state := guardState(s.readPolicy(ctx, false))
	if !on && state != "" {
		warnings = append(warnings, "the hook is "+state)
	} else if !on {
		warnings = append(warnings, "Claude Code does not take this policy; guardrail doctor says why")
	}
	return warnings
}

func (s *syncRun) print(view syncView) {
	outcome := string(view.Outcome)
	if s.dryRun {
		outcome = "would be " + outcome
	}
	if !s.quiet {
		s.out.printf("%s: serial %d, group %s\n", outcome, view.Serial, view.Group)
	}
	for _, warning := range view.Warnings {
		s.warnf("%s", warning)
	}
}

func (s *syncRun) fetch(ctx context.Context, source string) (bundle.Signed, error) {
	// A signal is caught so that git is ended and its clone removed.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, errors.New("it took longer than "+s.timeout.String()))
	defer cancel()
	return bundle.Fetch(ctx, s.machine, source, bundle.Label{Group: s.group, OS: s.machine.OS}.FileName())
}
