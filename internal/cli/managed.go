package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/author/lint"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
	"github.com/guardrail/guardrail/internal/fleet/standard"
)

func (a *app) managedCommand() *cobra.Command {
	return parentCommand("managed", "Build, sign and install a managed policy",
		a.managedBuildCommand(), a.keygenCommand(), a.signCommand(), a.syncCommand(), a.managedRemoveCommand())
}

// building is one build of a standard, in any form.
type building struct {
	*app
	target     standard.Target
	group, dir string
	against    []string
}

func (b *building) addFlags(command *cobra.Command, out, binary string) {
	flags := command.Flags()
	flags.StringVar(&b.group, "group", standard.Base, "lay this `group`'s folder over the standard")
	flags.StringVarP(&b.dir, "out", "o", "", "the `folder` to write to (default "+out+")")
	flags.StringVar(&b.target.Binary, "binary", "",
		"the `path` of guardrail-hook or guardrail on the machines (default "+binary+")")
	addHookSwitches(flags, &b.target.Hook)
}

func (b *building) addManagedFlags(command *cobra.Command, out string) {
	b.addFlags(command, out, `/usr/local/bin/guardrail, or C:\Program Files\guardrail\guardrail.exe`)
	flags := command.Flags()
	flags.StringVar(&b.target.OS, "os", "", "the machines' `platform`: linux (the default), darwin or windows")
	flags.StringSliceVar(&b.target.Locks, "lock", nil, "turn these `locks` on: "+standard.LockNames)
	flags.StringArrayVar(&b.against, "against", nil,
		"list what this project `folder`, and your own settings, would lose")
}

// load returns the standard that the arguments name, if it passes its lint and its tests.
func (b *building) load(args []string) (*standard.Standard, error) {
	if err := b.target.Hook.Validate(); err != nil {
		return nil, err
	}
	dir := "."
	if len(args) > 0 {
		dir = args[0]
	}
	s, err := standard.Load(b.machine, b.machine.Abs(b.machine.Dir, dir), b.group)
	if err != nil {
		return nil, err
	}
	if err := b.lint(s); err != nil {
		return nil, err
	}
	if err := b.test(s); err != nil {
		return nil, err
	}
	if b.target.Hook.Observe {
		b.out.printf("%s the hook logs what it would stop, and stops nothing.\n", red("Observe is on:"))
	}
	return s, nil
}

func (b *building) lint(s *standard.Standard) error {
	findings := s.Lint()
	for _, f := range findings {
		if f.Severity != lint.Note {
			f.File = b.machine.Display(b.machine.Resolve(b.machine.Dir), f.File)
			b.out.printf("%s: %s [%s]\n", f.Severity, &f.Problem, f.Code)
		}
	}
	if failed := len(lint.Errors(findings)); failed > 0 {
		return fmt.Errorf("the standard has %s, so nothing is written", counted(failed, "error"))
	}
	return nil
}

func (b *building) test(s *standard.Standard) error {
	report, err := s.Test(b.target.Locks)
	if err != nil {
		return err
	}
	if report == nil {
		b.warn("the standard has no tests; write some under tests/")
		return nil
	}
	report.Unreached = nil // A build lists only what would stop it.
	b.out.testReport(report)
	if !report.Passed() {
		return errors.New("the standard fails its tests, so nothing is written")
	}
	return nil
}

// warn prints a warning in its place among the build's other lines.
func (b *building) warn(text string) { b.out.printf("%s %s\n", yellow("warning:"), text) }

// managed builds the managed policy, and warns of what its locks would take away.
func (b *building) managed(args []string) (*standard.Standard, *standard.Managed, error) {
	b.target.OS = cmp.Or(b.target.OS, "linux")
	s, err := b.load(args)
	if err != nil {
		return nil, nil, err
	}
	policy, err := s.Managed(b.target)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range policy.Warnings() {
		b.warn(warning)
	}
	if len(b.against) == 0 && len(policy.Warnings()) > 0 {
		policy.Notes = append(policy.Notes, "--against FOLDER lists what a project would lose.")
	}
	rows, err := b.lossRows(policy)
	if err != nil {
		return nil, nil, err
	}
	if len(rows) > 0 {
		b.warn("this policy would switch off:")
		b.out.table(rows)
	}
	for _, note := range policy.Notes {
		b.out.printf("%s %s\n", dim("note:"), note)
	}
	return s, policy, nil
}

// lossRows lists what the policy would switch off in the folders of --against.
func (b *building) lossRows(policy *standard.Managed) (rows []row, err error) {
	m := b.machine
	seen := map[standard.Loss]bool{} // The user's own settings come with every folder.
	for _, folder := range b.against {
		dir := m.Abs(m.Dir, folder)
		if !m.IsDir(dir) {
			return nil, fmt.Errorf("--against: %s is not a folder", folder)
		}
		for _, loss := range policy.Losses(m, dir) {
			loss.File = m.Display(m.Dir, loss.File)
			if !seen[loss] {
				seen[loss] = true
				rows = append(rows, row{plain(loss.Kind), plain(short(loss.What)), dim(loss.String())})
			}
		}
	}
	return rows, nil
}

// write puts a build into --out, or else below dist/, and returns that folder for people.
func (b *building) write(name string, files bundle.Files) (string, error) {
	if b.group != standard.Base {
		name += "-" + b.group
	}
	dir := b.machine.Abs(b.machine.Dir, cmp.Or(b.dir, path.Join("dist", name)))
	return b.machine.Display(b.machine.Dir, dir), standard.Write(b.machine, dir, files)
}

func (a *app) managedBuildCommand() *cobra.Command {
	b := &building{app: a}
	var format string
	command := &cobra.Command{
		Use:   "build [STANDARD]",
		Short: "Write a standard as a managed policy, for device management",
		Long:  "Lints the standard and runs its tests first, and writes nothing if either fails.",
		Example: `  guardrail managed build --lock bypass,mcp
  guardrail managed build --group ci --lock rules --against ~/shop
  guardrail managed build --format mobileconfig`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return b.buildManaged(args, format) },
	}
	b.addManagedFlags(command, "dist/FORMAT")
	command.Flags().StringVar(&format, "format", "json", "the `format`: json, mobileconfig (macOS) or reg (Windows)")
	return command
}

// choosePlatform sets the platform that a format is for, and fails if --os names another.
func (b *building) choosePlatform(format string) error {
	platform, known := map[string]string{"json": b.target.OS, "mobileconfig": "darwin", "reg": "windows"}[format]
	if !known {
		return fmt.Errorf("--format takes json, mobileconfig or reg, not %q", format)
	}
	if b.target.OS != "" && b.target.OS != platform {
		return fmt.Errorf("--format %s is for %s, not %s", format, platform, b.target.OS)
	}
	b.target.OS = platform
	return nil
}

func (b *building) buildManaged(args []string, format string) error {
	if err := b.choosePlatform(format); err != nil {
		return err
	}
	s, policy, err := b.managed(args)
	if err != nil {
		return err
	}
	// What belongs in the managed folder goes into a folder of its own, to be copied whole.
	// In the other formats, one file for device management holds the settings instead.
	files := bundle.Files{}
	deviceFile := s.Name + "." + format
	for name, file := range policy.Files {
		if name != bundle.DropIn || format == "json" {
			files[path.Join("managed", name)] = file
		}
	}
	copied := len(files)
	switch format {
	case "reg":
		files[deviceFile] = bundle.File{Data: policy.Registry()}
	case "mobileconfig":
		profile, err := policy.Profile()
		if err != nil {
			return err
		}
		files[deviceFile] = bundle.File{Data: profile}
	}
	dir, err := b.write(format, files)
	if err != nil {
		return err
	}
	if format != "json" {
		b.out.printf("wrote %s\n", path.Join(dir, deviceFile))
	}
	if copied > 0 {
		b.out.printf("wrote %s: %s to copy into %s\n", path.Join(dir, "managed"), counted(copied, "file"), policy.Dir)
	}
	return nil
}
