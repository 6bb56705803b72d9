package tree

import (
	"io/fs"
	"strings"
)

// Rules is the repository from which recent trees load their C++ compiler and their CUDA.
const Rules = "rules_ml_toolchain"

const compilersInRules = "cc/deps/cc_toolchain_deps.bzl"

// OwnCompiler is the compiler that a tree downloads. It is empty until [Facts.ReadRules] has been called.
type OwnCompiler struct {
	// Clang is the release that it takes unasked, and Clangs all that LLVM_VERSION can name, oldest first.
	Clang  string
	Clangs []string
	// Glibc is that of its sysroot.
	Glibc string
}

// FilesInRules returns the files of [Rules] that have facts of this tree.
func (f *Facts) FilesInRules() (paths []string) {
	if f.HermeticCC {
		paths = append(paths, compilersInRules)
	}
	if f.CUDA.ListInRules != "" {
		paths = append(paths, f.CUDA.ListInRules)
	}
	return paths
}

// ReadRules adds what the tree loads from its pinned [Rules], for Linux on a processor such as x86_64.
func (f *Facts) ReadRules(files fs.FS, processor string) {
	r := reader{files}
	if f.CUDA.ListInRules != "" {
		f.CUDA.readList(r.text(f.CUDA.ListInRules))
	}
	compilers := r.text(compilersInRules)
	f.OwnCompiler = OwnCompiler{
		Clang:  first(`name = "llvm_linux_`+processor+`",\s+default_version = "(\d+)"`, compilers),
		Clangs: all(`"@llvm(\d+)_linux_`+processor+`//:all":`, compilers),
		Glibc:  strings.Replace(first(`name = "sysroot_linux_`+processor+`",\s+default_dist = "linux_glibc_(\w+)"`, compilers), "_", ".", 1),
	}
}
