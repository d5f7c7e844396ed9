package install

import (
	"errors"
	"testing"

	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/decide/hookconfig"
)

func TestTheWatchIsRefusedOnOtherPlatforms(t *testing.T) {
	setup := Setup{Scope: rule.User, HookOptions: hookconfig.HookOptions{Watch: true}}
	for _, goos := range []string{"darwin", "windows"} {
		if _, err := claude.Install(newMachine(goos, nil, "USERPROFILE=/home"), setup); !errors.Is(err, ErrNoWatch) {
			t.Errorf("%s: got %v", goos, err)
		}
	}
}
