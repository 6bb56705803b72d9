package doctor

import (
	"github.com/tfwheel/tfwheel/internal/build/plan"
	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// systemKinds are the tools that each system has besides the common ones.
var systemKinds = map[string][]toolchains.Kind{
	"linux":   {toolchains.GCC, toolchains.Clang, toolchains.NCCL, toolchains.ROCm, toolchains.SWIG, "patchelf", "rsync"},
	"darwin":  {toolchains.Xcode, toolchains.Realpath},
	"windows": {toolchains.MSVC, toolchains.MSYS2},
}

// checkSystem gives warnings for what only a build takes, since most people on these systems want a prebuilt package.
func (r Report) checkSystem() (findings finding.List) {
	switch r.Machine.OS {
	case "linux":
		return nil
	case "darwin":
		if r.Machine.Rosetta {
			findings.Add(finding.Warnf(finding.PythonEmulated, "this tfwheel runs under Rosetta, and so does each universal Python that it starts").WithFix("Use tfwheel's darwin/arm64 build."))
		}
	case "windows":
		if r.Machine.NoSymlinks {
			findings.Add(plan.NoSymlinks())
		}
		findings.Add(plan.LacksOfMSYS2(r.first(toolchains.MSYS2))...)
	default:
		return finding.List{plan.UnknownSystem(r.Machine.OS)}
	}
	for _, kind := range systemKinds[r.Machine.OS] {
		if !r.has(kind) && !toolchains.CanInstall(toolchains.Request{Kind: kind}, r.has(toolchains.Conda)) {
			findings.Add(finding.Errorf(finding.ToolchainMissing, "a build needs %s, and finds none that works", kind.Title()).WithFix("%s", plan.HowToGet(kind)))
		}
	}
	for i := range findings {
		findings[i].Severity = finding.Warning
	}
	return findings
}

func (r Report) checkPythons() (findings finding.List) {
	for _, python := range r.tools(toolchains.Python) {
		findings.Add(pyenv.Emulated(python, r.Machine.OS, r.Machine.Arch)...)
		if python.Prefix != "" {
			findings.Add(pyenv.NumPyTwice(python.Prefix, python.Libraries)...)
		}
	}
	return findings
}
