package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/configure"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

func (p *planner) cudaSettings() *configure.CUDA {
	tools, facts, paths := p.Toolchain, p.Tree.CUDA, p.Layout.Toolkits
	s := &configure.CUDA{
		Version: tools.CUDA.Version, Path: paths[toolchains.CUDA], CuDNNPath: paths[toolchains.CuDNN],
		NCCLVersion: version.Cut(tools.NCCL.Version, 1), NCCLPath: paths[toolchains.NCCL],
		Capabilities: p.capabilities(), ByClang: tools.ByClang,
	}
	typedCuDNN := string(p.Recipe.CUDA.CuDNN)
	if facts.Hermetic {
		known := facts.Versions
		if len(known) == 0 {
			known = lastUpdates
		}
		s.Version = fullVersion(cmp.Or(newestIn([]string{string(p.Recipe.CUDA.Version)}, tools.CUDA.Version), tools.CUDA.Version), facts.Default, known)
		if len(facts.Versions) == 0 && strings.Count(s.Version, ".") == 1 && !slices.Contains(known, s.Version) {
			s.Version += ".0"
		}
		s.CuDNNVersion = fullVersion(tools.CuDNN.Version, facts.DefaultCuDNN, facts.CuDNNVersions)
		return s
	}
	// Old trees put this version after libcudnn.so, so there must be such a file.
	s.CuDNNVersion = version.Cut(tools.CuDNN.Version, 1)
	if _, err := os.Stat(filepath.Join(tools.CuDNN.Libraries, "libcudnn.so."+typedCuDNN)); typedCuDNN != "" && (err == nil || tools.CuDNN.Libraries == "") {
		s.CuDNNVersion = typedCuDNN
	}
	return s
}

// capabilities spells them as 8.9, which leaves PTX to the tree, unless the recipe asked for more than that can say.
func (p *planner) capabilities() []string {
	all := p.Toolchain.Capabilities
	named := p.Tree.CUDA.NamesTargets && slices.ContainsFunc(all, func(c toolchains.Capability) bool { return c.PTX || c.Variant != "" })
	var spelled []string
	for _, c := range all {
		switch {
		case !named:
			spelled = append(spelled, c.String())
		case c.PTX:
			spelled = append(spelled, c.Compute())
		default:
			spelled = append(spelled, c.SM())
		}
	}
	return slices.Compact(spelled)
}
