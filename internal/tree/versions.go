package tree

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/version"
)

// BazelRange is what a tree says of the Bazel that it takes. Any part may be empty.
type BazelRange struct {
	// Pinned is from .bazelversion, and Used is what the tree's own CI installs.
	Pinned, Used   string
	Oldest, Newest string
}

func (r reader) bazelRange() BazelRange {
	script := r.text("configure.py")
	b := BazelRange{
		Pinned: first(`(?m)^\s*(\d\S*)`, r.text(".bazelversion")),
		Used:   first(`(?m)^BAZEL_VERSION="(\d[^"]*)"`, r.text("tensorflow/tools/ci_build/install/install_bazel.sh")),
		Newest: cmp.Or(first(`_TF_MAX_BAZEL_VERSION = '(\d[^']*)'`, script), first(`check_bazel_version\('[^']*',\s*'(\d[^']*)'`, script)),
	}
	oldest := all(`(?:_TF_MIN_BAZEL_VERSION = |check_bazel_version\(|check_bazel_version_at_least\(|check_version\()["'](\d[^"']*)`,
		script+r.text("WORKSPACE")+r.text("tensorflow/workspace.bzl"))
	b.Oldest = slices.MaxFunc(append(oldest, ""), version.Compare)
	return b
}

// Python is what a tree says of Python.
type Python struct {
	// Hermetic says that Bazel downloads its own Python and packages, for one of the Versions.
	Hermetic bool
	// Versions are those with a requirements lock, or else those that setup.py lists, oldest first.
	Versions []string
	// Packages are what a build that is not hermetic imports, as pip names them.
	Packages []string
	// NumPy is setup.py's requirement, such as ">=1.16.0,<1.19.0".
	NumPy string
}

func (r reader) python() Python {
	var p Python
	locks, _ := fs.Glob(r.FS, "requirements_lock_3_*.txt")
	for _, lock := range locks {
		if minor := first(`_3_(\d+)\.txt`, lock); minor != "" {
			p.Hermetic, p.Versions = true, append(p.Versions, "3."+minor)
		}
	}
	setup := r.text(PipPackage+"/setup.py", PipPackage+"/setup.py.tpl")
	if !p.Hermetic {
		p.Versions = all(`Python :: (\d\.\d+)`, setup)
		p.NumPy = strings.ReplaceAll(first(`['"]numpy\s*([<>=~][\d\s.,<>=!~]*\d)['"]`, setup), " ", "")
		p.Packages = []string{"wheel", "setuptools"}
		if r.has("third_party/py/numpy") {
			p.Packages = append(p.Packages, "numpy")
		}
		for _, name := range []string{"keras_applications", "keras_preprocessing", "opt_einsum", "packaging", "six"} {
			if strings.Contains(setup, "'"+name) {
				p.Packages = append(p.Packages, name)
			}
		}
		if slices.Contains(p.Packages, "packaging") {
			// The API generator of these releases imports it, though the wheel does not require it.
			p.Packages = append(p.Packages, "requests")
		}
	}
	slices.SortFunc(p.Versions, version.Compare)
	return p
}

// CUDA is what a tree says of CUDA.
type CUDA struct {
	// Hermetic says that Bazel downloads CUDA unless it is given a local one.
	Hermetic bool
	// Versions and CuDNNVersions are those that it can download, in full. They are empty where another repository lists them.
	Versions, CuDNNVersions []string
	// Default and DefaultCuDNN are from .bazelrc.
	Default, DefaultCuDNN string
	// NewestMajor and NewestCuDNNMajor are the last for which a tree that is not hermetic has stubs.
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
	return c
}

func newer(a, b string) string { return slices.MaxFunc([]string{a, b}, version.Compare) }
