package doctor

import (
	"slices"

	"github.com/tfwheel/tfwheel/internal/build/plan"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Below the first of each pair nothing builds; the second is what a current TensorFlow takes.
const (
	leastDiskMB, ampleDiskMB     = 300, 30 << 10
	leastMemoryMB, ampleMemoryMB = 512, 4 << 10
)

func (r Report) check(closedDevices []string) finding.List {
	return slices.Concat(r.checkSystem(), r.checkTools(), r.checkPythons(), r.checkGPUs(), r.checkAMD(),
		plan.ClosedDevices(closedDevices), r.checkDisks(), r.checkMemory())
}

func (r Report) checkTools() (findings finding.List) {
	canInstall := r.has(toolchains.Conda)
	if !canInstall {
		findings.Add(finding.Warnf(finding.ToolchainMissing, "there is no conda client, so of the tools that a build lacks only Bazel can be installed").
			WithFix("Put micromamba, mamba or conda on PATH. micromamba is one file and needs no root."))
	}
	if !r.has("git") {
		findings.Add(finding.Warnf(finding.ToolchainMissing, "there is no git, which SSH and file:// sources, git mirrors and many trees' downloads need").
			WithFix("Install git, and put it on PATH."))
	}
	for _, need := range []struct {
		name, fix string
		kinds     []toolchains.Kind
	}{
		{"C++ compiler", "install g++ or clang", []toolchains.Kind{toolchains.GCC, toolchains.Clang}},
		{"Python", "install Python with its headers", []toolchains.Kind{toolchains.Python}},
	} {
		switch {
		case r.has(need.kinds...), r.Machine.OS != "linux" && need.kinds[0] == toolchains.GCC:
		case canInstall:
			findings.Add(finding.Notef(finding.ToolchainMissing, "there is no %s; a build puts one into the cache", need.name).
				WithFix("Nothing to do. To use your own, %s.", need.fix))
		default:
			findings.Add(finding.Errorf(finding.ToolchainMissing, "there is no %s, and no conda client to install one with", need.name).
				WithFix("Put micromamba on PATH, or %s.", need.fix))
		}
	}
	return findings
}

func (r Report) checkDisks() finding.List {
	findings := plan.OnNetwork(r.Disks[len(r.Disks)-1])
	for _, disk := range r.Disks {
		findings.Add(plan.UnsafePath(disk.Path)...)
		if disk.Type == "" || disk.FreeMB >= ampleDiskMB {
			continue
		}
		f := finding.Warnf(finding.DiskFull, "%s has %d MB free, and a current TensorFlow with its tools may take %d MB", disk.Path, disk.FreeMB, ampleDiskMB).
			WithFix("Free some room, or move the build with TFWHEEL_CACHE or [bazel] output_root.")
		if disk.FreeMB < leastDiskMB {
			f.Severity = finding.Error
		}
		findings.Add(f)
	}
	return findings
}

func (r Report) checkMemory() finding.List {
	available := r.Machine.MemoryMB
	if available == 0 || available >= ampleMemoryMB {
		return nil
	}
	f := finding.Warnf(finding.OutOfMemory, "%d MB of memory are available, and Bazel with one of TensorFlow's larger files takes %d MB", available, ampleMemoryMB).
		WithFix("End other programs, raise the container's limit, or add swap.")
	if available < leastMemoryMB {
		f.Severity = finding.Error
	}
	return finding.List{f}
}
