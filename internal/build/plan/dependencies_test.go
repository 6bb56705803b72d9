package plan

import (
	"testing"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/format/lock"
)

// withAbseil returns a tree that patches its Abseil through an attribute of this type.
func withAbseil(t *testing.T, attribute, value string) fstest.MapFS {
	files := testtrees.FS(t, "2.19")
	const header = "absl/container/internal/container_memory.h"
	for name, text := range map[string]string{
		"WORKSPACE": `workspace(name = "org_tensorflow")
archive = repository_rule(attrs = {"patch_file": attr.` + attribute + `()})
archive(name = "com_google_absl", urls = ["https://example.com/absl.zip"], patch_file = ` + value + `)
archive(name = "eigen_archive", urls = ["https://example.com/eigen.zip"])
`,
		"third_party/absl.patch":                                              "--- a/" + header + "\n+++ b/" + header + "\n@@ -1 +1,2 @@\n+// the tree's\n #include <cstddef>\n",
		"downloads/com_google_absl/" + header:                                 "#include <cstddef>\n",
		"downloads/eigen_archive/Eigen/src/Core/arch/AVX512/PacketMathFP16.h": "static_cast<_Float16>(from)",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestAKnownFixBecomesAPatchAfterTheTrees(t *testing.T) {
	const ours = `"@org_tensorflow//third_party/tfwheel:com_google_absl.patch"`
	const afterTheTrees = "+ // the tree's\n+ #include <cstddef>\n++#include <cstdint>\n"
	listed := withAbseil(t, "string_list", `["//third_party:absl.patch"]`)
	expect(t, describe(t, "gcc=15").plan(t, listed), `["//third_party:absl.patch"] + [`+ours+"]", afterTheTrees, "an edit of @com_google_absl//absl/", "!++// the tree's", "!error ")
	expect(t, describe(t, "gcc=14").plan(t, listed), "!third_party/tfwheel")

	single := withAbseil(t, "label", `"//third_party:absl.patch"`)
	expect(t, describe(t, "gcc=15").plan(t, single), "patch_file = "+ours, "++// the tree's", afterTheTrees, "!error ")
}

func TestAFlagFollowsTheProcessorAndThePinnedEigen(t *testing.T) {
	files := withAbseil(t, "string_list", "[]")
	expect(t, describe(t, "gcc=13 cpu=sapphirerapids").plan(t, files), "--cxxopt=-mno-avx512fp16")
	expect(t, describe(t, "gcc=13 cpu=skylake").plan(t, files), "!-mno-avx512fp16")
	files["downloads/eigen_archive/Eigen/src/Core/arch/AVX512/PacketMathFP16.h"].Data = []byte("bit_cast<_Float16>(from)")
	expect(t, describe(t, "gcc=13 cpu=sapphirerapids").plan(t, files), "!-mno-avx512fp16")
}

func TestAFixThatALockLacksIsLeftOut(t *testing.T) {
	files := withAbseil(t, "string_list", "[]")
	in := describe(t, "gcc=15").inputs(t, files)
	first := Make(in)
	expect(t, first, "edit third_party/tfwheel/com_google_absl.patch", "edit tensorflow/tools/pip_package/utils/tf_wheel.bzl")

	in.Locked = first.Lock()
	if differences := first.Lock().Differences(Make(in).Lock()); len(differences) > 0 {
		t.Errorf("a plan differs from its own lock: %q", differences)
	}
	in.Locked = &lock.Lock{}
	if edits := Make(in).Lock().Edits; len(edits) > 0 {
		t.Errorf("under a lock from before these fixes, the plan edits %v", edits)
	}
}
