package wheel

import (
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/format/wheel/gpucode"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// builtFor reports whether the wheel means to use this vendor's GPUs.
func (info *Info) builtFor(vendor gpucode.Vendor) bool {
	if vendor == gpucode.AMD {
		return info.ROCm != "" || len(info.GPU.GFX) > 0
	}
	return info.CUDA != "" || len(info.GPU.SASS)+len(info.GPU.PTX) > 0
}

func (m Machine) hasGPU(vendor gpucode.Vendor) bool {
	return slices.ContainsFunc(m.GPUs, func(gpu string) bool { return gpucode.TargetVendor(gpu) == vendor })
}

func (info *Info) fitGPUs(m Machine) (found finding.List) {
	for _, gpu := range m.GPUs {
		vendor := gpucode.TargetVendor(gpu)
		if vendor == "" {
			found.Add(finding.Errorf(finding.Usage, "%q names no GPU", gpu).WithFix("Spell it as sm_89 or gfx906."))
			continue
		}
		if len(info.GPU.Modules) == 0 {
			found.Add(finding.Warnf(finding.GPUCodeMissing, "the wheel holds no GPU code, so the %s GPU stays unused", gpu).WithFix("%s", buildFor(gpu)))
			continue
		}
		best, count := gpucode.Supports(info.GPU.targets(), gpu), info.GPU.countSupport(gpu)
		total := count[gpucode.None] + count[gpucode.JIT] + count[gpucode.Native]
		holds := strings.Join(info.GPU.targets(), ", ")
		// A bundled library may hold more targets than the wheel's own kernels, so a few modules
		// that fit are not enough. AMD's bare code objects come one to a target, and can't be counted so.
		switch {
		case best == gpucode.None:
			missing := finding.Errorf(finding.GPUCodeMissing, "no code in the wheel runs on %s; it holds %s", gpu, holds).WithFix("%s", buildFor(gpu))
			if !info.builtFor(vendor) && slices.ContainsFunc(m.GPUs, func(other string) bool { return gpucode.TargetVendor(other) != vendor }) {
				missing.Severity = finding.Note // A laptop's built-in GPU, beside the one that is meant.
			}
			found.Add(missing)
		case vendor == gpucode.AMD:
		case count[gpucode.None] > total/2:
			found.Add(finding.Errorf(finding.GPUCodeMissing, "%d of the wheel's %d GPU modules hold no code that runs on %s", count[gpucode.None], total, gpu).
				WithFix("%s", buildFor(gpu)))
		case count[gpucode.Native] <= count[gpucode.JIT]/20:
			found.Add(finding.Warnf(finding.PTXJIT, "only PTX fits %s, so the first run compiles for minutes; the wheel holds %s", gpu, holds).
				WithFix("%s Or keep what is compiled: export CUDA_CACHE_MAXSIZE=4294967296.", buildFor(gpu)))
		}
	}
	return found
}

// countSupport counts the modules of the GPU's vendor by how they serve it.
func (g GPU) countSupport(gpu string) map[gpucode.Support]int {
	count := map[gpucode.Support]int{}
	for key, modules := range g.Modules {
		if targets := strings.Fields(key); gpucode.TargetVendor(targets[0]) == gpucode.TargetVendor(gpu) {
			count[gpucode.Supports(targets, gpu)] += modules
		}
	}
	return count
}

func buildFor(gpu string) string {
	if gpucode.TargetVendor(gpu) == gpucode.AMD {
		return "Build a wheel for it: tfwheel build --rocm VERSION --gfx " + gpu + "."
	}
	return `Build a wheel with "` + gpu + `" in [cuda] capabilities.`
}

func (info *Info) fitDriver(m Machine) (found finding.List) {
	if m.Driver == "" || info.CUDA == "" {
		return nil
	}
	// A driver given as 410 stands for that whole series.
	oldest := toolchains.OldestDriver(info.CUDA)
	parts := strings.Split(oldest, ".")
	if exceeds(strings.Join(parts[:min(len(parts), strings.Count(m.Driver, ".")+1)], "."), m.Driver) {
		found.Add(finding.Errorf(finding.DriverTooOld, "the wheel's CUDA %s needs driver %s or later, and the machine has %s", info.CUDA, oldest, m.Driver).
			WithFix("Install NVIDIA's driver %s or later, or build with an older [cuda] version.", oldest))
	}
	return found
}
