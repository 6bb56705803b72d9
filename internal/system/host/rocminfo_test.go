//go:build linux && long

package host

import (
	"os"
	"strings"
	"testing"
)

func TestTheRealRocminfoIsHeardWhenItSeesNoCard(t *testing.T) {
	var m Machine
	m.findAMDGPUs(t.Context(), topology("1|vega20|simd_count 240\ngfx_target_version 90006\n"))
	if _, noDriver := os.Stat("/dev/kfd"); len(m.AMDGPUs) == 0 || noDriver != nil && !strings.HasPrefix(m.AMDTrouble, "ROCk module is NOT loaded") {
		t.Errorf("got %+v; this test needs rocminfo", m)
	}
}
