package wheel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/format/wheel/gpucode"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// fitLibraries gives one finding for all the absent libraries that share a consequence and a fix.
func (info *Info) fitLibraries(m Machine) (found finding.List) {
	if m.HasLibrary == nil {
		return nil
	}
	names := map[finding.Finding][]string{}
	for _, library := range info.Needs {
		extra, provided := info.provider(library)
		if partOfSystem.MatchString(library) || provided && extra == "" || m.HasLibrary(library) {
			continue
		}
		f := finding.Errorf(finding.LibraryMissing, "which the wheel links").WithFix("%s", info.howToGet(library))
		loaded := slices.Contains(info.Loaded, library)
		if loaded {
			f.Message = "which the wheel loads to use a GPU"
		}
		if provided {
			f.Severity = finding.Warning
			f.Fix = fmt.Sprintf(`Install the wheel with its extra: pip install "%s[%s]".`, info.Path, extra)
		}
		if loaded && !m.hasGPU(gpucode.VendorOf(library)) {
			f.Severity = finding.Note
		}
		if names[f] == nil {
			found = append(found, f)
		}
		names[f] = append(names[f], library)
	}
	for i, f := range found {
		found[i].Message = fmt.Sprintf("the machine lacks %s, %s", strings.Join(names[f], ", "), f.Message)
	}
	return found
}

var searchPathVariables = map[string]string{"windows": "PATH", "darwin": "DYLD_LIBRARY_PATH"}

func (info *Info) howToGet(library string) string {
	searchPath := cmp.Or(searchPathVariables[info.os()], "LD_LIBRARY_PATH")
	product := func(name, version string) string {
		return fmt.Sprintf("Install %s and put its libraries on %s, or build a wheel for the version that is installed.",
			strings.TrimSpace(name+" "+version), searchPath)
	}
	switch {
	case gpucode.IsDriver(library):
		return "Install NVIDIA's driver; start a container with --gpus all."
	case strings.HasPrefix(gpucode.Stem(library), "cudnn"):
		return product("cuDNN", info.CuDNN)
	case gpucode.VendorOf(library) == gpucode.NVIDIA:
		return product("CUDA", info.CUDA)
	case gpucode.VendorOf(library) == gpucode.AMD:
		return product("ROCm", info.ROCm)
	case visualCRuntime.MatchString(library):
		return "Install the Microsoft Visual C++ Redistributable."
	}
	return "Install the system package that has it, or put its folder on " + searchPath + "."
}
