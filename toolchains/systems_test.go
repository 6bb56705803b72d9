//go:build linux

package toolchains_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/toolchains"
)

// layOut writes files, given as "path" or "path=content", into a new folder.
func layOut(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, file := range files {
		name, content, _ := strings.Cut(strings.ReplaceAll(file, "$ROOT", root), "=")
		if err := store.WriteFile(filepath.Join(root, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func wantFound(t *testing.T, root string, kind toolchains.Kind, want ...string) {
	t.Helper()
	var got []string
	for _, tool := range (&toolchains.Finder{Root: root}).Find(t.Context(), kind) {
		if path, inside := strings.CutPrefix(tool.Path, root+"/"); inside {
			got = append(got, strings.Join(append([]string{path, tool.Version}, tool.Parts...), " "))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", kind, got, want)
	}
}

func TestROCmIsFoundInEachLayout(t *testing.T) {
	root := layOut(t, "opt/rocm-6.4.1/.info/version=6.4.1-83\n", "opt/rocm-6.4.1/bin/hipcc", "opt/rocm-6.4.1/lib/libMIOpen.so.1",
		"opt/rocm-3.5.1/.info/version=3.5.1-34\n", "opt/rocm-3.5.1/hip/bin/hipcc", "opt/rocm-3.5.1/rccl/lib/librccl.so", "opt/rocm-5.0.0/.info/version=5.0.0")
	if err := os.Symlink("rocm-6.4.1", filepath.Join(root, "opt", "rocm")); err != nil {
		t.Fatal(err)
	}
	wantFound(t, root, toolchains.ROCm, "opt/rocm 6.4.1 hipcc MIOpen", "opt/rocm-3.5.1 3.5.1 hipcc rccl")

	lacking, _ := toolchains.LacksOfROCm(toolchains.Tool{Version: "3.5.1", Parts: []string{"amdhip64", "rocblas", "hiprand", "hipsparse"}})
	if !slices.Equal(lacking, []string{"libMIOpen.so", "librccl.so"}) {
		t.Errorf("a ROCm 3.5 lacks %v", lacking)
	}
}

func TestChipsAsPeopleNameThem(t *testing.T) {
	for typed, want := range map[string]string{
		"gfx906": "gfx906", "GFX90A:xnack-": "gfx90a:xnack-", "1100": "gfx1100", "Radeon VII": "gfx906", "Radeon RX 580 Series": "gfx803", "Fiji": "gfx803",
		"RX Vega 64": "gfx900", "AMD Instinct MI300X": "gfx942", "AMD Radeon PRO W6800": "gfx1030", "RX 6700 XT 12GB": "gfx1031", "sm_89": "", "gfx9": "", "": "",
	} {
		if got, err := toolchains.ParseGFX(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}

func TestWindowsToolsAreFoundWhereTheirInstallersPutThem(t *testing.T) {
	const toolkits = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/"
	root := layOut(t,
		"x86/Microsoft Visual Studio/Installer/vswhere.exe=#!/bin/sh\n[ \"$2\" = '*' ] && printf '%s\\r\\n' '$ROOT/D/Build Tools' '$ROOT/D/No C++'",
		"D/Build Tools/VC/Tools/MSVC/14.16.27023/bin/Hostx64/x64/cl.exe", "D/Build Tools/VC/Tools/MSVC/14.29.30133/bin/Hostx64/x64/cl.exe", "D/No C++/VC/readme",
		"msys64/usr/bin/bash.exe", "msys64/usr/bin/patch.exe", "msys64/var/lib/pacman/local/msys2-runtime-3.5.4-2/desc",
		toolkits+"v9.2/bin/nvcc.exe", toolkits+"v9.2/lib/x64/cudart.lib", toolkits+"v9.2/include/cuda.h=#define CUDA_VERSION 9020",
		toolkits+"v11.2/bin/nvcc.exe", toolkits+"v11.2/lib/x64/cudart.lib", toolkits+"v11.2/include/cuda.h=#define CUDA_VERSION 11020", toolkits+"v11.2/bin/cudnn64_8.dll",
		"tools/cuda/bin/cudnn64_7.dll", "tools/cuda/include/cudnn.h=#define CUDNN_MAJOR 7\n#define CUDNN_MINOR 1\n#define CUDNN_PATCHLEVEL 4")
	t.Setenv("SystemDrive", root)
	t.Setenv("ProgramFiles", filepath.Join(root, "Program Files"))
	t.Setenv("ProgramFiles(x86)", filepath.Join(root, "x86"))
	wantFound(t, root, toolchains.MSVC, "D/Build Tools/VC 14.29.30133")
	wantFound(t, root, toolchains.MSYS2, "msys64 3.5.4 patch")
	wantFound(t, root, toolchains.CUDA, toolkits+"v11.2 11.2", toolkits+"v9.2 9.2")
	wantFound(t, root, toolchains.CuDNN, toolkits+"v11.2 8", "tools/cuda 7.1.4")
}

func TestAMacsToolsMustWork(t *testing.T) {
	gnu := (&toolchains.Finder{}).Find(t.Context(), toolchains.Realpath)
	if len(gnu) == 0 {
		t.Fatal("this machine's own realpath is not taken for GNU's")
	}
	root := layOut(t, "Applications/Xcode.app/Contents/Developer/readme", "Library/Developer/CommandLineTools/readme",
		"bin/xcode-select=#!/bin/sh\necho $ROOT/Applications/Xcode.app/Contents/Developer",
		`bin/xcrun=#!/bin/sh
case $DEVELOPER_DIR:$1 in
  *Xcode.app*) echo 'You have not agreed to the Xcode license agreements.' >&2; exit 69 ;;
  *:clang) echo 'Apple clang version 15.0.0 (clang-1500.3.9.4)' ;;
  *) echo $DEVELOPER_DIR/SDKs/MacOSX.sdk ;;
esac`,
		"bin/realpath=#!/bin/sh\necho 'realpath: illegal option -- -' >&2; exit 1", "opt/homebrew/bin/grealpath=#!/bin/sh\nexec "+gnu[0].Path+` "$@"`)
	t.Setenv("PATH", filepath.Join(root, "bin"))
	wantFound(t, root, toolchains.Xcode, "Library/Developer/CommandLineTools 15.0.0")
	wantFound(t, root, toolchains.Realpath, "opt/homebrew/bin/grealpath "+gnu[0].Version)
}
