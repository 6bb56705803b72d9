package plan

import (
	"cmp"
	"slices"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// takesTreeCompiler is true where the tree brings its own compiler, and the recipe asks for nothing that this lacks.
func (c chooser) takesTreeCompiler() bool {
	named, own := c.Recipe.Compiler, c.Tree.OwnCompiler
	if !c.Tree.HermeticCC || named.Name != "" || named.Version != "" || named.Path != "" || c.Machine.OS != "linux" || c.Recipe.ROCm != nil {
		return false
	}
	if named.Glibc != "" && (own.Glibc == "" || !version.AtMost(own.Glibc, string(named.Glibc))) {
		return false
	}
	c.TreeClang = cmp.Or(string(c.Recipe.Configure["LLVM_VERSION"]), own.Clang)
	return true
}

// chooseTreeClang moves on to the first of the tree's clangs that can compile for all the cards.
func (c chooser) chooseTreeClang() {
	if !c.TreeCompiler || !c.ByClang || c.Recipe.Configure["LLVM_VERSION"] != "" {
		return
	}
	for _, clang := range c.Tree.OwnCompiler.Clangs {
		mix := toolchains.Mix{ByClang: true, Compiler: tool{Kind: toolchains.Clang, Version: clang}, Capabilities: c.Capabilities}
		lacksTarget := slices.ContainsFunc(mix.Check(), func(p *toolchains.Problem) bool { return p.ID == string(finding.CapabilityUnsupported) })
		if version.AtLeast(clang, c.TreeClang) && !lacksTarget {
			c.TreeClang = clang
			return
		}
	}
}
