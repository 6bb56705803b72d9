package tree

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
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
	// ListInRules is the file of the repository [Rules] that lists the versions, for a tree that loads them from there.
	ListInRules string
	// PackagedMajors are the CUDA series for which the packaging knows NVIDIA's pip packages. They are empty where it takes any.
	PackagedMajors []string
	// TwoDigitTargets says that the tree rejects sm_100 and later, and Variants that it takes one such as sm_90a.
	TwoDigitTargets, Variants bool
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
	if dir := first(`"@`+Rules+`//([\w/]+):cuda_configure\.bzl"`, r.text("WORKSPACE.bazel", "WORKSPACE")); dir != "" {
		// Such a tree may still carry a list that nothing loads.
		c.ListInRules = dir + "/cuda_redist_versions.bzl"
	}
	for _, root := range []string{"", "third_party/xla/", "third_party/xla/third_party/tsl/"} {
		dir := root + "third_party/gpus/cuda/hermetic/"
		if list := r.text(dir + "cuda_redist_versions.bzl"); list != "" && c.Versions == nil && c.ListInRules == "" {
			c.readList(list)
			c.NVCCSwitch = strings.Contains(r.text(dir+"cuda_configure.bzl"), "CUDA_NVCC")
		}
	}
	packaging := r.text("third_party/xla/third_party/py/setup_py_nvidia_dependencies_util.py")
	c.PackagedMajors = all(`"(\d+)": \{`, first(`nvidia_wheel_versions = (\{.*)`, packaging))
	rules := r.text("third_party/gpus/cuda_configure.bzl")
	c.TwoDigitTargets = !c.Hermetic && strings.Contains(rules, "len(prefix) + 2")
	c.Variants = !c.TwoDigitTargets || strings.Contains(rules, `"90a"`)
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

func (c *CUDA) readList(list string) {
	keys := func(name string) []string {
		return all(`"([\d.]+)":`, first(`(?s)\n`+name+` = \{(.*?)\n\}`, "\n"+list))
	}
	c.Versions, c.CuDNNVersions = keys("CUDA_REDIST_JSON_DICT"), keys("CUDNN_REDIST_JSON_DICT")
}

func newer(a, b string) string { return slices.MaxFunc([]string{a, b}, version.Compare) }
