package doctor

import (
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// checkAMD goes by the first ROCm, which is the one that ROCM_PATH or /opt/rocm names.
func (r Report) checkAMD() (findings finding.List) {
	if len(r.Machine.AMDGPUs) == 0 {
		return nil
	}
	if r.Machine.AMDTrouble != "" {
		findings.Add(finding.Warnf(finding.GPUIgnored, "the kernel has an AMD GPU, and rocminfo does not see it: %s", r.Machine.AMDTrouble).
			WithFix("Join the groups video and render; start a container with --device=/dev/kfd --device=/dev/dri; and use a ROCm that supports the chip."))
	}
	rocm := r.first(toolchains.ROCm)
	if rocm.Path == "" {
		findings.Add(finding.Warnf(finding.ToolchainMissing, "there is an AMD GPU and no ROCm, so TensorFlow cannot use it").
			WithFix("Install AMD's ROCm with rocm-libs and rccl, or set ROCM_PATH."))
	} else if lacking, packages := toolchains.LacksOfROCm(rocm); len(lacking) > 0 {
		findings.Add(finding.Warnf(finding.LibraryMissing, "ROCm %s at %s lacks %s", rocm.Version, rocm.Path, strings.Join(lacking, ", ")).
			WithFix("Install AMD's packages %s.", strings.Join(packages, " ")))
	}
	targets := r.Machine.GFX()
	anyWorks := slices.ContainsFunc(targets, func(gfx string) bool { return toolchains.CheckGFX(gfx, rocm.Version) == nil })
	for _, gfx := range targets {
		if problem := toolchains.CheckGFX(gfx, rocm.Version); problem != nil {
			f := finding.Warnf(finding.GFXUnsupported, "%s", problem.Message).WithFix("%s", problem.Mend)
			if anyWorks {
				f.Fix = "Hide it from TensorFlow: set HIP_VISIBLE_DEVICES to the number of the other GPU."
			}
			findings.Add(f)
		} else if _, last := toolchains.ROCmSpan(gfx); last != "" && rocm.Path == "" {
			findings.Add(finding.Notef(finding.GFXUnsupported, "the last ROCm to support %s is %s", gfx, last).WithFix("Install that one."))
		}
	}
	return findings
}
