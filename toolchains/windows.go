package toolchains

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// below matches a pattern under each folder that the variables name. Only Windows sets these.
func below(pattern string, names ...string) (found []string) {
	for _, dir := range variables(names...) {
		found = append(found, glob(dir+string(filepath.Separator), pattern)...)
	}
	return found
}

// windowsPlaces lists where Windows' installers put a tool.
func windowsPlaces(ctx context.Context, kind Kind, path []string) (places []string) {
	holding := func(pattern string) (dirs []string) {
		for _, dir := range path {
			for _, file := range glob(dir, pattern) {
				dirs = append(dirs, filepath.Dir(filepath.Dir(file)))
			}
		}
		return dirs
	}
	switch kind {
	case Python:
		return slices.Concat(below("Programs/Python/Python*/python.exe", "LOCALAPPDATA"), below("Python*/python.exe", "ProgramFiles", "SystemDrive"))
	case CUDA:
		for _, variable := range os.Environ() {
			if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CUDA_PATH_V") {
				places = append(places, value)
			}
		}
		return append(places, below("NVIDIA GPU Computing Toolkit/CUDA/v*", "ProgramFiles")...)
	case CuDNN:
		return slices.Concat(holding("cudnn64_*.dll"), below("NVIDIA/CUDNN/v*", "ProgramFiles"), below("tools/cuda", "SystemDrive"))
	case MSVC:
		places = variables("BAZEL_VC", "VCINSTALLDIR")
		for _, vswhere := range below("Microsoft Visual Studio/Installer/vswhere.exe", "ProgramFiles(x86)") {
			// Without -products, it leaves out the Build Tools.
			listed, _ := proc.Ask(ctx, vswhere, "-products", "*", "-utf8", "-property", "installationPath")
			for line := range strings.Lines(listed) {
				places = append(places, filepath.Join(strings.TrimSpace(line), "VC"))
			}
		}
		return append(places, below("Microsoft Visual Studio/*/*/VC", "ProgramFiles", "ProgramFiles(x86)")...)
	case MSYS2:
		for _, usr := range append(roots(variables("BAZEL_SH")), holding("msys-2.0.dll")...) {
			places = append(places, filepath.Dir(usr))
		}
		return slices.Concat(places, below("msys64", "SystemDrive"), below("tools/msys64", "SystemDrive"))
	}
	return nil
}

// describeMSVC describes a Visual Studio's VC folder by its newest toolset, which is the one that Bazel takes.
func describeMSVC(vc string) (Tool, error) {
	tool := Tool{Kind: MSVC, Path: vc}
	for _, toolset := range glob(vc, "Tools/MSVC/*") {
		if len(glob(toolset, "bin/Host*/*/cl.exe")) > 0 && version.AtLeast(filepath.Base(toolset), tool.Version) {
			tool.Version = filepath.Base(toolset)
		}
	}
	if tool.Version == "" {
		return Tool{}, errors.New("it has no cl.exe under Tools/MSVC")
	}
	return tool, nil
}

// MSYS2Programs are what a build calls in MSYS2 besides bash. Each has a package of its own name.
var MSYS2Programs = []string{"patch", "unzip"}

func describeMSYS2(root string) (Tool, error) {
	if !exists(root, "usr", "bin", "bash.exe") {
		return Tool{}, errors.New("it has no usr/bin/bash.exe")
	}
	tool := Tool{Kind: MSYS2, Path: root}
	for _, program := range MSYS2Programs {
		if exists(root, "usr", "bin", program+".exe") {
			tool.Parts = append(tool.Parts, program)
		}
	}
	for _, runtime := range glob(root, "var/lib/pacman/local/msys2-runtime-[0-9]*") {
		tool.Version = version.Find(filepath.Base(runtime))
	}
	return tool, nil
}
