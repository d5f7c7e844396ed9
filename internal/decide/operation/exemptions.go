package operation

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/tool"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/policy"
)

// Exemption is a way in which a process is held to less than the letter of the rules, because they
// would break an ordinary tool.
type Exemption struct {
	Name, Summary string
}

const (
	scratchRemoval = "scratch-removal"
	ownRepository  = "own-repository"
)

// Exemptions returns all that [Options.Strict] drops. Package owner has the table for the first.
func Exemptions() []Exemption {
	return []Exemption{
		{"owners", "an installed tool may read its own credentials, and keep its own state and lock files"},
		{"git-folder", "a glob for any depth does not hold for git inside .git"},
		{"tracked-files", "git may compare, stage and check out tracked files"},
		{"git-steps", "git and hook managers may run git for their own steps, as git stash runs git reset --hard"},
		{"dependencies", "a Read glob for any depth skips installed packages and the system's certificates"},
		{scratchRemoval, "a script may rm temporary files, its own, and build output that no rule covers"},
		{ownRepository, "a script may run git freely on repositories that it has made"},
		{"unknown-consequence", "a script's command has a consequence only if that is certain"},
		{"key-agents", "ssh-agent and gpg keep their memory closed, and so are not judged"},
	}
}

// dependencyFolders hold other people's packages, which have certificates and sample keys among their files.
var dependencyFolders = []string{"node_modules", "site-packages", "dist-packages"}

var certificateFolders = []string{
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
	"/etc/pki/tls/cert.pem", "/usr/lib/ssl/certs", "/usr/lib/ssl/cert.pem", "/usr/share/ca-certificates",
	"/usr/local/share/ca-certificates", "/var/lib/ca-certificates",
}

// keyAgents close their memory to other processes, for the sake of the keys in it.
var keyAgents = []string{"ssh-agent", "gpg-agent", "gpg", "scdaemon"}

// isExemptFile reports whether an exemption lifts an objection to one of the paths of an access.
func (j *Judge) isExemptFile(r *policy.Request, p *Process, a Access, name string, reason policy.Reason) bool {
	if j.options.Strict || reason.Kind == policy.ByLimit {
		return false
	}
	if reason.Rule == nil {
		return reason.Kind == policy.ByGuard && OnlyAsks(reason) && j.isGitsWork(r, p, a, true)
	}
	changes := reason.Rule.Tool != tool.Read
	if isFloating(reason.Rule) {
		if !changes && (isCertificate(name) || j.isDependency(name)) {
			return true
		}
		if j.isGit(p) && isInGitFolder(r.Policy.Machine, name) {
			return true
		}
	}
	return j.isOwner(p, a, name, changes) || j.isGitsWork(r, p, a, changes)
}

func isCertificate(name string) bool {
	return slices.ContainsFunc(certificateFolders, func(dir string) bool { return machine.Within(dir, name) })
}

// isFloating reports whether a path rule names files at any depth.
func isFloating(r *rule.Rule) bool {
	segments := r.Path().Glob.Segments
	return len(segments) > 0 && segments[0] == "**"
}

// isDependency reports whether a path is among installed packages, which the project itself never is.
func (j *Judge) isDependency(name string) bool {
	if rest, ok := machine.Below(j.policy.Start, name); ok {
		name = rest
	}
	isFolder := func(segment string) bool { return slices.Contains(dependencyFolders, segment) }
	return !j.options.Strict && slices.ContainsFunc(strings.Split(name, "/"), isFolder)
}

// MayCloseMemory reports whether a process may keep the watch from reading its calls.
func (j *Judge) MayCloseMemory(p *Process) bool {
	return !j.options.Strict && slices.Contains(keyAgents, path.Base(p.File)) && j.isInstalled(p.File)
}

// withoutExempt returns the objections to a script's command that no exemption lifts.
func (j *Judge) withoutExempt(result *Result, r *policy.Request, run int, reasons policy.Reasons) policy.Reasons {
	if j.options.Strict || len(reasons) == 0 {
		return reasons
	}
	if j.isStepOfCaller(result.Process.parent, &r.Effects().Runs[run]) {
		return nil
	}
	var exemption string
	switch {
	case j.removesScratch(r, run):
		exemption = scratchRemoval
	case j.usesOwnRepository(r, run):
		exemption = ownRepository
	default:
		return reasons
	}
	var held policy.Reasons
	for _, reason := range reasons {
		if !lifts(exemption, reason) {
			held = append(held, reason)
			continue
		}
		reason.Text = "passes by the exemption " + exemption
		reason.Summary = ""
		result.Exempted = append(result.Exempted, reason)
	}
	return held
}

// lifts reports whether an exemption for a command is about an objection to it.
func lifts(exemption string, reason policy.Reason) bool {
	if reason.Rule == nil || reason.Rule.Tool != tool.Bash {
		return false
	}
	// An ignored file may still be work that exists nowhere else, which is what a consequence is about.
	return exemption == ownRepository || !hasConsequence(reason)
}
