package wheel

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
)

func TestCUDAAgreesWithCuobjdump(t *testing.T) {
	t.Parallel()
	bin, dir := filepath.Join(testtools.CUDA(t), "bin"), t.TempDir()
	nvcc, cuobjdump := filepath.Join(bin, "nvcc"), filepath.Join(bin, "cuobjdump")
	const kernel = "__global__ void twice(float *x) { *x *= 2; }"
	for _, compress := range []string{"-compress=false", "-compress-all"} {
		library := compile(t, dir, "k.cu", kernel, "k.so", nvcc, "-shared", "-Xcompiler=-fPIC", "-cudart=shared", "-Xfatbin="+compress,
			"-gencode=arch=compute_75,code=[sm_75,compute_75]", "-gencode=arch=compute_90a,code=sm_90a")
		dump := run(t, dir, cuobjdump, "k.so")
		same(t, "compressed", strings.Contains(dump, "compressed"), compress == "-compress-all")
		sass := captured(`elf code:\s+=+\s+arch = (\w+)`, dump)
		slices.Sort(sass)
		info := inspected(t, makeWheel(t, linuxTag, files{"demo/k.so": library}))
		sameList(t, "SASS", info.GPU.SASS, strings.Join(slices.Compact(sass), " "))
		sameList(t, "PTX", info.GPU.PTX, "compute_"+strings.Join(captured(`ptx code:\s+=+\s+arch = sm_(\w+)`, dump), " "))
		same(t, "CUDA", info.CUDA, "12")
		same(t, "what was asked", summary(info.Audit([]string{"sm_75", "compute_75", "sm_90"})), "")
		same(t, "more than is there", summary(info.Audit([]string{"sm_75", "sm_80"})), "error gpu-code-missing")
		same(t, "a later GPU", summary(info.Fit(Machine{GPUs: []string{"sm_89"}})), "warning ptx-jit")
	}
	cubin := compile(t, dir, "k.cu", kernel, "k.cubin", nvcc, "-cubin", "-arch=sm_86")
	info := inspected(t, makeWheel(t, "py3-none-any", files{"demo/k.cubin": cubin}))
	sameList(t, "a bare cubin", info.GPU.SASS, "sm_86")
	same(t, "host binaries", len(info.Binaries), 0)
}
