// Package doctor reports what this machine has for building TensorFlow, what is wrong with it,
// and a recipe that fits it.
package doctor

import (
	"context"
	"slices"
	"sync"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Report is what a machine has, and what is wrong with it.
type Report struct {
	Machine host.Machine `json:"machine"`
	// Disks are the cache's and then, if the settings move it, that of Bazel's output.
	Disks      []host.Disk       `json:"disks"`
	Toolchains []toolchains.Tool `json:"toolchains"`
	// Findings has errors only for what stops every build.
	Findings finding.List `json:"-"`
}

var kinds = []toolchains.Kind{
	toolchains.Bazel, toolchains.JDK, toolchains.Python, toolchains.GCC, toolchains.Clang,
	toolchains.CUDA, toolchains.CuDNN, toolchains.NCCL, toolchains.SWIG, "patchelf", "rsync", "git", toolchains.Conda,
}

// Examine looks at this machine, and changes nothing on it.
func Examine(ctx context.Context, s *store.Store, r *recipe.Recipe) Report {
	report := Report{Disks: []host.Disk{host.DiskOf(s.Path())}}
	if r.Bazel.OutputRoot != "" {
		report.Disks = append(report.Disks, host.DiskOf(r.Bazel.OutputRoot))
	}
	finder := &toolchains.Finder{Dir: s.Path("tools")}
	found := make([][]toolchains.Tool, len(kinds))
	var searches sync.WaitGroup
	for i, kind := range kinds {
		searches.Go(func() { found[i] = finder.Find(ctx, kind) })
	}
	report.Machine = host.Measure(ctx)
	searches.Wait()
	report.Toolchains = append([]toolchains.Tool{}, slices.Concat(found...)...)
	report.Findings = report.judge(host.ClosedDevices())
	return report
}

func (r Report) tools(kinds ...toolchains.Kind) []toolchains.Tool {
	return slices.DeleteFunc(slices.Clone(r.Toolchains), func(t toolchains.Tool) bool { return !slices.Contains(kinds, t.Kind) })
}

func (r Report) has(kinds ...toolchains.Kind) bool { return len(r.tools(kinds...)) > 0 }
