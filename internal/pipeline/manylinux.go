package pipeline

import (
	"context"

	"github.com/tfwheel/tfwheel/internal/pyenv"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/internal/wheel"
)

// gpuLibraries stay outside a repaired wheel, as they do outside TensorFlow's own.
var gpuLibraries = []string{"libcu*", "libnv*", "libnccl*"}

// manylinux has auditwheel bring in the libraries that the policy does not allow outside, and tag the wheel.
func (b *build) manylinux(ctx context.Context, raw string, options wheel.RepackOptions) (string, error) {
	// auditwheel refuses a wheel that claims to be pure.
	tagged, err := wheel.Repack(raw, b.slot.In("tmp"), options)
	if err != nil {
		return "", err
	}
	python, err := b.python(ctx, "auditwheel", func(v string) bool { return version.AtLeast(v, "3.10") }, "3.12")
	if err != nil {
		return "", err
	}
	b.relay.Expect(b.plan.Dependencies, b.Inputs.Locked)
	env := pyenv.Env{Dir: b.store.Path("envs", store.Key(python.Path, python.Version, auditwheel)), Base: python, Vars: b.plan.Env}
	record, _, err := b.pythonEnv(ctx, env.Dir, python, nil, []string{auditwheel})
	if err != nil {
		return "", err
	}
	b.slot.Fetched = b.slot.Fetched.Plus(record.Traffic)
	repaired := b.slot.In("tmp", "repaired")
	args := []string{env.Python(), "-m", "auditwheel", "repair", "--wheel-dir", repaired, tagged}
	if policy := b.Session.Recipe.Wheel.Manylinux; policy != "auto" {
		args = append(args, "--only-plat", "--plat", policy+"_"+map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[b.Session.Machine.Arch])
	}
	for _, pattern := range gpuLibraries {
		args = append(args, "--exclude", pattern)
	}
	if err := b.packageWith(ctx, env.Command(args...)); err != nil {
		return "", err
	}
	return newestWheel(repaired), nil
}

// auditwheel chooses a policy by itself from this release on.
const auditwheel = "auditwheel>=6.4,<7"
