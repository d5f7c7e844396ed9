package audit

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/base/version"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// Stamp says when, where, for whom and by which release a record is written.
func (r *Record) Stamp(m *machine.Machine) {
	r.Time = time.Now()
	r.Machine, _ = os.Hostname() // A line is of use without it.
	r.Release = version.String()
	// The user database would cost every call a file, and may be on a network.
	_, ownerOfHome := path.Split(m.Home)
	r.User = mask(cmp.Or(m.Getenv("USER"), m.Getenv("LOGNAME"), m.Getenv("USERNAME"), ownerOfHome), maxName)
}

// addBundle notes the signed bundle that a policy comes from. Only a machine with a standard pays for the look.
func (r *Record) addBundle(p *policy.Policy) {
	isStandard := func(source *settings.Source) bool {
		return source.State == settings.Loaded && strings.HasSuffix(source.File, settings.StandardFile)
	}
	if !slices.ContainsFunc(p.Sources, isStandard) {
		return
	}
	file := path.Join(p.Machine.ManagedDir, settings.BundleLink, settings.ReceiptFile)
	receipt, _ := jsondoc.ReadFile(p.Machine.FS, file) // A standard from device management has none.
	r.Serial = int(receipt.Get("serial").Float())
	r.Group = mask(receipt.Get("group").Str(), maxName)
}
