package host

import (
	"cmp"
	"regexp"
	"runtime"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

var (
	platformForm = regexp.MustCompile(`^([a-z]+?)(?:[-_ ]?(\d+(?:[._]\d+)?))?(?:[-_/ ](x86[-_]64|amd64|x64|intel|arm64|aarch64))?$`)
	systems      = map[string]string{
		"linux": "linux", "manylinux": "linux", "wsl": "linux", "windows": "windows", "win": "windows",
		"darwin": "darwin", "macos": "darwin", "macosx": "darwin", "mac": "darwin", "osx": "darwin",
	}
	legacyManylinux = map[string]string{"1": "2.5", "2010": "2.12", "2014": "2.17"}
)

// Describe returns the machine that a name such as macos-arm64, windows/amd64 or one of pip's platform tags stands for.
// With no processor named, a Mac has Apple's and any other an x86-64.
func Describe(platform string) (Machine, error) {
	match := platformForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(platform)))
	if match == nil || systems[match[1]] == "" || match[0] == "win32" {
		return Machine{}, finding.Errorf(finding.Usage, "%q names no platform that TensorFlow runs on", platform).
			WithFix("Write linux-x86_64, linux-aarch64, macos-arm64, macos-x86_64 or windows-amd64, or a tag such as macosx_12_0_arm64.")
	}
	m := Machine{OS: systems[match[1]], Arch: "amd64", GPUs: []GPU{}, AMDGPUs: []AMDGPU{}}
	if match[3] == "arm64" || match[3] == "aarch64" || match[3] == "" && m.OS == "darwin" {
		m.Arch = "arm64"
	}
	switch number := strings.ReplaceAll(match[2], "_", "."); {
	case match[1] == "manylinux":
		m.Glibc = cmp.Or(legacyManylinux[number], number)
	case m.OS == "darwin" && match[1] != "darwin" && number != "64":
		m.MacOS = number
	case number == "64":
		// conda's osx-64 and linux-64.
		m.Arch = "amd64"
	}
	return m, nil
}

// Platform spells the system and the processor, as darwin/arm64.
func (m Machine) Platform() string { return m.OS + "/" + m.Arch }

// Processor spells one of Go's architectures as compilers and wheels do.
func Processor(arch string) string {
	return strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(arch)
}

// Multiarch is the name of Debian's folders for this machine's libraries and headers.
func Multiarch() string { return Processor(runtime.GOARCH) + "-linux-gnu" }
