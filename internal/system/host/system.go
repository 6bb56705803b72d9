package host

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

func (m *Machine) measureMac(ctx context.Context) {
	release, _ := proc.Ask(ctx, "sw_vers", "-productVersion")
	m.MacOS = version.Find(release)
	// An x86 tfwheel under Rosetta would else take the Mac for an Intel one.
	if translated, _ := proc.Ask(ctx, "sysctl", "-n", "sysctl.proc_translated"); translated == "1" {
		m.Arch, m.CPULevel, m.Rosetta = "arm64", 0, true
	}
}

// refusesSymlinks tries to make one, since Developer Mode and the account's privileges each allow it.
func refusesSymlinks() bool {
	dir, err := os.MkdirTemp("", "tfwheel-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)
	return os.Symlink("target", filepath.Join(dir, "link")) != nil
}
