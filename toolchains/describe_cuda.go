package toolchains

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// NVIDIA's installers, conda, Debian and pip each keep headers and libraries in other folders below a root.
var (
	headerDirs  = []string{"include", "targets/*/include", "include/*-linux-gnu", "."}
	libraryDirs = []string{"lib64", "targets/*/lib", "lib/*-linux-gnu", "lib", "lib/x64", "."}

	gccLimit    = regexp.MustCompile(`(?m)^#if __GNUC__ > (\d+)(?: \|\| \(__GNUC__ == \d+ && __GNUC_MINOR__ > (\d+)\))?\s*$`)
	clangLimit  = regexp.MustCompile(`__clang_major__ (>=?) (\d+)`)
	nvccRelease = regexp.MustCompile(`release (\d+\.\d+)`)
)

// dirWith returns the first of dirs below root that holds a file matching name.
func dirWith(root string, dirs []string, name string) string {
	for _, dir := range dirs {
		if matches := glob(root, dir, name); len(matches) > 0 {
			return filepath.Dir(matches[0])
		}
	}
	return ""
}

func readText(elem ...string) string {
	content, _ := os.ReadFile(filepath.Join(elem...))
	return string(content)
}

func describeCUDA(ctx context.Context, root string) (Tool, error) {
	tool := Tool{Kind: CUDA, Path: root, Headers: dirWith(root, headerDirs, "cuda.h"), Libraries: dirWith(root, libraryDirs, "*cudart*")}
	nvcc := glob(root, "bin", "nvcc*")
	if tool.Libraries == "" || len(nvcc) == 0 {
		return Tool{}, errors.New("it has no bin/nvcc and cudart library")
	}
	if number, err := strconv.Atoi(macroVersion(readText(tool.Headers, "cuda.h"), "CUDA_VERSION")); err == nil {
		tool.Version = fmt.Sprintf("%d.%d", number/1000, number%1000/10)
	} else if out, _ := proc.Ask(ctx, nvcc[0], "--version"); nvccRelease.MatchString(out) {
		tool.Version = nvccRelease.FindStringSubmatch(out)[1]
	} else if runtimes := glob(tool.Libraries, "libcudart.so.*.*"); len(runtimes) > 0 {
		tool.Version = version.Cut(version.Find(filepath.Base(runtimes[0])), 2)
	} else {
		return Tool{}, errors.New("neither cuda.h nor nvcc gives its version")
	}
	limits := readText(tool.Headers, "crt", "host_config.h") + readText(tool.Headers, "host_config.h")
	if limit := gccLimit.FindStringSubmatch(limits); limit != nil {
		tool.NewestGCC = strings.TrimSuffix(limit[1]+"."+limit[2], ".")
	}
	if limit := clangLimit.FindStringSubmatch(limits); limit != nil {
		tool.NewestClang = strconv.Itoa(version.Part(limit[2], 0) - (len(limit[1]) - 1))
	}
	if listed, err := proc.Ask(ctx, nvcc[0], "--list-gpu-arch"); err == nil {
		tool.Targets = regexp.MustCompile(`compute_\d+`).FindAllString(listed, -1)
	}
	tool.Math = dirWith(root, append(libraryDirs, "../lib/*-linux-gnu"), "*cublas*") != ""
	return tool, nil
}

// describeLibrary describes cuDNN or NCCL.
func describeLibrary(kind Kind, root string) (Tool, error) {
	name, macro := string(kind), strings.ToUpper(string(kind))
	tool := Tool{Kind: kind, Path: root, Headers: dirWith(root, headerDirs, name+".h"), Libraries: dirWith(root, libraryDirs, "lib"+name+".so*")}
	if dlls := slices.Concat(glob(root, "bin", name+"64_*.dll"), glob(root, "bin/*", name+"64_*.dll")); len(dlls) > 0 {
		// People copy only the DLL, whose name has the major number.
		_, major, _ := strings.Cut(filepath.Base(dlls[0]), "64_")
		headers := readText(tool.Headers, name+"_version.h") + readText(tool.Headers, name+".h")
		tool.Libraries, tool.Version = filepath.Dir(dlls[0]), version.Cut(major, 1)
		if full := macroVersion(headers, macro+"_MAJOR", macro+"_MINOR", macro+"_PATCH(?:LEVEL)?"); version.In(full, tool.Version) {
			tool.Version = full
		}
		return tool, nil
	}
	if tool.Headers == "" || tool.Libraries == "" {
		return Tool{}, fmt.Errorf("it has no %s.h and lib%[1]s.so", name)
	}
	headers := readText(tool.Headers, name+"_version.h") + readText(tool.Headers, name+".h")
	tool.Version = macroVersion(headers, macro+"_MAJOR", macro+"_MINOR", macro+"_PATCH(?:LEVEL)?")
	files := glob(tool.Libraries, "lib"+name+".so*")
	_, inName, _ := strings.Cut(filepath.Base(files[len(files)-1]), ".so.")
	tool.Version = cmp.Or(tool.Version, inName)
	if tool.Version == "" {
		return Tool{}, errors.New("neither its header nor its library gives a version")
	}
	if inName != "" && version.Part(inName, 0) != version.Part(tool.Version, 0) && len(glob(tool.Libraries, "lib"+name+".so."+version.Cut(tool.Version, 1)+"*")) == 0 {
		return Tool{}, fmt.Errorf("its header is of version %s and its library of %s", tool.Version, inName)
	}
	return tool, nil
}
