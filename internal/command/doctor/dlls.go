package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// The other CUDA libraries lie beside the runtime.
var cudaDLL = regexp.MustCompile(`(cudart|cudnn)64_(\d+)\.dll`)

var cudaMacro = regexp.MustCompile(`#define TF_(CUDA|CUDNN)_VERSION "(64_\d+)"`)

// CheckWheel says how a wheel fits the machine. On Windows, it also sets the DLLs that it wants against those on PATH.
func (r Report) CheckWheel(info *wheel.Info, fit finding.List) finding.List {
	if r.Machine.OS != "windows" {
		return fit
	}
	return append(r.checkDLLs(filepath.Base(info.Path), strings.Join(info.Needs, " "), filepath.SplitList(os.Getenv("PATH"))), fit...)
}

// checkInstalled does the same for the TensorFlow that each Python has, by what it records of its build.
func (r Report) checkInstalled(path []string) (findings finding.List) {
	for _, python := range r.tools(toolchains.Python) {
		// 1.15 to 2.1 keep their files in tensorflow_core.
		for _, folder := range []string{"tensorflow", "tensorflow_core"} {
			findings.Add(r.checkDLLs("the TensorFlow of "+python.Path, recordedDLLs(filepath.Join(python.Libraries, folder)), path)...)
		}
	}
	return findings
}

// recordedDLLs reads the header too, since the build_info.py of 1.12 names no DLL.
func recordedDLLs(module string) string {
	info, _ := os.ReadFile(filepath.Join(module, "python/platform/build_info.py"))
	header, _ := os.ReadFile(filepath.Join(module, "include/external/local_config_cuda/cuda/cuda/cuda_config.h"))
	names := cudaDLL.FindAllString(string(info), -1)
	for _, macro := range cudaMacro.FindAllStringSubmatch(string(header), -1) {
		library := "cudart"
		if macro[1] == "CUDNN" {
			library = "cudnn"
		}
		names = append(names, library+macro[2]+".dll")
	}
	for i, name := range names {
		// 2.10 records cudart64_112.dll, which does not exist.
		if strings.HasPrefix(name, "cudart64_11") {
			names[i] = "cudart64_110.dll"
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func (r Report) checkDLLs(who, mentions string, path []string) (findings finding.List) {
	for _, dll := range cudaDLL.FindAllStringSubmatch(mentions, -1) {
		name, stem, number := dll[0], dll[1], dll[2]
		if len(matching(path, name)) > 0 {
			continue
		}
		f, kind, wanted := finding.Warnf(finding.CuDNNMismatch, ""), toolchains.CuDNN, "cuDNN "+number
		if stem == "cudart" {
			f.ID, kind, wanted = finding.LibraryMissing, toolchains.CUDA, "CUDA "+cudaOf(number)
		}
		others := "none"
		if found := matching(path, stem+"64_*.dll"); len(found) > 0 {
			others = "only " + strings.Join(found, " and ")
		}
		f.Message = who + " wants " + name + " of " + wanted + ", and PATH has " + others
		f.Fix = "Install " + wanted + ", which can lie beside other versions, and put its bin folder on PATH. Renaming a DLL does not work."
		var installed []string
		for _, tool := range r.tools(kind) {
			installed = append(installed, filepath.Join(tool.Path, "bin"), tool.Libraries)
		}
		if found := matching(installed, name); len(found) > 0 {
			f.Fix = "It is installed: put " + filepath.Dir(found[0]) + " on PATH, and open a new terminal."
		}
		findings.Add(f)
	}
	return findings
}

// cudaOf reads the 90, 101, 110 or 12 in the runtime's name. Every CUDA 11 has the 110.
func cudaOf(number string) string {
	if n := version.Part(number, 0); n >= 70 && n < 110 {
		return number[:len(number)-1] + "." + number[len(number)-1:]
	}
	return number[:min(2, len(number))]
}

func matching(dirs []string, pattern string) (files []string) {
	for _, dir := range dirs {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return slices.Compact(files)
}
