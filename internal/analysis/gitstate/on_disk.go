package gitstate

import "github.com/guardrail/guardrail/internal/base/git"

// OnDisk returns the repository as it is before the line runs. It is nil if there is none, or it is not known.
func (v *View) OnDisk() *git.Repository {
	if v.repository == nil {
		return nil
	}
	return v.repository.disk
}
