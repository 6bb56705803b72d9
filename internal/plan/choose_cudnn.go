package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

func (c chooser) chooseCuDNN() {
	asked, facts := c.Recipe.CUDA, c.Tree.CUDA
	wanted := string(asked.CuDNN)
	suits := func(cudnn string) bool {
		problems := toolchains.Mix{CUDA: tool{Version: c.CUDA.Version}, CuDNN: tool{Version: cudnn}}.Check()
		return !slices.ContainsFunc(problems, func(p *toolchains.Problem) bool { return p.ID == string(finding.CuDNNMismatch) }) && c.refuseCuDNN(cudnn) == nil
	}
	r := request{Kind: toolchains.CuDNN, Version: wanted, CUDA: version.Cut(c.CUDA.Version, 2)}
	for _, major := range []string{version.Cut(cmp.Or(facts.DefaultCuDNN, c.tested.CuDNN), 1), "9", "8", "7", "6", "5", "4"} {
		if r.Version == "" && major != "" && suits(major) {
			r.Version = major
		}
	}
	c.CuDNN = c.orFromTree(r, asked.CuDNNPath, func(t tool) bool {
		// One that was installed for another tree or CUDA must not change this build.
		forThisBuild := t.Request == nil || version.Part(t.Request.CUDA, 0) == version.Part(r.CUDA, 0) && version.In(t.Version, r.Version)
		return version.In(t.Version, wanted) && forThisBuild && (wanted != "" || suits(t.Version))
	})
	c.requireVersion(finding.CuDNNMismatch, c.CuDNN, wanted)
	if f := c.refuseCuDNN(c.CuDNN.Version); f != nil {
		c.Findings.Add(*f)
	}
	if known := facts.CuDNNVersions; slices.Contains(c.FromTree, toolchains.CuDNN) && len(known) > 0 && newestIn(known, c.CuDNN.Version) == "" {
		c.Findings.Add(finding.Errorf(finding.CuDNNMismatch, "this tree cannot download cuDNN %s; it knows %s", c.CuDNN.Version, strings.Join(known, ", ")).
			WithFix("Use --cudnn %s.", cmp.Or(newestIn(known, version.Cut(c.CuDNN.Version, 1)), facts.DefaultCuDNN)))
	}
}

// refuseCuDNN says why the tree does not compile with a cuDNN, each of whose majors removes functions, or is nil.
func (c chooser) refuseCuDNN(cudnn string) *finding.Finding {
	newest := c.Tree.CUDA.NewestCuDNNMajor
	if newest == "" && !c.Tree.CUDA.Hermetic && version.AtLeast(c.tested.CuDNN, "7") {
		newest = version.Cut(c.tested.CuDNN, 1)
	}
	if version.AtMost(cudnn, newest) || c.tested.CuDNN != "" && version.AtMost(cudnn, version.Cut(c.tested.CuDNN, 1)) {
		return nil
	}
	f := finding.Errorf(finding.CuDNNMismatch, "this tree has code for cuDNN up to %s.x, not for %s", newest, cudnn).WithFix("Use --cudnn %s.", newest)
	return &f
}
