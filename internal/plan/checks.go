package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/tree"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

func (p *Plan) checkTree() {
	r, facts := p.in.Recipe, p.in.Tree
	for _, path := range facts.EmptySubmodules {
		p.Findings.Add(finding.Errorf(finding.SubmoduleMissing, "the submodule %s is empty", path).
			WithFix("Run `git submodule update --init` in the source, or give --source its address, with a [[mirror]] for the submodule if need be."))
	}
	if facts.CRLF {
		p.Findings.Add(finding.Warnf(finding.CRLF, "the tree has Windows line ends; its text files are built from a copy with Unix ones").
			WithFix("Nothing to do. To avoid it, clone with core.autocrlf=false."))
	}
	for _, label := range slices.Concat(r.Targets, r.Bazel.Targets) {
		name, inPackage := strings.CutPrefix(strings.TrimLeft(label, "@/"), tree.PipPackage+":")
		if inPackage && name != facts.WheelTarget && (name == "wheel" || name == "build_pip_package") {
			p.Findings.Add(finding.Errorf(finding.WheelTarget, "this tree makes its wheel with :%s, not :%s", facts.WheelTarget, name).
				WithFix("Take %s out; the right target is built unasked.", label))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Features)) {
		upper := strings.ToUpper(name)
		if r.Features[name] && name != "nccl" && !facts.RC.Has(name) && !facts.RC.Has("no"+name) && !facts.Configure.Reads("TF_NEED_"+upper) && !facts.Configure.Reads("TF_ENABLE_"+upper) {
			p.Findings.Add(finding.Errorf(finding.FeatureUnsupported, "TensorFlow %s has no switch for %s", facts.Version, name).WithFix("Take %s out of [features].", name))
		}
	}
	if r.CUDA == nil {
		return
	}
	flags := " " + strings.Join(r.Bazel.Flags, " ") + " "
	clangOptions := p.in.Kit.ByClang || strings.Contains(flags, " --config=cuda_clang ") || strings.Contains(flags, "cuda_compiler=clang") || r.Configure["TF_CUDA_CLANG"] == "1"
	if clangOptions && p.in.Kit.Compiler.Kind == toolchains.GCC && !p.in.Kit.TreeCompiler {
		p.Findings.Add(finding.Errorf(finding.GPUCompilerFlags, "the recipe selects clang's CUDA options, and the compiler is GCC").
			WithFix(`Take that setting out to use nvcc, or set [cuda] compiler = "clang" and let it choose the compiler.`))
	}
	if p.in.Kit.ByClang && !facts.RC.Has("cuda_clang") {
		p.Findings.Add(finding.Errorf(finding.CompilerUnsupported, "TensorFlow %s cannot compile its GPU code with clang", facts.Version).WithFix("Leave out [cuda] compiler."))
	}
	if p.MakesWheel() && strings.Contains(flags, ":include_cuda_libs=true") && !strings.Contains(flags, ":override_include_cuda_libs=true") {
		p.Findings.Add(finding.Warnf(finding.CUDAWheelConfig, "a wheel is built with --config=cuda_wheel, which undoes the recipe's include_cuda_libs=true").
			WithFix("Take that flag out."))
	}
}

// unsafeInPath is what TensorFlow's scripts, which leave paths unquoted and pass them through sed and perl, cannot take.
var unsafeInPath = regexp.MustCompile(`[^\w/\\:.+=~<>-]`)

func (p *Plan) checkMachine() {
	m := p.in.Machine
	paths := []string{p.Slot.Dir, p.Slot.Output, p.Layout.Python}
	switch m.OS {
	case "linux":
		// The other systems' compilers and toolkits lie in folders with spaces, and their scripts allow for it.
		paths = slices.Concat(paths, []string{p.Layout.CC, p.in.Kit.ROCm.Path}, slices.Sorted(maps.Values(p.Layout.Toolkits)))
	case "darwin":
		p.checkMac()
	case "windows":
		p.checkWindows()
	default:
		p.Findings.Add(UnknownSystem(m.OS))
	}
	if p.in.Recipe.ROCm != nil {
		p.checkROCmBuild()
	}
	for _, path := range paths {
		if unsafe := UnsafePath(path); unsafe != nil {
			p.Findings.Add(unsafe...)
			break
		}
	}
	p.checkRoom()
	switch level := p.in.cpuLevel(); {
	case level > m.CPULevel:
		p.Findings.Add(finding.Errorf(finding.CPUUnsupported, "the build's own tools and the wheel's checks run here, and this processor is below %s", p.in.Recipe.Compiler.CPU).
			WithFix(`Build on the newer machine, or set [compiler] cpu = "native".`))
	case p.in.Recipe.Compiler.CPU == "" && p.in.Recipe.CUDA == nil && p.in.Recipe.ROCm == nil && m.CPULevel >= 3 && p.MakesWheel():
		p.Findings.Add(finding.Notef(finding.CPUUntuned, "this processor has AVX2 and FMA, and the wheel will not use them").
			WithFix(`For a faster wheel that needs them, set [compiler] cpu = "x86-64-v3".`))
	}
	if p.in.Recipe.CUDA != nil && p.MakesWheel() {
		p.Findings.Add(ClosedDevices(p.in.ClosedDevices)...)
		for _, gpu := range m.GPUs {
			p.checkGPU(gpu)
		}
	}
}

// ClosedDevices returns a finding for each GPU device file that this user may not open.
func ClosedDevices(devices []string) finding.List {
	var findings finding.List
	for _, device := range devices {
		f := finding.Warnf(finding.GPUPermission, "this user may not open %s, so no program of theirs sees the GPU", device).
			WithFix("Have the user added to the group that owns it (video or render), and log in again.")
		if group, joined := host.DeviceGroup(device); joined {
			f.Fix = "The user is in its group, " + group + ", which counts from the next login. Log in again."
		} else if group != "" && group != "root" {
			f.Fix = "Run `sudo usermod -aG " + group + " $USER`, and log in again."
		}
		findings.Add(f)
	}
	return findings
}

// UnsafePath returns the finding for a path at which no tree builds, if it is one.
func UnsafePath(path string) finding.List {
	bad := unsafeInPath.FindString(path)
	if bad == "" {
		return nil
	}
	return finding.List{finding.Errorf(finding.PathUnsupported, "Bazel and TensorFlow's scripts cannot take the %q in %s", bad, path).
		WithFix("Move it to a path of plain ASCII letters with no spaces; TFWHEEL_CACHE moves the cache. The source, the recipe and --out may be anywhere.")}
}

// OnNetwork returns the finding for a Bazel output base on a network file system, if it is on one.
func OnNetwork(disk host.Disk) finding.List {
	if !disk.Networked() {
		return nil
	}
	return finding.List{finding.Errorf(finding.NetworkFilesystem, "Bazel's output would be on %s (%s), where its locks and deletions fail", disk.Type, disk.Path).
		WithFix(`Set [bazel] output_root to a local disk, such as "/var/tmp/tfwheel", in the recipe or the site's settings.`)}
}

func (p *Plan) checkRoom() {
	disk, m := p.in.Disk, p.in.Machine
	p.Findings.Add(OnNetwork(disk)...)
	// A build's size grows with what the tree downloads: some 150 MB for each, and half as much again for CUDA.
	wantMB := 500 + 150*len(p.Dependencies)
	if p.in.Recipe.CUDA != nil {
		wantMB += wantMB / 2
	}
	if disk.Type != "" && disk.FreeMB < wantMB {
		f := finding.Warnf(finding.DiskFull, "%s has %d MB free, and a whole build may take %d MB", disk.Path, disk.FreeMB, wantMB).
			WithFix("Free some room, or move the build with TFWHEEL_CACHE or [bazel] output_root.")
		if disk.FreeMB < max(wantMB/8, 300) {
			f.Severity = finding.Error
		}
		p.Findings.Add(f)
	}
	if m.MemoryMB > 0 && p.Bazel.Jobs*p.jobMB()/2 > m.MemoryMB {
		p.Findings.Add(finding.Warnf(finding.OutOfMemory, "%d jobs may take %d MB, and %d MB are available", p.Bazel.Jobs, p.Bazel.Jobs*p.jobMB(), m.MemoryMB).
			WithFix("Leave out [bazel] jobs, or add memory or swap. If a compiler is killed, the build goes on with fewer jobs."))
	}
}

func (p *Plan) checkGPU(gpu host.GPU) {
	have, err := toolchains.ParseCapability(cmp.Or(gpu.Capability, gpu.Name))
	built := p.in.Kit.Capabilities
	if err != nil || len(built) == 0 || slices.ContainsFunc(built, func(c toolchains.Capability) bool { return c.Major == have.Major && c.Minor <= have.Minor }) {
		return
	}
	// Trees add PTX for the newest capability, if not for all.
	if version.AtLeast(have.String(), built[len(built)-1].String()) {
		p.Findings.Add(finding.Warnf(finding.PTXJIT, "only PTX will fit this machine's %s (%s), so its first run compiles for minutes", gpu.Name, have).
			WithFix("Add %s to the capabilities.", have))
		return
	}
	p.Findings.Add(finding.Errorf(finding.GPUCodeMissing, "no code in the wheel would run on this machine's %s (%s)", gpu.Name, have).
		WithFix("Add %s to the capabilities. If the wheel is for other machines, pass --allow gpu-code-missing, which skips the GPU checks.", have))
}
