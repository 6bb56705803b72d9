package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/verify"
	"github.com/tfwheel/tfwheel/internal/wheel"
	"github.com/tfwheel/tfwheel/toolchains"
)

func contentsCheck(info *wheel.Info, problems finding.List) verify.Check {
	if i := slices.IndexFunc(problems, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
		return verify.Check{Name: "contents", Status: verify.Failed, Detail: problems[i].Message}
	}
	detail := fmt.Sprintf("%d files as RECORD lists them, and no undeclared library", info.Files)
	if targets := slices.Concat(info.GPU.SASS, info.GPU.PTX, info.GPU.GFX); len(targets) > 0 {
		detail += "; GPU code for " + strings.Join(targets, " ")
	}
	return verify.Check{Name: "contents", Status: verify.Passed, Detail: detail}
}

// runChecks runs verify in a scratch folder, a new one unless it is prepared, with pip going through the relay.
func (s *Session) runChecks(ctx context.Context, o verify.Options) (result verify.Result, traffic lock.Traffic, err error) {
	if !o.Prepared {
		if o.Dir, err = s.store.TempDir("verify"); err != nil {
			return result, traffic, err
		}
	}
	defer os.RemoveAll(o.Dir)
	o.Machine, o.Network, o.Settings, o.RequireGPU, o.Done = s.Machine, s.pipEnv(ctx, o.Python), s.Recipe.Verify, s.RequireGPU, s.observer.Check
	o.Env = o.Env.With(map[string]string{"TFWHEEL_RECIPE_DIR": s.Recipe.Dir})
	if slices.Contains(s.Recipe.Allow, string(finding.GPUCodeMissing)) || slices.Contains(s.Recipe.Allow, string(finding.DriverTooOld)) {
		// The wheel is for other machines.
		o.Machine.GPUs, o.Machine.AMDGPUs, o.Env["CUDA_VISIBLE_DEVICES"], o.Env["HIP_VISIBLE_DEVICES"] = nil, nil, "", "-1"
	}
	traffic, err = s.throughRelay(func() error {
		if result, err = verify.Run(ctx, o); err == nil && result.Findings.Failed() {
			return result.Findings
		}
		return err
	})
	return result, traffic, err
}

func (b *build) verify(ctx context.Context) (report.Status, error) {
	if !b.plan.MakesWheel() {
		return report.Skipped, nil
	}
	r := b.in.Recipe
	xla, set := r.Features["xla"]
	o := verify.Options{
		Wheel: b.wheel, Python: b.in.Kit.Python, Version: b.in.Tree.Version, CUDA: r.CUDA != nil, ROCm: r.ROCm != nil, NoXLA: set && !xla,
		BazelBin: b.bazelBin(), Env: b.slot.Env().With(map[string]string{"TFWHEEL_TREE": b.slot.Tree}), Line: b.log.line,
	}
	o.Libraries = b.cudaLibraries()
	if root := b.plan.Layout.Toolkits[toolchains.CUDA]; root != "" {
		o.Env["XLA_FLAGS"] = "--xla_gpu_cuda_data_dir=" + root
	}
	// The loader has the system's own folders already, and they must not come before those of the Python.
	if rocm := b.in.Kit.ROCm; rocm.Path != "" && rocm.Path != "/usr" {
		o.Env["ROCM_PATH"], o.Libraries = rocm.Path, append(o.Libraries, rocm.Libraries)
	}
	o.Constraints = b.testPins()
	var earlier lock.Traffic
	if h := b.headStart; h.suits(b.wheel) {
		o.Dir, o.Prepared, earlier = h.dir, true, h.traffic
		for _, line := range h.lines {
			b.log.line(line)
		}
	}
	result, traffic, err := b.runChecks(ctx, o)
	b.report.Checks, b.plan.Lock.TestPackages, b.record.Checks = append(b.report.Checks, result.Checks...), result.Packages, earlier.Plus(traffic)
	for _, target := range r.Verify.BazelTests {
		if ctx.Err() != nil {
			break
		}
		check := verify.Check{Name: "bazel-test " + target, Status: verify.Passed, Detail: "bazel test passes"}
		if failure := b.runBazel(ctx, b.plan.TestCommand(target), func(string) {}); failure != nil {
			check.Status, check.Detail = verify.Failed, finding.From(failure)[0].Message
			err = errors.Join(err, finding.Errorf(finding.CheckFailed, "the check %q failed: %s", check.Name, check.Detail).WithFix("Its output is in %s.", b.report.Log))
		}
		b.note(check)
	}
	return report.Ran, errors.Join(err, b.holdToLock())
}

// cudaLibraries returns the folders of the libraries that the wheel was built against. Where Bazel downloaded them all
// there are none, and the checks install the wheel's extra as its users will.
func (b *build) cudaLibraries() (dirs []string) {
	for _, part := range []toolchains.Tool{b.in.Kit.CUDA, b.in.Kit.CuDNN, b.in.Kit.NCCL} {
		if root := b.plan.Layout.Toolkits[part.Kind]; root != "" {
			dirs = append(dirs, filepath.Join(root, "lib64"), filepath.Join(root, "lib"))
		}
	}
	if len(dirs) == 0 || !b.in.Tree.CUDA.Hermetic {
		return dirs
	}
	downloaded, _ := filepath.Glob(filepath.Join(b.slot.Output, "external", "cuda_*", "lib"))
	// The driver's library must be the machine's own.
	return append(dirs, slices.DeleteFunc(downloaded, func(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "cuda_driver" })...)
}

// testPins are the versions to which a lock holds the packages beside the wheel.
func (b *build) testPins() []string { return cmp.Or(b.in.Locked, &lock.Lock{}).TestPackages }

// Verification is the outcome of testing one wheel.
type Verification struct {
	Wheel string `json:"wheel"`
	verify.Result
}

// Verify installs and tests a wheel from anywhere. Its error holds the findings of the checks that failed.
func (s *Session) Verify(ctx context.Context, path string, bench bool) (Verification, error) {
	v := Verification{Wheel: path, Result: verify.Result{Checks: []verify.Check{}}}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return v, err
	}
	info, err := wheel.Inspect(absolute)
	if err != nil {
		v.Checks = append(v.Checks, verify.Check{Name: "contents", Status: verify.Failed, Detail: err.Error()})
		return v, err
	}
	problems := info.Audit(nil).Allow(s.Recipe.Allow)
	v.Checks = append(v.Checks, contentsCheck(info, problems))
	s.observer.Check(v.Checks[0])
	if problems.Failed() {
		problems.Add(finding.Errorf(finding.CheckFailed, `the check "contents" failed: %s`, v.Checks[0].Detail).WithFix("Build or download the wheel again."))
	}
	if misfit := info.Fit(wheel.Machine{OS: s.Machine.OS, Arch: s.Machine.Arch, Glibc: s.Machine.Glibc}).Allow(s.Recipe.Allow); misfit.Failed() {
		v.Checks = append(v.Checks, verify.Check{Name: "install", Status: verify.Failed, Detail: "the wheel is for another kind of machine"})
		return v, append(problems, misfit...)
	}
	if err := s.startRelay(ctx); err != nil {
		return v, err
	}
	python, err := s.pythonFor(ctx, info)
	if err != nil {
		return v, err
	}
	s.relay.Expect(nil, nil)
	result, _, err := s.runChecks(ctx, verify.Options{Wheel: info, Python: python, CUDA: s.Recipe.CUDA != nil, ROCm: s.Recipe.ROCm != nil, Bench: bench, Line: func(string) {}})
	result.Checks = append(v.Checks, result.Checks...)
	v.Result = result
	problems.Add(finding.From(err)...)
	problems.Add(result.Findings...)
	if len(problems) > 0 {
		return v, problems
	}
	return v, nil
}

func (b *build) inspect(context.Context) (report.Status, error) {
	if !b.plan.MakesWheel() {
		return report.Skipped, nil
	}
	var err error
	if b.wheel, err = wheel.Inspect(b.packed()); err != nil {
		return report.Failed, err
	}
	targets := slices.Clone(b.in.Kit.GFX)
	for _, capability := range b.in.Kit.Capabilities {
		targets = append(targets, capability.SM())
	}
	problems := b.wheel.Audit(targets)
	if oldest := string(b.in.Recipe.Compiler.Glibc); oldest != "" {
		problems.Add(b.wheel.Fit(wheel.Machine{Glibc: oldest})...)
	}
	problems = problems.Allow(b.in.Recipe.Allow)
	b.report.Findings.Add(problems...)
	b.note(contentsCheck(b.wheel, problems))
	if problems.Failed() {
		return report.Failed, errRefused
	}
	return report.Ran, nil
}

func (b *build) note(c verify.Check) {
	b.report.Checks = append(b.report.Checks, c)
	b.observer.Check(c)
}
