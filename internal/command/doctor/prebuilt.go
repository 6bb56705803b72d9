package doctor

import (
	"strings"

	"github.com/tfwheel/tfwheel/internal/command/install"
	"github.com/tfwheel/tfwheel/internal/tensorflow/prebuilt"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// findPrebuilt notes the package that `tfwheel install` would take, and whether that leaves a reason to build.
func (r *Report) findPrebuilt() {
	criteria := prebuilt.Criteria{Machine: r.Machine, Tools: prebuilt.OfTheMachine(r.Toolchains), AnyPython: r.has(toolchains.Conda)}
	for _, python := range install.Pythons(r.tools(toolchains.Python), r.Machine) {
		criteria.Pythons = append(criteria.Pythons, python.Version)
	}
	choice, err := prebuilt.Choose(criteria)
	if err != nil {
		return
	}
	r.Prebuilt = &choice
	what := strings.TrimSuffix(choice.Package+" "+choice.Version+" with "+choice.Plugin, " with ")
	if len(choice.Findings) > 0 {
		for _, f := range choice.Findings {
			// ROCm's chips and its absence have been checked already.
			if f.ID != finding.GFXUnsupported && f.ID != finding.ToolchainMissing {
				r.Findings.Add(f)
			}
		}
		return
	}
	if choice.GPU != "" {
		what += " uses this machine's GPU"
	} else {
		what += " fits this machine"
	}
	if choice.GPU != prebuilt.ROCm || !r.Findings.Has(finding.LibraryMissing) {
		r.Findings.Add(finding.Notef(finding.PrebuiltFits, "the prebuilt %s, so no build is needed", what).WithFix("Run `tfwheel install`."))
	}
}
