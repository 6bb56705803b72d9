package toolchains

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// texts are the contents of the files by which tools are known.
var texts = map[string]string{
	"nvcc":            "#!/bin/sh\necho compute_50; echo compute_90\n",
	"cuda.h":          "#define CUDA_VERSION 12040\n",
	"host_config.h":   "#if __GNUC__ > 13\n#if (__clang_major__ >= 18) || (__clang_major__ < 3)\n",
	"cudnn_version.h": "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 3\n#define CUDNN_PATCHLEVEL 0\n",
	"nccl.h":          "#define NCCL_MAJOR 2\n#define NCCL_MINOR 21\n#define NCCL_PATCH 5\n",
}

// lay makes files below root, and links where a name is "link->target".
func lay(t *testing.T, root string, names ...string) {
	t.Helper()
	for _, name := range names {
		name, target, isLink := strings.Cut(name, "->")
		path := filepath.Join(root, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if isLink {
			check(t, os.Symlink(target, path))
		} else {
			check(t, store.WriteFile(path, []byte(texts[filepath.Base(name)]), 0o755))
		}
	}
}

func cudaFiles(bin, include, lib string) []string {
	return []string{bin + "/nvcc", include + "/cuda.h", include + "/crt/host_config.h", lib + "/libcudart.so.12", lib + "/libcublas.so.12"}
}

func cudnnFiles(include, lib string) []string {
	return []string{include + "/cudnn.h", include + "/cudnn_version.h", lib + "/libcudnn.so.9"}
}

func ncclFiles(include, lib string) []string {
	return []string{include + "/nccl.h", lib + "/libnccl.so.2"}
}

func allFiles(bin, include, lib string) [][]string {
	return [][]string{cudaFiles(bin, include, lib), cudnnFiles(include, lib), ncclFiles(include, lib)}
}

// bareMachine returns the root of a machine whose environment points nowhere.
func bareMachine(t *testing.T) string {
	root := t.TempDir()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "TMPDIR" && name != "" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", root)
	return root
}

func TestCUDAIsFoundInEachLayoutAndGivenOneShape(t *testing.T) {
	const target, pip = "targets/x86_64-linux", "env/lib/python3.11/site-packages/nvidia/"
	for name, c := range map[string]struct {
		env   map[string]string
		files [][]string
	}{
		"NVIDIA's installer": {nil, append(allFiles("usr/local/cuda-12.4/bin", "usr/local/cuda-12.4/"+target+"/include", "usr/local/cuda-12.4/"+target+"/lib"),
			[]string{"usr/local/cuda->cuda-12.4", "usr/local/cuda-12.4/include->" + target + "/include", "usr/local/cuda-12.4/lib64->" + target + "/lib"})},
		"CUDA_HOME": {map[string]string{"CUDA_HOME": "sdk"}, allFiles("sdk/bin", "sdk/include", "sdk/lib64")},
		"Debian":    {nil, append(allFiles("usr/bin", "usr/include", "usr/lib/x86_64-linux-gnu"), []string{"usr/include/stdio.h", "usr/lib/cuda/nvvm/libdevice"})},
		"conda": {map[string]string{"CONDA_PREFIX": "env"}, [][]string{
			cudaFiles("env/bin", "env/"+target+"/include", "env/"+target+"/lib"), cudnnFiles("env/include", "env/lib"), ncclFiles("env/include", "env/lib"), {"env/conda-meta/history"},
		}},
		"pip": {map[string]string{"VIRTUAL_ENV": "env"}, [][]string{
			cudaFiles(pip+"cu12/bin", pip+"cu12/include", pip+"cu12/lib"), cudnnFiles(pip+"cudnn/include", pip+"cudnn/lib"), ncclFiles(pip+"nccl/include", pip+"nccl/lib"),
		}},
		"environment modules": {map[string]string{"PATH": "sw/CUDA/bin", "EBROOTCUDNN": "sw/cuDNN", "LD_LIBRARY_PATH": "sw/NCCL/lib"}, [][]string{
			cudaFiles("sw/CUDA/bin", "sw/CUDA/include", "sw/CUDA/lib64"), cudnnFiles("sw/cuDNN/include", "sw/cuDNN/lib"), ncclFiles("sw/NCCL/include", "sw/NCCL/lib"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			root := bareMachine(t)
			for variable, dir := range c.env {
				t.Setenv(variable, filepath.Join(root, dir))
			}
			for _, files := range c.files {
				lay(t, root, files...)
			}
			for kind, want := range map[Kind][]string{
				CUDA:  {"12.4", "bin/nvcc", "include/cuda.h", "include/crt/host_config.h", "lib64/libcudart.so"},
				CuDNN: {"9.3.0", "include/cudnn.h", "lib64/libcudnn.so"}, NCCL: {"2.21.5", "include/nccl.h", "lib/libnccl.so.2"},
			} {
				found := (&Finder{Root: root}).Find(t.Context(), kind)
				if len(found) != 1 || found[0].Version != want[0] {
					t.Fatalf("%s: found %+v", kind, found)
				}
				if cuda := found[0]; kind == CUDA && (cuda.NewestGCC != "13" || cuda.NewestClang != "17" || len(cuda.Targets) != 2 || !cuda.Math) {
					t.Errorf("the toolkit says %+v", cuda)
				}
				view := filepath.Join(t.TempDir(), "view")
				check(t, Toolkit(view, found[0]))
				for _, file := range want[1:] {
					if !exists(view, file) || exists(view, "include/stdio.h") {
						t.Errorf("the view of %s lacks %s, or has the system's headers", kind, file)
					}
				}
			}
		})
	}
}

func TestCuDNNFromItsArchiveKeepsItsLinks(t *testing.T) {
	dir := t.TempDir()
	lay(t, dir, "cuda/lib64/libcudnn.so.5.0.5", "cuda/lib64/libcudnn.so.5->libcudnn.so.5.0.5", "cuda/lib64/libcudnn.so->libcudnn.so.5")
	check(t, store.WriteFile(filepath.Join(dir, "cuda/include/cudnn.h"), []byte("#define CUDNN_MAJOR      5\n#define CUDNN_MINOR      0\n#define CUDNN_PATCHLEVEL 5\n"), 0o444))
	packed, unpacked := filepath.Join(dir, "cudnn.tgz"), filepath.Join(dir, "unpacked")
	check(t, exec.Command("tar", "czf", packed, "-C", dir, "cuda").Run())
	check(t, archive.Unpack(t.Context(), packed, unpacked))
	cudnn, err := At(t.Context(), CuDNN, archive.Top(unpacked))
	check(t, err)
	if target, _ := os.Readlink(filepath.Join(cudnn.Libraries, "libcudnn.so")); cudnn.Version != "5.0.5" || target != "libcudnn.so.5" || !IsToolkit(cudnn, "lib64") {
		t.Errorf("got %+v, with a link to %q", cudnn, target)
	}
}

func TestAWrongPathSaysWhatItLacks(t *testing.T) {
	dir := t.TempDir()
	lay(t, dir, "include/cudnn.h", "include/cudnn_version.h", "lib/libcudnn.so.8", "bin/nvcc")
	for _, c := range []struct {
		kind        Kind
		path, cause string
	}{
		{CuDNN, "", "header is of version 9.3.0 and its library of 8"}, {CUDA, "", "cudart"}, {NCCL, "", "no nccl.h"},
		{GCC, "bin/nvcc", "neither GCC nor clang"}, {Bazel, "bin/nvcc", "no release number"}, {Python, "absent", "does not exist"},
	} {
		if _, err := At(t.Context(), c.kind, filepath.Join(dir, c.path)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s gives %v", c.kind, err)
		}
	}
}

func TestAProbeThatIsCutShortDescribesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if tool, err := At(ctx, SWIG, "/bin/sh"); !errors.Is(err, context.Canceled) {
		t.Errorf("it gives %+v and %v", tool, err)
	}
}

func TestPythonIsFoundInPyenv(t *testing.T) {
	python, err := exec.Command("python3", "-c", "import sys; sys.stdout.write(sys.executable)").Output()
	check(t, err)
	root := bareMachine(t)
	lay(t, root, ".pyenv/versions/mine/bin/python->"+string(python))
	if found := (&Finder{Root: root}).Find(t.Context(), Python); len(found) != 1 || !strings.HasPrefix(found[0].ABI, "cp3") {
		t.Errorf("found %+v", found)
	}
}
