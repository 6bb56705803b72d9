package session

import (
	"context"
	"os"
	"slices"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// RunChecks runs the checks in a scratch folder, a new one unless it is prepared, with pip going through the relay.
func (s *Session) RunChecks(ctx context.Context, o verify.Options) (result verify.Result, traffic lock.Traffic, err error) {
	if !o.Prepared {
		if o.Dir, err = s.Store.TempDir("verify"); err != nil {
			return result, traffic, err
		}
	}
	defer os.RemoveAll(o.Dir)
	o.Machine = s.Machine
	o.Network = s.PipEnv(ctx, o.Python)
	o.Settings = s.Recipe.Verify
	o.RequireGPU = s.RequireGPU
	o.Done = s.Observer.Check
	o.Env = o.Env.With(proc.Env{recipe.DirVariable: s.Recipe.Dir})
	isForOtherMachines := slices.Contains(s.Recipe.Allow, string(finding.GPUCodeMissing)) || slices.Contains(s.Recipe.Allow, string(finding.DriverTooOld))
	if isForOtherMachines {
		o.Machine.GPUs, o.Machine.AMDGPUs = nil, nil
		o.Env = o.Env.With(proc.Env{"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "-1"})
	}
	traffic, err = s.ThroughRelay(func() error {
		result, err = verify.Run(ctx, o)
		if err == nil && result.Findings.Failed() {
			return result.Findings
		}
		return err
	})
	return result, traffic, err
}
