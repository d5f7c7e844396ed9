package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/fleet/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	options := doctor.Options{Hosts: install.All()}
	var asJSON bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Prove that this machine is protected",
		Long: `Runs guardrail's hook as each agent would, on a harmless call that it must stop, and
checks the policy around it. Run it as the user, in a project. It runs nobody else's hook.
Exits with 1 when a check fails.`,
		Example: `  guardrail doctor
  guardrail doctor --managed --serial 7 --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			report := doctor.Examine(command.Context(), a.machine, options)
			if asJSON {
				err = a.out.writeJSON(report)
			} else {
				a.out.doctorReport(report)
			}
			if err == nil && !report.OK {
				return exitStatus(1)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.Func("host", "check only this `agent`", func(name string) error {
		agent, err := install.Named(name)
		options.Hosts = []*install.Agent{agent}
		return err
	})
	flags.BoolVar(&options.Managed, "managed", false, "fail unless the hook is a managed one")
	flags.Int64Var(&options.Serial, "serial", 0, "fail unless a bundle of at least this `serial` is installed")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func statusWord(status doctor.Status) styled {
	switch status {
	case doctor.OK:
		return green(string(status))
	case doctor.Warning:
		return yellow(string(status))
	case doctor.Failure:
		return red("FAIL")
	default:
		return dim(string(status))
	}
}

func (p *printer) doctorReport(report *doctor.Report) {
	var rows []row
	failed := 0
	for _, check := range report.Checks {
		if check.Status == doctor.Failure {
			failed++
		}
		rows = append(rows, row{statusWord(check.Status), plain(check.Area), plain(check.Name), plain(check.Detail)})
		if check.Fix != "" {
			rows = append(rows, row{{}, {}, {}, bold("fix: " + check.Fix)})
		}
	}
	switch {
	case failed > 0:
		p.printf("%s %s failed.\n", red("Not protected:"), counted(failed, "check"))
	case len(report.Protected) == 0:
		p.printf("No agent is here to protect.\n")
	default:
		p.printf("%s %s.\n", green("Protected:"), strings.Join(report.Protected, ", "))
	}
	p.printf("\n")
	p.table(rows)
}
