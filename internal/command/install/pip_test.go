package install

import (
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

func TestSilentFailureNamesItsCause(t *testing.T) {
	err := explained(proc.Cmd{Args: []string{"sh", "-c", "kill -KILL $$"}}.Run(t.Context()), "uv cannot install it")
	if err == nil || !strings.Contains(err.Error(), "signal: killed") {
		t.Errorf("the error is %v", err)
	}
}
