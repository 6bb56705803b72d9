package pyenv

import (
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Emulated returns the finding for a Python that is not built for the machine's processor, if it is one.
func Emulated(python toolchains.Tool, os, arch string) finding.List {
	switch {
	case python.Arch == "amd64" && os == "darwin" && arch == "arm64":
		return finding.List{finding.Warnf(finding.PythonEmulated, "%s runs as x86 under Rosetta, where TensorFlow's x86 wheels crash for want of AVX and have no GPU", python.Path).
			WithFix("Use an arm64 Python, from Miniforge, python.org or the Homebrew in /opt/homebrew, in a terminal that is not set to open with Rosetta.")}
	case python.Arch == "386" && arch != "386":
		return finding.List{finding.Warnf(finding.PythonEmulated, "%s is a 32-bit Python, for which there is no TensorFlow", python.Path).WithFix("Install the 64-bit one.")}
	}
	return nil
}
