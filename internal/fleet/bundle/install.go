package bundle

import (
	"fmt"
	"os"
	"path"

	"aead.dev/minisign"
	"github.com/go-json-experiment/json"

	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// Receipt says which bundle is in force. It is stored among that bundle's files, and so cannot
// disagree with them.
type Receipt struct {
	Format int `json:"format"`
	Label
	SHA256 string `json:"sha256"`
	// Trusted are the keys that may sign the next bundle, for as long as Pinned are those
	// that the administrator pins.
	Trusted []minisign.PublicKey `json:"trusted"`
	Pinned  []minisign.PublicKey `json:"pinned"`
}

// Installed returns the receipt of the bundle in force, or nil.
func Installed(m *machine.Machine) (*Receipt, error) {
	file := path.Join(m.ManagedDir, currentLink, receiptName)
	data, err := m.FS.ReadFile(file, jsondoc.MaxFileSize)
	if machine.Absent(err) {
		return nil, nil
	}
	var receipt Receipt
	if err == nil {
		err = json.Unmarshal(data, &receipt)
	}
	if receipt.Format > format {
		return nil, fmt.Errorf("%s was written by a later guardrail; upgrade this one", m.Native(file))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; delete it to start afresh", m.Native(file), err)
	}
	return &receipt, nil
}

// Outcome is what an installation did.
type Outcome string

// The outcomes.
const (
	Updated   Outcome = "installed"
	Unchanged Outcome = "unchanged"
	Repaired  Outcome = "repaired" // The bundle is the same, but somebody had changed its files.
)

// Install puts a bundle in force, if it is signed by a trusted key, is meant for this
// machine and is not older than the last. Whenever it fails or is killed, the machine has
// the whole of the last policy or the whole of this one.
func Install(m *machine.Machine, signed Signed, group string, pinned []minisign.PublicKey) (*Receipt, Outcome, error) {
	return install(m, offer{signed: signed, group: group, pinned: pinned}, func() {})
}

// Preview is [Install] without its changes. It needs no right to write, and takes no lock.
func Preview(m *machine.Machine, signed Signed, group string, pinned []minisign.PublicKey) (*Receipt, Outcome, error) {
	last, err := Installed(m)
	if err != nil {
		return nil, "", err
	}
	b, receipt, err := offer{signed: signed, group: group, pinned: pinned}.admit(m, last)
	if err != nil {
		return nil, "", err
	}
	if last == nil || last.SHA256 != receipt.SHA256 {
		return receipt, Updated, nil
	}
	root, err := os.OpenRoot(m.Native(m.ManagedDir))
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	if unlocked := (&store{root: root}); unlocked.holds(b.Files) {
		return receipt, Unchanged, nil
	}
	return receipt, Repaired, nil
}

// install calls step between its changes to the disk, where tests end it.
func install(m *machine.Machine, o offer, step func()) (*Receipt, Outcome, error) {
	// A bundle that is refused leaves no trace, not even a lock.
	last, err := Installed(m)
	if err != nil {
		return nil, "", err
	}
	if _, _, err := o.admit(m, last); err != nil {
		return nil, "", err
	}
	s, err := openStore(m.Native(m.ManagedDir), step)
	if err != nil {
		return nil, "", err
	}
	defer s.close()
	// Another sync may have run while this one waited for the lock.
	last, err = Installed(m)
	if err != nil {
		return nil, "", err
	}
	b, receipt, err := o.admit(m, last)
	if err != nil {
		return nil, "", err
	}
	text, err := json.Marshal(receipt)
	if err != nil {
		return nil, "", err
	}
	if last == nil || last.SHA256 != receipt.SHA256 {
		return receipt, Updated, s.replace(b, text)
	}
	if s.holds(b.Files) {
		return receipt, Unchanged, s.cleanUp()
	}
	return receipt, Repaired, s.replace(b, text)
}
