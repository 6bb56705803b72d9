package toolchains

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

// rocmParts are the libraries that TensorFlow builds with or loads, and AMD's package for each.
var rocmParts = []struct{ library, since, pkg string }{
	{"amdhip64", "3.5", "hip-runtime-amd"}, {"rocblas", "", "rocblas"}, {"MIOpen", "", "miopen-hip"}, {"rccl", "", "rccl"},
	{"hiprand", "", "hiprand"}, {"hipsparse", "", "hipsparse"}, {"hipfft", "4.1", "hipfft"}, {"rocsolver", "4.1", "rocsolver"},
	{"hipblas", "4.5", "hipblas"}, {"hipsolver", "4.5", "hipsolver"}, {"roctracer64", "4.1", "roctracer"},
}

var rocmLibrary = regexp.MustCompile(`^lib(\w+)\.so`)

func describeROCm(root string) (Tool, error) {
	tool := Tool{Kind: ROCm, Path: root}
	if len(glob(root, "bin", "hipcc"))+len(glob(root, "hip", "bin", "hipcc")) > 0 {
		tool.Parts = []string{"hipcc"}
	}
	// Before 5.2, each library had a folder of its own. A distribution's ROCm lies among all else in /usr.
	dirs := []string{"lib", "lib64", "lib/*-linux-gnu"}
	if exists(root, ".info") {
		dirs = append(dirs, "*/lib")
	}
	for _, dir := range dirs {
		for _, file := range glob(root, dir, "lib*.so*") {
			name := rocmLibrary.FindStringSubmatch(filepath.Base(file))
			for _, part := range rocmParts {
				if name != nil && name[1] == part.library && !slices.Contains(tool.Parts, part.library) {
					tool.Parts, tool.Libraries = append(tool.Parts, part.library), cmp.Or(tool.Libraries, filepath.Dir(file))
				}
			}
		}
	}
	// The third number of HIP's version counts builds.
	hip := readText(root, "include", "hip", "hip_version.h")
	tool.Version = cmp.Or(version.Find(readText(root, ".info", "version")), version.Find(readText(root, ".info", "version-dev")),
		macroVersion(readText(root, "include", "rocm-core", "rocm_version.h"), "ROCM_VERSION_MAJOR", "ROCM_VERSION_MINOR", "ROCM_VERSION_PATCH"),
		macroVersion(hip, "HIP_VERSION_MAJOR", "HIP_VERSION_MINOR"))
	if tool.Version == "" || len(tool.Parts) == 0 {
		return Tool{}, errors.New("it has no .info/version or HIP header, or neither hipcc nor any of ROCm's libraries")
	}
	return tool, nil
}

// LacksOfROCm returns those of the libraries that a ROCm of its version has and this one lacks, with AMD's
// packages for them. With none named, they are all that TensorFlow uses.
func LacksOfROCm(rocm Tool, libraries ...string) (lacking, packages []string) {
	for _, part := range rocmParts {
		if (len(libraries) == 0 || slices.Contains(libraries, part.library)) && version.AtLeast(rocm.Version, part.since) && !slices.Contains(rocm.Parts, part.library) {
			lacking, packages = append(lacking, "lib"+part.library+".so"), append(packages, part.pkg)
		}
	}
	return lacking, packages
}
