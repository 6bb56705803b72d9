package toolchains

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// ownFiles picks each tool's files out of folders that it shares, such as /usr/include.
var ownFiles = map[Kind]*regexp.Regexp{
	CUDA: regexp.MustCompile(`^(lib)?(cu(da|blas|fft|rand|solver|sparse|pti|libos|Complex|b$|inj|file)|nv|npp|crt$|thrust|cccl|stubs$|cooperative_groups|` +
		`device_|driver_|host_|sm_|vector_|surface_|texture_|math_(const|func)|builtin_types|channel_desc|common_func|library_types|mma\.|fatbinary|generated_)`),
	CuDNN: regexp.MustCompile(`^(lib)?cudnn`),
	NCCL:  regexp.MustCompile(`^(lib)?nccl`),
}

var sharedObject = regexp.MustCompile(`^(.*\.so)\.(\d+)`)

// IsToolkit reports whether a CUDA, cuDNN or NCCL already keeps its headers in include and its libraries in lib.
// The name of the latter is "lib64" for old trees and "lib" for hermetic CUDA.
func IsToolkit(tool Tool, lib string) bool {
	sameDir := func(dir, name string) bool {
		a, errA := os.Stat(dir)
		b, errB := os.Stat(filepath.Join(tool.Path, name))
		return errA == nil && errB == nil && os.SameFile(a, b)
	}
	return sameDir(tool.Libraries, lib) && (tool.Headers == "" || sameDir(tool.Headers, "include")) &&
		tool.Prefix == "" && tool.Path != "/usr" && len(glob(tool.Libraries, "*.so")) > 0
}

// Toolkit lays out a CUDA, cuDNN or NCCL in dir as NVIDIA's installer would, by links: include, lib and lib64,
// and for CUDA bin, nvvm and extras/CUPTI. Dir must not exist yet.
func Toolkit(dir string, tool Tool) error {
	include, lib := filepath.Join(dir, "include"), filepath.Join(dir, "lib")
	errs := []error{
		linkFiles(include, tool.Headers, ownFiles[tool.Kind]), linkFiles(lib, tool.Libraries, ownFiles[tool.Kind]),
		os.Symlink("lib", filepath.Join(dir, "lib64")),
	}
	// pip's packages have only libcudnn.so.9, and old trees ask for the release's number too.
	for _, library := range glob(lib, "*.so.*") {
		if match := sharedObject.FindStringSubmatch(library); match != nil {
			_ = os.Symlink(filepath.Base(library), match[1])
			_ = os.Symlink(filepath.Base(library), match[1]+"."+match[2])
		}
	}
	if tool.Kind != CUDA {
		return errors.Join(errs...)
	}
	debians := cmp.Or(glob(tool.Path, "lib/nvidia-cuda-toolkit/bin/nvcc")...)
	nvcc, err := filepath.EvalSymlinks(cmp.Or(debians, filepath.Join(tool.Path, "bin", "nvcc")))
	errs = append(errs, err, linkFiles(filepath.Join(dir, "bin"), filepath.Join(tool.Path, "bin"), cudaPrograms))
	if !strings.HasPrefix(nvcc, filepath.Join(tool.Path, "bin")) {
		_ = linkFiles(filepath.Join(dir, "bin"), filepath.Dir(nvcc), cudaPrograms)
	}
	for _, nvvm := range []string{"nvvm", "lib/cuda/nvvm"} {
		if exists(tool.Path, nvvm) {
			_ = os.Symlink(filepath.Join(tool.Path, nvvm), filepath.Join(dir, "nvvm"))
		}
	}
	// nvcc finds its headers from its own folder, by way of targets in conda's toolkit.
	for _, name := range []string{"targets", "extras"} {
		if exists(tool.Path, name) {
			errs = append(errs, os.Symlink(filepath.Join(tool.Path, name), filepath.Join(dir, name)))
		}
	}
	if !exists(dir, "extras") {
		cupti := regexp.MustCompile(`^(lib)?(cupti|generated_|nvperf)`)
		errs = append(errs, linkFiles(filepath.Join(dir, "extras/CUPTI/include"), tool.Headers, cupti),
			linkFiles(filepath.Join(dir, "extras/CUPTI/lib64"), tool.Libraries, cupti))
	}
	return errors.Join(errs...)
}

var cudaPrograms = regexp.MustCompile(`^(nv|cu[^rt]|crt$|ptxas|fatbinary|bin2c|cicc|__nvcc)`)

func linkFiles(dir, from string, own *regexp.Regexp) error {
	entries, _ := os.ReadDir(from)
	errs := []error{os.MkdirAll(dir, 0o755)}
	dedicated := strings.Contains(filepath.ToSlash(from), "/targets/") && own == ownFiles[CUDA]
	for _, entry := range entries {
		if dedicated || own.MatchString(entry.Name()) {
			errs = append(errs, os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(errs...)
}
