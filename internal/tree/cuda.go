package tree

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/version"
)

// CUDA is what a tree says of CUDA.
type CUDA struct {
	// Hermetic says that Bazel downloads CUDA unless it is given a local one.
	Hermetic bool
	// Versions and CuDNNVersions are those that it can download, in full. They are empty where another repository lists them.
	Versions, CuDNNVersions []string
	// Default and DefaultCuDNN are from .bazelrc.
	Default, DefaultCuDNN string
	// NewestMajor and NewestCuDNNMajor are the last for which a tree that is not hermetic has code.
	NewestMajor, NewestCuDNNMajor string
	// UsesCuDNN is false for a tree that needs only the compiler and the runtime.
	UsesCuDNN bool
	// NamesTargets says that capabilities may be spelled sm_89 and compute_89.
	NamesTargets bool
	// NVCCSwitch says that CUDA_NVCC=1 selects nvcc whatever the host compiler is.
	NVCCSwitch bool
}

func (r reader) cuda(f *Facts) CUDA {
	c := CUDA{
		Hermetic: f.Configure.Reads("HERMETIC_CUDA_VERSION"),
		Default:  f.RC.Value("HERMETIC_CUDA_VERSION", "cuda"), DefaultCuDNN: f.RC.Value("HERMETIC_CUDNN_VERSION", "cuda"),
		NamesTargets: strings.Contains(r.text("configure.py"), "sm_xy"),
	}
	c.UsesCuDNN = c.Hermetic || f.Configure.Reads("CUDNN_INSTALL_PATH") || f.Configure.Reads("TF_CUDNN_VERSION")
	for _, root := range []string{"", "third_party/xla/", "third_party/xla/third_party/tsl/"} {
		dir := root + "third_party/gpus/cuda/hermetic/"
		if table := r.text(dir + "cuda_redist_versions.bzl"); table != "" && c.Versions == nil {
			keys := func(name string) []string {
				return all(`"([\d.]+)":`, first(`(?s)\n`+name+` = \{(.*?)\n\}`, "\n"+table))
			}
			c.Versions, c.CuDNNVersions = keys("CUDA_REDIST_JSON_DICT"), keys("CUDNN_REDIST_JSON_DICT")
			c.NVCCSwitch = strings.Contains(r.text(dir+"cuda_configure.bzl"), "CUDA_NVCC")
		}
	}
	c.NVCCSwitch = c.NVCCSwitch || c.Hermetic && c.Versions == nil
	for _, dir := range []string{"tensorflow/stream_executor/cuda", "tensorflow/compiler/xla/stream_executor/cuda", "tensorflow/tsl/cuda"} {
		stubs, _ := fs.Glob(r.FS, dir+"/cud*.inc")
		for _, stub := range stubs {
			c.NewestMajor = newer(c.NewestMajor, first(`^cuda_(?:runtime_)?(\d+)_`, path.Base(stub)))
			c.NewestCuDNNMajor = newer(c.NewestCuDNNMajor, first(`^cudnn_(\d+)_`, path.Base(stub)))
		}
	}
	for _, dir := range []string{"tensorflow/", "tensorflow/compiler/xla/", "third_party/xla/xla/"} {
		if c.Hermetic {
			break
		}
		// cuDNN 8.9 is 8900, and 9.1 is 90100.
		for _, major := range all(`CUDNN_VERSION >= (\d)\d{3,4}\b`, r.text(dir+"stream_executor/cuda/cuda_dnn.cc")) {
			c.NewestCuDNNMajor = newer(c.NewestCuDNNMajor, major)
		}
	}
	return c
}

func newer(a, b string) string { return slices.MaxFunc([]string{a, b}, version.Compare) }
