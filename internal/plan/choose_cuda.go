package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// lastUpdates completes a CUDA release where another repository has the tree's list. From NVIDIA's toolkit archive.
var lastUpdates = []string{"12.1.1", "12.2.0", "12.3.2", "12.4.1", "12.5.1", "12.6.3", "12.8.1", "12.9.1", "13.0.2", "13.1.1", "13.2.0"}

func (c chooser) mix() toolchains.Mix {
	m := toolchains.Mix{TensorFlow: c.Tree.Version, CUDA: c.CUDA, CuDNN: c.CuDNN, ByClang: c.ByClang, Capabilities: c.Capabilities, Driver: c.Machine.Driver}
	if !c.TreeCompiler {
		m.Compiler = c.Compiler
	}
	return m
}

// orFromTree is pick for a part of CUDA, which a hermetic tree downloads where none is installed or can be.
func (c chooser) orFromTree(r request, path string, fits func(tool) bool) tool {
	byTree := c.Recipe.CUDA.Hermetic || slices.Contains(c.FromTree, toolchains.CUDA) ||
		!slices.ContainsFunc(c.find(r.Kind), fits) && (!c.canInstall(r) || slices.Contains(c.Unavailable, r.Kind))
	if c.Locked != nil {
		_, local := c.Locked.Tool(r.Kind)
		byTree = !local
	}
	if path == "" && c.Tree.CUDA.Hermetic && byTree {
		c.FromTree = append(c.FromTree, r.Kind)
		return tool{Kind: r.Kind, Version: r.Version}
	}
	return c.pick(r, path, fits)
}

func (c chooser) chooseCUDA() {
	asked, facts := c.Recipe.CUDA, c.Tree.CUDA
	wanted := string(asked.Version)
	if asked.Hermetic && !facts.Hermetic {
		c.Findings.Add(finding.Errorf(finding.CUDAUnsupported, "TensorFlow %s cannot download CUDA itself", c.Tree.Version).WithFix("Leave out [cuda] hermetic."))
	}
	r := request{Kind: toolchains.CUDA, Version: wanted, Math: facts.UsesCuDNN}
	if !strings.Contains(wanted, ".") {
		r.Version = version.Cut(cmp.Or(newestIn([]string{facts.Default}, wanted), newestIn([]string{c.tested.CUDA}, wanted), newestIn([]string{"12.4"}, wanted), wanted+".0"), 2)
	}
	c.CUDA = c.orFromTree(r, asked.Path, func(t tool) bool {
		return version.In(t.Version, version.Cut(wanted, 2)) && (t.Math || !r.Math) && (wanted != "" || c.refuseCUDA(t.Version) == nil)
	})
	c.requireVersion(finding.CUDAUnsupported, c.CUDA, wanted)
	if f := c.refuseCUDA(cmp.Or(newestIn([]string{wanted}, c.CUDA.Version), c.CUDA.Version)); f != nil {
		c.Findings.Add(*f)
	}
	if facts.UsesCuDNN {
		c.chooseCuDNN()
	}
	// Without one, the tree builds or downloads its own NCCL.
	if asked.NCCLPath != "" {
		c.NCCL = c.pick(request{Kind: toolchains.NCCL}, asked.NCCLPath, nil)
	} else if on, set := c.Recipe.Features["nccl"]; facts.Hermetic && c.CUDA.Path != "" && (on || !set) {
		c.NCCL = append(c.find(toolchains.NCCL), tool{})[0]
	}
}

// refuseCUDA says why the tree does not know a CUDA version, or is nil.
func (c chooser) refuseCUDA(cuda string) *finding.Finding {
	facts, major := c.Tree.CUDA, version.Part(cuda, 0)
	var f finding.Finding
	switch testedMajor := version.Part(c.tested.CUDA, 0); {
	case !facts.UsesCuDNN || c.tested.CUDA != "" && version.In(cuda, c.tested.CUDA) && len(facts.Versions) == 0:
		return nil
	case len(facts.Versions) > 0:
		if newestIn(facts.Versions, cuda) != "" || slices.Contains(facts.Versions, version.Cut(cuda, 2)) {
			return nil
		}
		nearest := facts.Versions[0]
		for _, known := range facts.Versions {
			if version.AtMost(known, cuda) {
				nearest = known
			}
		}
		f = finding.Errorf(finding.CUDAUnsupported, "this tree does not know CUDA %s; it knows %s", cuda, strings.Join(facts.Versions, ", ")).WithFix("Use --cuda %s.", nearest)
	case facts.Hermetic:
		if version.AtLeast(cuda, "11.8") {
			return nil
		}
		f = finding.Errorf(finding.CUDAUnsupported, "this tree does not know CUDA %s", cuda).WithFix("Use --cuda %s.", facts.Default)
	case facts.NewestMajor != "" && major > version.Part(facts.NewestMajor, 0):
		f = finding.Errorf(finding.CUDAUnsupported, "this tree has code for CUDA up to %s.x, not for %s", facts.NewestMajor, cuda).
			WithFix("Use --cuda %s, or a newer TensorFlow.", cmp.Or(c.tested.CUDA, facts.NewestMajor+".0"))
	case facts.NewestMajor != "" && major >= testedMajor-1:
		return nil
	default:
		// Trees from before 1.0 were made for CUDA 7.5, and have no tested configuration.
		madeFor := cmp.Or(c.tested.CUDA, "7.5")
		if apart := distance(cuda, madeFor); apart <= 1 || c.tested.CUDA == "" && version.AtLeast(c.Tree.Version, "1") {
			return nil
		}
		f = finding.Errorf(finding.CUDAUnsupported, "TensorFlow %s is made for CUDA %s, and does not compile with %s", c.Tree.Version, madeFor, cuda).
			WithFix("Use --cuda %s, or another TensorFlow.", madeFor)
	}
	return &f
}

func (c chooser) chooseCuDNN() {
	asked, facts := c.Recipe.CUDA, c.Tree.CUDA
	wanted := string(asked.CuDNN)
	suits := func(cudnn string) bool {
		problems := toolchains.Mix{CUDA: tool{Version: c.CUDA.Version}, CuDNN: tool{Version: cudnn}}.Check()
		return !slices.ContainsFunc(problems, func(p *toolchains.Problem) bool { return p.ID == string(finding.CuDNNMismatch) }) && c.refuseCuDNN(cudnn) == nil
	}
	r := request{Kind: toolchains.CuDNN, Version: wanted, CUDA: version.Cut(c.CUDA.Version, 2)}
	for _, major := range []string{version.Cut(cmp.Or(facts.DefaultCuDNN, c.tested.CuDNN), 1), "9", "8", "7", "5", "4"} {
		if r.Version == "" && major != "" && suits(major) {
			r.Version = major
		}
	}
	c.CuDNN = c.orFromTree(r, asked.CuDNNPath, func(t tool) bool {
		forThisCUDA := t.Request == nil || version.Part(t.Request.CUDA, 0) == version.Part(r.CUDA, 0)
		return version.In(t.Version, wanted) && forThisCUDA && (wanted != "" || suits(t.Version))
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
	if version.AtMost(cudnn, newest) {
		return nil
	}
	f := finding.Errorf(finding.CuDNNMismatch, "this tree has code for cuDNN up to %s.x, not for %s", newest, cudnn).WithFix("Use --cudnn %s.", newest)
	return &f
}

// fullVersion spells a version as hermetic CUDA wants it: the default if that is in the series, else the newest known.
func fullVersion(series, preferred string, known []string) string {
	return cmp.Or(newestIn([]string{preferred}, series), newestIn(known, series), series)
}

// commonCapabilities are one for each generation whose code the others of it run.
var commonCapabilities = []string{"3.5", "5.2", "6.0", "7.0", "7.5", "8.0", "9.0", "12.0"}

func (c chooser) chooseCapabilities() {
	typed := []string(c.Recipe.CUDA.Capabilities)
	if len(typed) == 0 && c.Locked != nil {
		typed = strings.Fields(c.Locked.Settings["capabilities"])
	}
	if len(typed) == 0 {
		for _, gpu := range c.Machine.GPUs {
			typed = append(typed, cmp.Or(gpu.Capability, gpu.Name))
		}
	}
	for _, text := range typed {
		capability, err := toolchains.ParseCapability(text)
		if c.Findings.Add(finding.From(err)...); err == nil && !slices.Contains(c.Capabilities, capability) {
			c.Capabilities = append(c.Capabilities, capability)
		}
	}
	slices.SortFunc(c.Capabilities, func(a, b toolchains.Capability) int { return version.Compare(a.String(), b.String()) })
	if len(typed) > 0 {
		return
	}
	var chosen []string
	for _, text := range slices.Backward(commonCapabilities) {
		capability, _ := toolchains.ParseCapability(text)
		mix := c.mix()
		mix.Capabilities = []toolchains.Capability{capability}
		refused := slices.ContainsFunc(mix.Check(), func(p *toolchains.Problem) bool { return p.ID == string(finding.CapabilityUnsupported) })
		if !refused && len(chosen) < 3 {
			c.Capabilities, chosen = slices.Insert(c.Capabilities, 0, capability), slices.Insert(chosen, 0, text)
		}
	}
	c.Findings.Add(finding.Warnf(finding.CapabilityDefault, "no capability is named and this machine has no GPU, so the wheel is for %s", strings.Join(chosen, ", ")).
		WithFix(`Name the cards that it is for, as in --capabilities "RTX 4090". Each one fewer shortens the build.`))
}
