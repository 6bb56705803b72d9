package pipeline

import (
	"context"

	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/wheel"
)

// gpuLibraries stay outside a repaired wheel, as they do outside TensorFlow's own.
var gpuLibraries = []string{"libcu*", "libnv*", "libnccl*", "libamd*", "libhip*", "libhsa*", "libroc*", "librccl*", "libMIOpen*"}

// manylinux has auditwheel bring in the libraries that the policy does not allow outside, and tag the wheel.
func (b *build) manylinux(ctx context.Context, raw string, options wheel.RepackOptions) (string, error) {
	// auditwheel refuses a wheel that claims to be pure.
	tagged, err := wheel.Repack(raw, b.slot.In("tmp"), options)
	if err != nil {
		return "", err
	}
	repaired := b.slot.In("tmp", "repaired")
	args := []string{b.repairEnv.Python(), "-m", "auditwheel", "repair", "--wheel-dir", repaired, tagged}
	if policy := b.in.Recipe.Wheel.Manylinux; policy != "auto" {
		args = append(args, "--only-plat", "--plat", policy+"_"+host.Processor(b.Machine.Arch))
	}
	for _, pattern := range gpuLibraries {
		args = append(args, "--exclude", pattern)
	}
	if err := b.packageWith(ctx, b.repairEnv.Command(args...)); err != nil {
		return "", err
	}
	return newestWheel(repaired), nil
}

// auditwheel chooses a policy by itself from this release on.
const auditwheel = "auditwheel>=6.4,<7"
