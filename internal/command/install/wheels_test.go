//go:build linux

package install

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/system/host"
	"github.com/tfwheel/tfwheel/internal/tensorflow/prebuilt"
)

// kernelFor returns a kernel that nvcc has compiled for one architecture.
func kernelFor(t *testing.T, architecture string) string {
	dir := t.TempDir()
	source, compiled := filepath.Join(dir, "k.cu"), filepath.Join(dir, "k.cubin")
	must(t, os.WriteFile(source, []byte("__global__ void twice(float *x) { *x *= 2; }"), 0o644))
	run(t, filepath.Join(testtools.CUDA(t), "bin", "nvcc"), "-cubin", "-arch="+architecture, "-o", compiled, source)
	content, err := os.ReadFile(compiled)
	must(t, err)
	return string(content)
}

func TestAFolderIsChosenFromByVersionAndGPU(t *testing.T) {
	dir := t.TempDir()
	// Each file is older than the one before, so the release candidate is the newest.
	for age, build := range []struct{ version, architecture string }{
		{"2.20.0rc0", ""}, {"2.9.0", ""}, {"2.20.0+sm75", "sm_75"}, {"2.20.0+cpu", ""}, {"2.20.0+sm90", "sm_90"},
	} {
		files := map[string]string{"tensorflow/__init__.py": ""}
		if build.architecture != "" {
			files["tensorflow/k.cubin"] = kernelFor(t, build.architecture)
		}
		path := writeWheel(t, dir, "tensorflow", build.version, files)
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)))
	}
	for capability, want := range map[string]string{"": "2.20.0+cpu", "7.5": "2.20.0+sm75", "9.0": "2.20.0+sm90", "6.1": "2.20.0+cpu"} {
		machine := host.Machine{OS: "linux", Arch: "x86_64"}
		if capability != "" {
			machine.GPUs = []host.GPU{{Capability: capability}}
		}
		p, err := Decide(Criteria{What: dir, Criteria: prebuilt.Criteria{Machine: machine, Pythons: []string{"3.11"}}})
		must(t, err)
		if p.Version != want {
			t.Errorf("a GPU of capability %q gets %s, want %s", capability, p.Version, want)
		}
	}
}
