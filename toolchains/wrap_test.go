package toolchains

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

func TestAWrappedCompilerOwnsTheHeadersAndBringsItsBinutils(t *testing.T) {
	path, err := exec.LookPath("gcc")
	check(t, err)
	gcc, err := At(t.Context(), GCC, path)
	check(t, err)
	dir := t.TempDir()
	headers := filepath.Join(dir, "with space")
	lay(t, headers, "cuda.h")
	wrapper, err := Wrap(filepath.Join(dir, "wrapped"), gcc, headers)
	check(t, err)
	if wrapped, err := At(t.Context(), GCC, wrapper); err != nil || wrapped.Version != gcc.Version || wrapped.Glibc == "" {
		t.Errorf("the wrapper is %+v, %v", wrapped, err)
	}
	// This listing is where Bazel learns a compiler's own folders.
	if listed, _ := exec.Command(wrapper, "-E", "-xc++", "-", "-v").CombinedOutput(); !strings.Contains(string(listed), "\n "+headers+"\n") {
		t.Errorf("the folder is not listed:\n%s", listed)
	}
	check(t, store.WriteFile(filepath.Join(dir, "main.cc"), []byte("#include <cuda.h>\n#include <cstdio>\nint main() { std::printf(\"%d\", CUDA_VERSION); }\n"), 0o644))
	compile := exec.Command(filepath.Join(filepath.Dir(wrapper), "g++"), "main.cc", "-o", "main")
	compile.Dir, compile.Env, compile.Stderr = dir, []string{"PATH=" + filepath.Dir(wrapper)}, t.Output()
	check(t, compile.Run())
	if out, err := exec.Command(filepath.Join(dir, "main")).Output(); string(out) != "12040" {
		t.Errorf("the program prints %q, %v", out, err)
	}
}
