package plan

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/system/host"
	"github.com/tfwheel/tfwheel/toolchains"
)

// withROCm installs a ROCm that lacks some parts, and asks for a build with it.
func (s *setup) withROCm(release, gfx string, lacks ...string) *setup {
	parts := slices.DeleteFunc([]string{"hipcc", "amdhip64", "rocblas", "MIOpen", "rccl", "hipfft"}, func(part string) bool { return slices.Contains(lacks, part) })
	s.tools = append(s.tools, tool{Kind: toolchains.ROCm, Version: release, Path: "/opt/rocm", Parts: parts})
	s.recipe.ROCm = &recipe.ROCm{GFX: recipe.SplitVersions(gfx)}
	return s
}

func (s *setup) with(change func(*setup)) *setup {
	change(s)
	return s
}

func cards(targets ...string) func(*setup) {
	return func(s *setup) {
		for _, gfx := range targets {
			s.machine.AMDGPUs = append(s.machine.AMDGPUs, host.AMDGPU{GFX: gfx})
		}
	}
}

type planCase struct {
	tree  fstest.MapFS
	setup *setup
	want  []string
}

func expectEach(t *testing.T, cases map[string]planCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expect(t, c.setup.plan(t, c.tree), c.want...) })
	}
}

func TestROCmPlans(t *testing.T) {
	old, current, fork := testtrees.FS(t, "2.14"), testtrees.FS(t, "2.19"), testtrees.FS(t, "2.19")
	fork[".bazelrc"].Data = append(fork[".bazelrc"].Data, "build:rocm --action_env=TF_ROCM_CLANG=\"1\" --action_env=CLANG_COMPILER_PATH=/usr/lib/llvm-18/bin/clang\n"+
		"build:rocm --linkopt=\"-fuse-ld=lld\" --repo_env=CC=/usr/lib/llvm-18/bin/clang --repo_env=BAZEL_COMPILER=/usr/lib/llvm-18/bin/clang\n"...)
	noLLD := func(s *setup) { s.tools[0].LLD = "" }
	both := func() *setup { return describe(t, "+gcc=11.4 +clang=18.1") }
	expectEach(t, map[string]planCase{
		"upstream 2.14": {old, both().withROCm("5.7.1", "gfx906,gfx1030"), []string{
			"answer TF_NEED_ROCM=1", "answer TF_NEED_CUDA=0", "answer TF_NEED_CLANG=0", "answer ROCM_PATH=/opt/rocm", "--config=rocm",
			"--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx906,gfx1030", "--repo_env=GCC_HOST_COMPILER_PATH=/opt/gcc-11.4", "!error ", "!warning ",
		}},
		"upstream 2.19":                      {current, both().withROCm("7.0.2", "gfx1201"), []string{"tool gcc 11.4", "!error ", "!warning "}},
		"AMD's fork":                         {fork, both().withROCm("7.0.2", "gfx942"), []string{"tool clang 18.1", "--action_env=CLANG_COMPILER_PATH=/opt/clang-18.1", "!error "}},
		"GCC on the fork":                    {fork, describe(t, "gcc=12.2").withROCm("7.0.2", "gfx942"), []string{"error compiler-unsupported"}},
		"clang on 2.14":                      {old, describe(t, "clang=16").withROCm("5.7.1", "gfx906"), []string{"error compiler-unsupported"}},
		"ROCm 6 on 2.14":                     {old, both().withROCm("6.2.4", "gfx90a"), []string{"error rocm-unsupported", "hip/bin/hipcc"}},
		"an odd pair":                        {current, both().withROCm("6.0.2", "gfx90a"), []string{"warning rocm-unsupported", "!error "}},
		"no ROCm build":                      {testtrees.FS(t, "1.0"), both().withROCm("5.7.1", "gfx906"), []string{"error rocm-unsupported"}},
		"no RCCL":                            {old, both().withROCm("5.7.1", "gfx906", "rccl"), []string{"error library-missing", "lacks librccl.so, which"}},
		"no hipcc":                           {old, both().withROCm("5.7.1", "gfx906", "hipcc"), []string{"error toolchain-missing", "no hipcc"}},
		"no hipFFT":                          {current, both().withROCm("7.0.2", "gfx942", "hipfft"), []string{"error library-missing", "lacks libhipfft.so, which"}},
		"the fork's own compiler paths":      {fork, both().withROCm("7.0.2", "gfx942"), []string{"--repo_env=BAZEL_COMPILER=/opt/clang-18.1"}},
		"a clang with no lld is passed over": {fork, both().withROCm("7.0.2", "gfx942").with(noLLD), []string{"!/opt/clang-18.1", "!error "}},
		"or refused, if it is named": {fork, both().withROCm("7.0.2", "gfx942").with(noLLD).with(func(s *setup) { s.recipe.Compiler.Path = s.tools[0].Path }),
			[]string{"error toolchain-missing", "links with lld"}},
		"another ROCm": {old, both().withROCm("5.7.1", "gfx906").with(func(s *setup) { s.recipe.ROCm.Version = "5.4" }),
			[]string{"error toolchain-missing", "answer ROCM_PATH=<rocm-5.4>"}},
		"a chip that the tree ignores": {old, both().withROCm("5.7.1", "gfx803"), []string{"error gfx-unsupported", "would ignore a gfx803"}},
		"a chip that AMD dropped":      {current, both().withROCm("7.0.2", "gfx906"), []string{"warning gfx-unsupported", "!error "}},
		"a chip after its ROCm":        {current, both().withROCm("6.2.4", "gfx1201"), []string{"error gfx-unsupported"}},
		"this machine's card":          {current, both().withROCm("7.0.2", "").with(cards("gfx1036", "gfx1100")), []string{"TARGETS=gfx1100\n", "!error ", "!warning "}},
		"another card":                 {current, both().withROCm("7.0.2", "gfx90a").with(cards("gfx1100")), []string{"error gpu-code-missing"}},
		"a stand-in":                   {current, both().withROCm("7.0.2", "gfx1030").with(cards("gfx1031")), []string{"!error "}},
		"no card":                      {old, both().withROCm("5.7.1", ""), []string{"warning capability-default", "TARGETS=gfx908,gfx90a,gfx1030\n"}},
	})
	if a, b := both().withROCm("5.7.1", "gfx906").plan(t, old), both().withROCm("5.7.1", "gfx900").plan(t, old); a.Slot == b.Slot || a.Lock().Settings["gfx"] != "gfx906" {
		t.Errorf("two targets share the slot %s, or the lock has %v", a.Slot.Dir, a.Lock().Settings)
	}
}

func TestMacPlans(t *testing.T) {
	xcode, realpath := tool{Kind: toolchains.Xcode, Version: "15.0.0", Path: "/Applications/Xcode 15.app"}, tool{Kind: toolchains.Realpath, Path: "/opt/homebrew/bin/grealpath"}
	mac := func(words string, tools ...tool) *setup {
		return describe(t, "os=darwin +python=3.11 "+words).with(func(s *setup) {
			s.machine.Arch, s.machine.CPULevel, s.tools = "arm64", 0, append(s.tools, tools...)
		})
	}
	tree := testtrees.FS(t, "2.14")
	expectEach(t, map[string]planCase{
		"all is there": {tree, mac("cpu=native", xcode, realpath), []string{"tool xcode 15.0.0", "tool realpath", "--config=macos_arm64", "-mcpu=apple-m1", "!patchelf", "!CC=", "!error "}},
		"no Xcode":     {tree, mac("", realpath), []string{"error toolchain-missing\nXcode tools"}},
		"no GNU realpath": {tree, mac("", xcode).with(func(s *setup) {
			s.tools = slices.DeleteFunc(s.tools, func(t tool) bool { return t.Kind == toolchains.Conda })
		}), []string{"error toolchain-missing\nGNU realpath"}},
		"none is needed":  {testtrees.FS(t, "2.19"), mac("", xcode), []string{"!realpath", "!error "}},
		"CUDA":            {tree, mac("cuda=11.8", xcode), []string{"error platform-unsupported\nmacOS has no CUDA"}},
		"an old tree":     {testtrees.FS(t, "1.15"), mac("", xcode), []string{"error platform-unsupported", "Apple silicon needs 4.1"}},
		"an x86 Python":   {tree, mac("", xcode).with(func(s *setup) { s.tools[0].Arch = "amd64" }), []string{"Python 3.11 is not installed", "!/opt/python"}},
		"one by its path": {tree, mac("", xcode).with(func(s *setup) { s.tools[0].Arch, s.recipe.Python.Path = "amd64", s.tools[0].Path }), []string{"error python-emulated"}},
	})
}

func TestWindowsPlans(t *testing.T) {
	t.Setenv("SystemDrive", "D:")
	windows := func(words, msvc string, parts ...string) *setup {
		return describe(t, "os=windows "+words).with(func(s *setup) {
			s.tools = append(s.tools, tool{Kind: toolchains.MSVC, Version: msvc, Path: "C:/Program Files/VS/VC"}, tool{Kind: toolchains.MSYS2, Path: "C:/msys64", Parts: parts})
		})
	}
	whole, tree := toolchains.MSYS2Programs, testtrees.FS(t, "2.14")
	noLinks := func(s *setup) { s.machine.NoSymlinks = true }
	expectEach(t, map[string]planCase{
		"all is there": {tree, windows("cpu=x86-64-v3", "14.29.30133", whole...), []string{"tool msvc 14.29", "--output_base=D:/tfw/", "--copt=/arch:AVX2", "!-march", "!rsync", "!error ", "!warning "}},
		"an old MSVC":  {tree, windows("", "14.16.27023", whole...), []string{"error compiler-unsupported", "from 14.26 on"}},
		"a bare MSYS2": {tree, windows("", "14.29"), []string{"error toolchain-missing", "lacks patch and unzip"}},
		"no tools":     {tree, describe(t, "os=windows"), []string{"error toolchain-missing\nMSVC", "error toolchain-missing\nMSYS2"}},
		"no symlinks":  {tree, windows("", "14.29", whole...).with(noLinks), []string{"error symlink-privilege"}},
		"a long root":  {tree, windows("", "14.29", whole...).with(func(s *setup) { s.recipe.Bazel.OutputRoot = "C:/Users/someone/builds" }), []string{"warning path-unsupported"}},
		"CUDA on 2.14": {tree, windows("cuda=11.8", "14.29", whole...), []string{"error platform-unsupported", "no CUDA on native Windows"}},
		"CUDA on 1.15": {testtrees.FS(t, "1.15"), windows("cuda=10.0 cudnn=7.6 caps=6.1", "14.16", whole...).with(noLinks),
			[]string{"--config=cuda", "no_tensorflow_py_deps", "warning symlink-privilege", "!--force_pic", "!error "}},
		"ROCm": {tree, windows("", "14.29", whole...).withROCm("5.7", "gfx1030"), []string{"error platform-unsupported"}},
	})
	env := windows("", "14.29", whole...).plan(t, tree).Env
	if path := strings.Split(env["PATH"], ";"); env["BAZEL_VC"] != "C:/Program Files/VS/VC" || env["BAZEL_SH"] != "C:/msys64/usr/bin/bash.exe" || path[1] != "C:/msys64/usr/bin" || env["CC"] != "" {
		t.Errorf("the environment is %v", env)
	}
}
