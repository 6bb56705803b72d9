package tree

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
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
	// Packages are what the build imports from outside Bazel, as pip names them.
	Packages []string
	// NumPy is setup.py's requirement, such as ">=1.16.0,<1.19.0".
	NumPy string
	// Conditional are further requirements of such a build, each with the marker of the Pythons that need it.
	Conditional []string
}

func (r reader) python(wheelTarget string) Python {
	var p Python
	locks, _ := fs.Glob(r.FS, "requirements_lock_3_*.txt")
	for _, lock := range locks {
		if minor := first(`_3_(\d+)\.txt`, lock); minor != "" {
			p.Hermetic, p.Versions = true, append(p.Versions, "3."+minor)
		}
	}
	setup := r.text(PipPackage+"/setup.py", PipPackage+"/setup.py.tpl")
	// The packaging script runs outside Bazel, and so with the build's own Python even where the rest is hermetic.
	if !p.Hermetic || wheelTarget != "wheel" {
		p.Packages = []string{"wheel", "setuptools"}
	}
	if !p.Hermetic {
		p.Versions = all(`Python :: (\d\.\d+)`, setup)
		p.NumPy = strings.ReplaceAll(first(`['"]numpy\s*([<>=~][\d\s.,<>=!~]*\d)['"]`, setup), " ", "")
		p.Conditional = all(`'(numpy\b[^';\n]*;[^'\n]*)'`, setup)
		// The API generator imports the package, and with it Python 2's backports.
		for _, name := range []string{"enum34", "mock"} {
			if strings.Contains(setup, "'"+name) && r.has("tensorflow/api_template.__init__.py") {
				p.Conditional = append(p.Conditional, name+`; python_version < "3"`)
			}
		}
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
