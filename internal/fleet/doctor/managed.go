package doctor

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
)

// managedSource says where the managed policy comes from, and who could change it.
func (e *examination) managedSource() {
	var stores, files []string
	for _, source := range slices.Backward(e.policy.Sources) {
		if source.Scope != rule.Managed || source.Doc.Len() == 0 {
			continue
		}
		stores = append(stores, string(source.Store))
		if source.Store == settings.FileStore {
			files = append(files, source.File)
		}
	}
	if stores == nil {
		e.add("managed-source", Note, "there is no managed policy", "")
		return
	}
	stores = slices.Compact(stores)
	e.add("managed-source", OK, "the managed policy comes from: "+strings.Join(stores, ", "), "")
	if slices.Contains(stores, string(settings.UserStore)) {
		e.add("writable", Failure, "the user can write to their own registry", "deliver the policy under HKLM")
	}
	if slices.Contains(stores, string(settings.ServerStore)) {
		const detail = "the user can change the copy of the server's policy, or avoid it with another provider"
		e.add("writable", Warning, detail, "deliver the policy as a file or by device management too")
	}
	e.permissions(files)
}

// permissions checks that users can read the policy's files, and change neither them nor
// the programs that its hooks run.
func (e *examination) permissions(files []string) {
	m := e.machine
	if m.OS == "windows" {
		e.add("writable", Note, "who can write to the policy is not checked on Windows", "")
		return
	}
	// Whoever can add a drop-in can lift a lock.
	dropInDirs := []string{m.ManagedDir, path.Join(m.ManagedDir, settings.DropInDir)}
	seen := map[string]bool{}
	before := len(e.Checks)
	for _, file := range slices.Concat(dropInDirs, files, e.managedPrograms()) {
		if !path.IsAbs(file) {
			continue
		}
		for _, name := range []string{file, m.Resolve(file)} {
			for ; !seen[name]; name = path.Dir(name) {
				seen[name] = true
				e.permission(name, slices.Contains(dropInDirs, name))
			}
		}
	}
	if len(e.Checks) == before {
		e.add("writable", OK, "only root can change the policy and what its hooks run", "")
	}
}

// managedPrograms returns the programs and scripts that the managed hooks run.
func (e *examination) managedPrograms() (files []string) {
	for _, h := range hookconfig.List(e.policy) {
		if !h.Managed() {
			continue
		}
		// A script that the hook names through a variable is each project's own.
		if script := h.Script(e.policy); strings.Contains(h.String(), script) {
			files = append(files, script)
		}
		if h.Own() {
			files = append(files, h.OwnHook().Program)
		}
	}
	if w := hookconfig.WatchOf(e.policy); w.Scope == rule.Managed {
		files = append(files, w.File, w.Program)
	}
	return files
}

// permission checks one file or folder. takesFiles says that a new file in it would change the policy.
func (e *examination) permission(name string, takesFiles bool) {
	info, err := e.machine.FS.Stat(name)
	if err != nil {
		return
	}
	user, group, known := machine.Owner(info)
	mode := info.Mode()
	shown := e.machine.Native(name)
	groupWrites := mode&0o020 != 0 && group != 0
	usersWrite := mode&0o002 != 0 || groupWrites
	// In a sticky folder such as /tmp, others can add entries and not replace them.
	writingMatters := takesFiles || mode&fs.ModeSticky == 0
	switch {
	case known && user != 0:
		detail := fmt.Sprintf("%s belongs to user %d, who can change the policy through it", shown, user)
		e.add("writable", Failure, detail, "give it to root, or keep the policy's programs in a system folder")
	case usersWrite && writingMatters:
		e.add("writable", Failure, "users can write to "+shown, "run sudo chmod go-w on it")
	case machine.Within(e.machine.ManagedDir, name) && mode&0o044 == 0:
		detail := "users cannot read " + shown + ", so their sessions lack it"
		e.add("readable", Failure, detail, "run sudo chmod a+rX on it")
	}
}

// bundle checks that the signed bundle is installed, whole and new enough.
func (e *examination) bundle() {
	const fix = "run guardrail managed sync as an administrator"
	receipt, err := bundle.Installed(e.machine)
	if receipt != nil {
		e.Bundle = &receipt.Label
	}
	if err != nil {
		e.add("bundle", Failure, err.Error(), fix)
		return
	}
	if receipt == nil {
		if e.Serial > 0 {
			e.add("bundle", Failure, "no bundle is installed", fix)
		}
		return
	}
	detail := fmt.Sprintf("serial %d, group %s", receipt.Serial, receipt.Group)
	switch {
	case !e.machine.Exists(path.Join(e.machine.ManagedDir, bundle.DropIn)):
		e.add("bundle", Failure, detail+", but its settings have been removed", fix)
	case receipt.Serial < e.Serial:
		e.add("bundle", Failure, fmt.Sprintf("%s, which is behind %d", detail, e.Serial), fix)
	default:
		e.add("bundle", OK, detail, "")
	}
}
