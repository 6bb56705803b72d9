package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

var systemTools = map[toolchains.Kind]string{
	toolchains.ROCm:     "Install it from AMD's repository, with rocm-hip-sdk, miopen-hip-dev and rccl-dev, and set [rocm] path unless it is in /opt.",
	toolchains.Xcode:    "Run `xcode-select --install`. With Xcode itself installed, run `sudo xcodebuild -license` once.",
	toolchains.Realpath: "Run `brew install coreutils`.",
	toolchains.MSVC:     `Install the Build Tools for Visual Studio with "Desktop development with C++", or set BAZEL_VC to their VC folder.`,
	toolchains.MSYS2:    `Install MSYS2 in C:\msys64, or set BAZEL_SH to its bash.exe, and run "pacman -S patch unzip" in it.`,
}

// HowToGet says how a user installs a tool that tfwheel cannot.
func HowToGet(kind toolchains.Kind) string {
	return cmp.Or(systemTools[kind], whereToGet[kind], "Install it, and put it on PATH.")
}

// UnknownSystem returns the finding for a system that no tree builds on.
func UnknownSystem(os string) finding.Finding {
	return finding.Errorf(finding.PlatformUnsupported, "TensorFlow builds on Linux, macOS and Windows, and this is %s", os).
		WithFix("Build on one of those. plan, deps, inspect and explain work here.")
}

// NoSymlinks returns the finding for a Windows account that may make no symbolic links.
func NoSymlinks() finding.Finding {
	return finding.Errorf(finding.SymlinkPrivilege, "this account may make no symbolic links, which Bazel's runfiles are made of").
		WithFix("Turn on Developer Mode in Windows' settings, or use a terminal that runs as administrator.")
}

// LacksOfMSYS2 returns the finding for an MSYS2 without the programs that a build calls, if it is one.
func LacksOfMSYS2(msys toolchains.Tool) finding.List {
	lacking := slices.DeleteFunc(slices.Clone(toolchains.MSYS2Programs), func(name string) bool { return slices.Contains(msys.Parts, name) })
	if msys.Path == "" || len(lacking) == 0 {
		return nil
	}
	return finding.List{finding.Errorf(finding.ToolchainMissing, "the MSYS2 at %s lacks %s", msys.Path, strings.Join(lacking, " and ")).
		WithFix("Run `pacman -S %s` in it.", strings.Join(lacking, " "))}
}
