package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/configure"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

func (p *Plan) answer() {
	r, kit := p.in.Recipe, p.in.Kit
	settings := configure.Settings{
		Python: p.Layout.Python, PythonLibraries: p.Layout.PythonLibraries,
		Compiler: p.Layout.CC, Clang: kit.Compiler.Kind == toolchains.Clang,
		OptFlags: strings.Join(p.in.cpuFlags(kit), " "), Features: r.Features, Raw: map[string]string{},
	}
	if env := p.Layout.PythonEnv; env != "" && !store.Made(env) {
		settings.Python, settings.PythonLibraries = kit.Python.Path, kit.Python.Libraries
		p.Findings.Add(finding.Notef(finding.ToolchainMissing, "a build answers with a virtual environment of %s, into which it installs %s", kit.Python.Path, strings.Join(p.Layout.Packages, ", ")).
			WithFix("Nothing to do."))
	}
	for variable, answer := range r.Configure {
		settings.Raw[variable] = string(answer)
	}
	if i := slices.IndexFunc(kit.Programs, func(t tool) bool { return t.Kind == toolchains.SWIG }); i >= 0 {
		settings.SWIG = placeholder(kit.Programs[i])
	}
	if r.CUDA != nil {
		settings.CUDA = p.cudaSettings()
	}
	if r.ROCm != nil {
		settings.ROCm = &configure.ROCm{Path: placeholder(kit.ROCm), Targets: kit.GFX}
	}
	if p.in.Machine.OS == "windows" {
		// MSVC rejects the usual answer, which is GCC's. This is the script's own default.
		settings.OptFlags = cmp.Or(settings.OptFlags, "/arch:AVX")
	}
	var open []configure.Question
	p.Configure.Answers, open = p.in.Tree.Configure.Answer(settings)
	for _, q := range open {
		p.Findings.Add(finding.Warnf(finding.ConfigureUnanswered, "./configure has a question with no answer, and a build stops if it is asked: %s (%s)", q.Prompt, q.Variable).
			WithFix(`Answer it in the recipe: [configure] %s = "…"`, q.Variable))
	}
}

func (p *Plan) cudaSettings() *configure.CUDA {
	kit, facts, paths := p.in.Kit, p.in.Tree.CUDA, p.Layout.Toolkits
	s := &configure.CUDA{
		Version: kit.CUDA.Version, Path: paths[toolchains.CUDA], CuDNNPath: paths[toolchains.CuDNN],
		NCCLVersion: version.Cut(kit.NCCL.Version, 1), NCCLPath: paths[toolchains.NCCL],
		Capabilities: p.capabilities(), ByClang: kit.ByClang,
	}
	typedCuDNN := string(p.in.Recipe.CUDA.CuDNN)
	if facts.Hermetic {
		known := facts.Versions
		if len(known) == 0 {
			known = lastUpdates
		}
		s.Version = fullVersion(cmp.Or(newestIn([]string{string(p.in.Recipe.CUDA.Version)}, kit.CUDA.Version), kit.CUDA.Version), facts.Default, known)
		if len(facts.Versions) == 0 && strings.Count(s.Version, ".") == 1 && !slices.Contains(known, s.Version) {
			s.Version += ".0"
		}
		s.CuDNNVersion = fullVersion(kit.CuDNN.Version, facts.DefaultCuDNN, facts.CuDNNVersions)
		return s
	}
	// Old trees put this version after libcudnn.so, so there must be such a file.
	s.CuDNNVersion = version.Cut(kit.CuDNN.Version, 1)
	if _, err := os.Stat(filepath.Join(kit.CuDNN.Libraries, "libcudnn.so."+typedCuDNN)); typedCuDNN != "" && (err == nil || kit.CuDNN.Libraries == "") {
		s.CuDNNVersion = typedCuDNN
	}
	return s
}

// capabilities spells them as 8.9, which leaves PTX to the tree, unless the recipe asked for more than that can say.
func (p *Plan) capabilities() []string {
	all := p.in.Kit.Capabilities
	named := p.in.Tree.CUDA.NamesTargets && slices.ContainsFunc(all, func(c toolchains.Capability) bool { return c.PTX || c.Variant != "" })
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
