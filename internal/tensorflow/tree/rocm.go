package tree

import (
	"slices"
	"strings"
)

// ROCm is what a tree says of AMD's GPUs.
type ROCm struct {
	Supported bool
	// Libraries are those that its build looks for, such as MIOpen.
	Libraries []string
	// Targets are the chips that it uses at run time; it ignores any other. They are empty if it has no such list.
	Targets []string
	// OldLayout says that it calls hip/bin/hipcc, which ROCm 6 no longer has.
	OldLayout bool
	// TakesClang and TakesGCC say which host compilers its --config=rocm works with. That of AMD's fork names clang.
	TakesClang, TakesGCC bool
	// NeedsLLD says that the config links with lld, as that of AMD's fork does.
	NeedsLLD bool
}

func (r reader) rocm(f *Facts) ROCm {
	gpus := func(name string) string {
		return r.text("third_party/gpus/"+name, "third_party/xla/third_party/gpus/"+name, "third_party/xla/third_party/tsl/third_party/gpus/"+name)
	}
	rules := gpus("rocm_configure.bzl")
	c := ROCm{
		Supported:  f.Configure.Reads("TF_NEED_ROCM") && f.RC.Has("rocm"),
		Libraries:  slices.Concat(all(`\("(\w+)", `, rules), all(`def _find_(\w+)_config`, gpus("find_rocm_config.py")), []string{"amdhip64"}),
		OldLayout:  strings.Contains(rules, `"/hip/bin/hipcc"`),
		TakesClang: strings.Contains(rules, "TF_ROCM_CLANG"),
		NeedsLLD:   f.RC.Value("-fuse-ld", "rocm") == "lld",
	}
	c.TakesGCC = !c.TakesClang || strings.Contains(rules, "GCC_HOST_COMPILER_PATH") && f.RC.Value("TF_ROCM_CLANG", "rocm") != "1"
	for _, dir := range []string{"tensorflow/", "tensorflow/compiler/xla/", "third_party/xla/xla/"} {
		for _, name := range []string{"stream_executor/device_description.h", "stream_executor/rocm/rocm_compute_capability.h"} {
			list := first(`(?:kSupportedGfxVersions\[\]\s*=?|supported_gfx_versions\(\)\s*\{\s*return)\s*\{([^}]*)\}`, r.text(dir+name))
			c.Targets = slices.Concat(c.Targets, all(`"(gfx\w+)"`, list))
		}
	}
	return c
}
