package standard

import (
	"errors"
	"path"

	"github.com/guardrail/guardrail/internal/agent/install"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
	"github.com/guardrail/guardrail/internal/fleet/bundle"
)

var errWatchInPlugin = errors.New("a plugin cannot carry the watch, since Claude Code takes no env from one; " +
	"use guardrail managed build --watch, or have each user run guardrail install --watch")

// withWatch adds the watch's prefix to the files of a managed policy, and returns the settings that name it.
// root is the scripts' folder on the target, and binary the hook's program there.
func withWatch(settings object, files bundle.Files, root, binary string, setup install.Setup) object {
	prefix := install.NewPrefix(path.Join(path.Dir(binary), machine.MainProgram), setup)
	own := member(settings, "env")
	prefix.Chain, _ = own[hookconfig.PrefixVariable].(string)
	files[path.Join(bundle.ScriptsDir, hookconfig.PrefixName)] = bundle.File{Data: prefix.Script(), Executable: true}
	env := object{hookconfig.PrefixVariable: path.Join(root, hookconfig.PrefixName)}
	for _, pin := range hookconfig.Pins() {
		if own[pin.Name] == nil {
			env[pin.Name] = pin.Value
		}
	}
	return overlay(settings, object{"env": env})
}
