package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

func (c chooser) chooseCuDNN() {
	asked, facts := c.Recipe.CUDA, c.Tree.CUDA
	wanted := string(asked.CuDNN)
	r := request{Kind: toolchains.CuDNN, Version: wanted, CUDA: version.Cut(c.CUDA.Version, 2)}
	if wanted == "" {
		r = c.defaultCuDNN(r)
	}
	c.CuDNN = c.orFromTree(r, asked.CuDNNPath, func(t tool) bool {
		if t.Request != nil {
			// One that was installed for another tree, card or CUDA must not change this build.
			asInstalled := *t.Request
			asInstalled.CUDA = r.CUDA
			return asInstalled == r && version.Part(t.Request.CUDA, 0) == version.Part(r.CUDA, 0)
		}
		return version.In(t.Version, wanted) && (wanted != "" || c.suitsCuDNN(t.Version))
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

// suitsCuDNN reports whether a cuDNN goes with the tree, the CUDA and the cards.
func (c chooser) suitsCuDNN(cudnn string) bool {
	problems := toolchains.Mix{CUDA: tool{Version: c.CUDA.Version}, CuDNN: tool{Version: cudnn}}.Check()
	mismatched := slices.ContainsFunc(problems, func(p *toolchains.Problem) bool { return p.ID == string(finding.CuDNNMismatch) })
	return !mismatched && c.refuseCuDNN(cudnn) == nil && version.AtMost(cudnn, toolchains.NewestCuDNN(c.Capabilities))
}

// defaultCuDNN asks for the release that the tree was made with, which its wheel's extra names. Where that does not suit
// or cannot be installed, the newest that suits serves.
func (c chooser) defaultCuDNN(r request) request {
	own := version.Cut(cmp.Or(c.Tree.CUDA.DefaultCuDNN, c.tested.CuDNN), 2)
	if !version.AtLeast(own, "8") {
		// Until 8, conda-forge has only the last release of a series.
		own = version.Cut(own, 1)
	}
	limit := toolchains.NewestCuDNN(c.Capabilities)
	for _, candidate := range []string{own, version.Cut(own, 1), "9", "8", "7", "6", "5", "4"} {
		if candidate == "" || !c.suitsCuDNN(candidate) {
			continue
		}
		major := version.Cut(candidate, 1)
		r.Version, r.Oldest, r.Newest = candidate, major, major
		if version.In(limit, major) {
			r.Newest = limit
		}
		if candidate == major {
			r.Version = cmp.Or(version.Cut(newestUpTo(c.Tree.CUDA.CuDNNVersions, major, r.Newest), 2), r.Newest)
		}
		break
	}
	return r
}

// newestUpTo returns the last of the versions in a series that is not past a limit, or "".
func newestUpTo(versions []string, series, limit string) string {
	return newestIn(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return !version.AtMost(v, limit) }), series)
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
