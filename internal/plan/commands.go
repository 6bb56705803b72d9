package plan

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfwheel/tfwheel/bazelrc"
	"github.com/tfwheel/tfwheel/internal/tree"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Files in the slot that the commands name.
const (
	TrustStore = "relay.jks"
	RawWheels  = "raw"
	Profile    = "profile.json.gz"
)

// jobMB is the memory to allow for each job. TensorFlow's largest kernels take about this much to compile.
func (p *Plan) jobMB() int {
	if p.in.Recipe.CUDA != nil || p.in.Recipe.ROCm != nil {
		return 3 << 10
	}
	return 2 << 10
}

func (p *Plan) sizeBazel() {
	r, machine := p.in.Recipe, p.in.Machine
	b := Bazel{Version: p.in.Kit.Bazel.Version, Path: placeholder(p.in.Kit.Bazel), Targets: r.Targets}
	// The rest is for Bazel's own JVM and the system.
	b.MemoryMB = cmp.Or(int(r.Bazel.Memory), max(machine.MemoryMB*3/4, 512))
	b.Jobs = cmp.Or(r.Bazel.Jobs, max(1, min(machine.Cores, b.MemoryMB/p.jobMB())))
	if p.MakesWheel() {
		wheel := "//" + tree.PipPackage + ":" + p.in.Tree.WheelTarget
		b.Targets = append([]string{wheel}, slices.DeleteFunc(slices.Clone(r.Bazel.Targets), func(t string) bool { return t == wheel })...)
	}
	p.Bazel = b
}

// BazelRoot returns the folder into which Bazel unpacks itself.
func (p *Plan) BazelRoot() string { return p.in.Store.Path("bazel") }

// startup runs Bazel with no server to leave behind, and with no rc file of the system or the user.
func (p *Plan) startup() []string {
	return slices.Concat([]string{p.Bazel.Path}, bazelrc.Spell(p.Bazel.Version,
		"--batch", "--output_user_root="+p.BazelRoot(), "--output_base="+p.Slot.Output,
		"--nomaster_bazelrc", "--nosystem_rc", "--nohome_rc", "--bazelrc="+filepath.Join(p.Slot.Tree, RCFile),
		"--host_jvm_args=-Djavax.net.ssl.trustStore="+p.Slot.In(TrustStore),
		"--host_jvm_args=-Dhttp.nonProxyHosts=", "--host_jvm_args=-Duser.home="+p.Env["HOME"],
	), p.QuickStartFlags())
}

// BuildCommand returns the one Bazel call that builds every target, with so many jobs.
func (p *Plan) BuildCommand(jobs int) []string {
	flags := bazelrc.Resources(p.Bazel.Version, jobs, p.Bazel.MemoryMB)
	if p.in.Recipe.CUDA != nil && p.in.Tree.RC.Has("cuda_wheel") {
		// This leaves CUDA's libraries out of the link, which a wheel needs and a test must not have.
		flags = append(flags, "--config=cuda_wheel")
	}
	return slices.Concat(p.startup(), []string{"build"}, flags, []string{"--"}, p.Bazel.Targets)
}

// TestCommand returns the Bazel call that runs one of the tree's own tests.
func (p *Plan) TestCommand(target string) []string {
	return slices.Concat(p.startup(), []string{"test", "--test_output=errors"}, bazelrc.Resources(p.Bazel.Version, p.Bazel.Jobs, p.Bazel.MemoryMB), []string{"--", target})
}

// PackageCommand returns the call of the packaging script, or nil where Bazel makes the wheel or none is made.
func (p *Plan) PackageCommand() []string {
	if !p.MakesWheel() || p.in.Tree.WheelTarget == "wheel" {
		return nil
	}
	return []string{filepath.Join(p.Slot.Tree, "bazel-bin", tree.PipPackage, "build_pip_package"), p.Slot.In(RawWheels)}
}

// rc returns our rc file. The recipe's raw flags come last, so that they win.
func (p *Plan) rc(more []string) string {
	r, facts, bazel := p.in.Recipe, p.in.Tree, p.Bazel.Version
	text := ""
	if facts.ToolsRC {
		text += "import " + filepath.ToSlash(p.Slot.Tree) + "/tools/bazel.rc\n"
	}
	// Until then, naming an rc file stops Bazel from reading the workspace's.
	if !bazelrc.Knows(bazel, "--nohome_rc") && facts.Configure.Reads(".tf_configure.bazelrc") {
		text += "import " + filepath.ToSlash(p.Slot.Tree) + "/.tf_configure.bazelrc\n"
	}
	flags := []string{
		"--compilation_mode=opt", "--verbose_failures", "--color=no", "--curses=no", "--show_progress_rate_limit=1",
		// The sandbox of old Bazels hides our TMPDIR from genrules.
		"--genrule_strategy=standalone",
		"--profile=" + p.Slot.In(Profile),
		// The relay must see each download, and answers only once it has the whole file.
		"--repository_cache=", "--http_timeout_scaling=100",
	}
	if facts.Python.Hermetic {
		python := version.Cut(p.Python, 2)
		flags = append(flags, "--repo_env=HERMETIC_PYTHON_VERSION="+python, "--repo_env=TF_PYTHON_VERSION="+python)
	}
	flags = append(flags, p.versionFlags()...)
	for _, variable := range slices.Sorted(maps.Keys(r.Configure)) {
		// What ./configure does not read can only be meant for the tree's repository rules.
		if !facts.Configure.Reads(variable) {
			flags = append(flags, "--repo_env="+variable+"="+string(r.Configure[variable]))
		}
	}
	flags = slices.Concat(flags, p.Actions().flags(), p.SavingFlags(), p.compilerFlags(), p.featureFlags(), more)
	return text + bazelrc.Lines("build", append(bazelrc.Spell(bazel, flags...), r.Bazel.Flags...)...)
}

func (p *Plan) compilerFlags() (flags []string) {
	kit, facts := p.in.Kit, p.in.Tree
	if facts.HermeticCC && !kit.TreeCompiler {
		flags = append(flags, "--config=clang_local")
	}
	if kit.TreeClang != facts.OwnCompiler.Clang && kit.TreeCompiler {
		flags = append(flags, "--repo_env=LLVM_VERSION="+kit.TreeClang)
	}
	switch {
	case kit.Compiler.Kind == toolchains.Xcode:
		flags = append(flags, p.macFlags()...)
	case kit.Compiler.Kind == toolchains.MSVC && p.in.Recipe.CUDA != nil:
		// Else the wheel's files outgrow the 2 GB that Bazel's zip of them can hold.
		flags = append(flags, "--define=no_tensorflow_py_deps=true")
	case kit.Compiler.Kind != toolchains.MSVC && !kit.TreeCompiler:
		flags = append(flags, "--repo_env=CC="+p.Layout.CC)
	}
	if _, raw := p.in.Recipe.Configure["CC_OPT_FLAGS"]; raw {
		flags = append(flags, "--config=opt")
	}
	for _, flag := range p.in.cpuFlags(kit) {
		flags = append(flags, "--copt="+flag)
	}
	if p.in.Recipe.ROCm != nil {
		return append(flags, p.rocmFlags()...)
	}
	if p.in.Recipe.CUDA == nil {
		return flags
	}
	config := "cuda"
	switch {
	case kit.ByClang:
		config = "cuda_clang"
	case facts.RC.Has("cuda_nvcc"):
		// ./configure writes --config=cuda, under which GCC would be handed clang's CUDA options.
		config = "cuda_nvcc"
	case facts.RC.Has("nvcc_clang") && (kit.Compiler.Kind == toolchains.Clang || facts.CUDA.Hermetic):
		config = "nvcc_clang"
	}
	flags = append(flags, "--config="+config)
	switch {
	case kit.TreeCompiler || kit.ByClang:
	case kit.Compiler.Kind == toolchains.Clang:
		flags = append(flags, "--action_env=CLANG_CUDA_COMPILER_PATH="+p.Layout.CC)
	case facts.CUDA.NVCCSwitch:
		flags = append(flags, "--repo_env=CUDA_NVCC=1", "--action_env=TF_NVCC_CLANG=0", "--repo_env=TF_NVCC_CLANG=0")
	}
	if facts.HermeticCC && !kit.TreeCompiler {
		flags = append(flags, "--crosstool_top=@local_config_cuda//crosstool:toolchain")
	}
	if p.Layout.Wrappers != "" && p.in.Workspace.Mentions("GCC_HOST_COMPILER_PREFIX") {
		// Else the crosstool has this compiler take its assembler and linker from /usr/bin, which may be too old for it.
		flags = append(flags, "--repo_env=GCC_HOST_COMPILER_PREFIX="+filepath.Dir(p.Layout.CC))
	}
	if facts.RC.Value("TF_NEED_TENSORRT", config) == "1" && p.Configure.Answers["TF_NEED_TENSORRT"] == "0" {
		flags = append(flags, "--repo_env=TF_NEED_TENSORRT=0")
	}
	// The configs set capabilities of their own, which must not outlast the answer.
	for _, variable := range []string{"HERMETIC_CUDA_COMPUTE_CAPABILITIES", "TF_CUDA_COMPUTE_CAPABILITIES"} {
		if facts.RC.Value(variable, config) != "" {
			flags = append(flags, "--repo_env="+variable+"="+p.Configure.Answers[variable])
		}
	}
	return flags
}

// featureFlags gives the switches that ./configure does not ask about.
func (p *Plan) featureFlags() (flags []string) {
	for _, name := range []string{"mkl", "nccl", "gcp", "hdfs", "aws", "kafka", "ignite"} {
		on, set := p.in.Recipe.Features[name]
		config := name
		if !on {
			config = "no" + name
		}
		if set && p.in.Tree.RC.Has(config) {
			flags = append(flags, "--config="+config)
		}
	}
	// .bazelrc turns XLA on after it has read what ./configure wrote, or before, by release.
	if on, set := p.in.Recipe.Features["xla"]; set && !on && p.in.Tree.RC.Value("with_xla_support", "") != "" {
		flags = append(flags, "--define=with_xla_support=false")
	}
	return flags
}
