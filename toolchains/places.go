package toolchains

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var programNames = map[Kind]*regexp.Regexp{
	Bazel:  regexp.MustCompile(`^bazel(-\d[\d.]*\w?(-linux-\w+)?)?(\.exe)?$`),
	Python: regexp.MustCompile(`^python(\d(\.\d+)?)?(\.exe)?$`),
	GCC:    regexp.MustCompile(`^(\w+-conda\w*-linux-gnu-)?gcc(-\d[\d.]*)?$`),
	Clang:  regexp.MustCompile(`^clang(-\d[\d.]*)?$`),
	Conda:  regexp.MustCompile(`^(micromamba|mamba|conda)(\.exe)?$`),
}

// places lists the paths at which a tool of this kind may be, the likeliest first.
func (f *Finder) places(ctx context.Context, kind Kind) []string {
	path := filepath.SplitList(os.Getenv("PATH"))
	return append(f.commonPlaces(ctx, kind, slices.Clone(path)), windowsPlaces(ctx, kind, path)...)
}

func (f *Finder) system(pattern string) []string {
	return glob(f.Root+string(filepath.Separator), pattern)
}

func (f *Finder) commonPlaces(ctx context.Context, kind Kind, path []string) []string {
	home, _ := os.UserHomeDir()
	system := f.system
	switch kind {
	case ROCm:
		return slices.Concat(variables("ROCM_PATH", "ROCM_HOME", "EBROOTROCM"), system("opt/rocm"), system("opt/rocm-*"),
			roots(programs(path, regexp.MustCompile(`^hipcc$`))), system("usr"))
	case Xcode:
		return f.xcodePlaces(ctx)
	case Realpath:
		return slices.Concat(programs(path, regexp.MustCompile(`^g?realpath$`)), system("opt/*/bin/grealpath"), system("usr/local/bin/grealpath"))
	case MSVC, MSYS2:
		return nil
	case CUDA:
		return slices.Concat(variables("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_TOOLKIT_PATH", "EBROOTCUDA"),
			roots(programs(path, regexp.MustCompile(`^nvcc(\.exe)?$`))), variables("CONDA_PREFIX"),
			system("usr/local/cuda*"), system("opt/cuda*"), system("usr"), pipPackages("cu1?"))
	case CuDNN, NCCL:
		name := strings.ToUpper(string(kind))
		var loaded []string
		for _, dir := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
			loaded = append(loaded, filepath.Dir(dir))
		}
		return slices.Concat(variables(name+"_HOME", name+"_PATH", name+"_ROOT", name+"_INSTALL_PATH", "EBROOT"+name),
			loaded, f.places(ctx, CUDA), pipPackages(string(kind)))
	case JDK:
		return slices.Concat(variables("JAVA_HOME", "EBROOTJAVA"), system("usr/lib/jvm/*"))
	case Python:
		// A pyenv shim is slow, and stands for one of the versions listed here anyway. The python.exe in WindowsApps opens a shop.
		path = slices.DeleteFunc(path, func(dir string) bool { return filepath.Base(dir) == "shims" || filepath.Base(dir) == "WindowsApps" })
		pyenv := cmp.Or(cmp.Or(variables("PYENV_ROOT")...), filepath.Join(home, ".pyenv"))
		return slices.Concat(programs(path, programNames[kind]), glob(pyenv, "versions/*/bin/python"))
	case GCC, Clang:
		return slices.Concat(variables("CC"), programs(path, programNames[kind]),
			system("usr/lib/llvm-*/bin/"+string(kind)), system("opt/rh/*/root/usr/bin/"+string(kind)))
	case Conda:
		// micromamba sorts last by name, and is the quickest.
		clients := programs(path, programNames[kind])
		slices.SortStableFunc(clients, func(a, b string) int { return len(filepath.Base(b)) - len(filepath.Base(a)) })
		return append(clients, variables("MAMBA_EXE", "CONDA_EXE")...)
	case Bazel:
		return programs(path, programNames[kind])
	}
	return programs(path, regexp.MustCompile(`^`+regexp.QuoteMeta(string(kind))+`(\.exe)?$`))
}

func variables(names ...string) []string {
	var values []string
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func programs(dirs []string, name *regexp.Regexp) []string {
	var found []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name.MatchString(entry.Name()) {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found
}

// roots returns the folder above each program's bin.
func roots(programs []string) []string {
	dirs := make([]string, len(programs))
	for i, program := range programs {
		dirs[i] = filepath.Dir(filepath.Dir(program))
	}
	return dirs
}

// pipPackages finds NVIDIA's pip packages in the environments at hand.
func pipPackages(name string) []string {
	home, _ := os.UserHomeDir()
	pythons := programs(filepath.SplitList(os.Getenv("PATH")), programNames[Python])
	var found []string
	for _, prefix := range slices.Concat(variables("VIRTUAL_ENV", "CONDA_PREFIX"), roots(pythons), []string{filepath.Join(home, ".local")}) {
		found = append(found, glob(prefix, "lib/python*/*-packages/nvidia", name)...)
	}
	return found
}

func condaPrefix(path string) string {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(dir, "conda-meta") {
			return dir
		}
	}
	return ""
}

func isVirtualEnvironment(python string) bool {
	return exists(filepath.Dir(python), "..", "pyvenv.cfg")
}

func exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

// glob matches a pattern below dir, whose own name is taken literally.
func glob(dir string, pattern ...string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), filepath.ToSlash(filepath.Join(pattern...)))
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}
