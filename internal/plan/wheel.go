package plan

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/version"
)

// candidateTag matches the tag of a release candidate, whose suffix recent trees do not hold themselves.
var candidateTag = regexp.MustCompile(`^v\d+\.\d+\.\d+(-rc\d+)$`)

// takesWheelType reports whether the tree calls its wheel X.dev0+selfbuilt unless told otherwise. That satisfies no requirement >=X.
func (p *Plan) takesWheelType() bool { return p.in.Tree.RC.Value("ML_WHEEL_TYPE", "") != "" }

func (p *Plan) candidateSuffix() string {
	match := candidateTag.FindStringSubmatch(p.Source.Ref)
	if match == nil || !p.takesWheelType() {
		return ""
	}
	return match[1]
}

// versionFlags have the wheel bear the tree's own version, as that of older trees does.
func (p *Plan) versionFlags() []string {
	if !p.takesWheelType() {
		return nil
	}
	return []string{"--repo_env=ML_WHEEL_TYPE=release", "--repo_env=ML_WHEEL_VERSION_SUFFIX=" + p.candidateSuffix()}
}

func (p *Plan) wheelName() string {
	if !p.MakesWheel() {
		return ""
	}
	r, machine := p.in.Recipe, p.in.Machine
	own := strings.ReplaceAll(p.in.Tree.Version+p.candidateSuffix(), "-", "")
	if r.Configure["ML_WHEEL_TYPE"]+r.Configure["ML_WHEEL_VERSION_SUFFIX"] != "" {
		own += "*"
	}
	python := "cp" + strings.ReplaceAll(version.Cut(p.Python, 2), ".", "")
	abi := cmp.Or(p.in.Kit.Python.ABI, python)
	if p.in.Kit.Python.ABI == "" && !version.AtLeast(p.Python, "3.8") {
		// Until then an ABI's tag ended in letters for how that Python was built.
		abi += "*"
	}
	platform := "linux_" + host.Processor(machine.Arch)
	switch {
	case machine.OS == "windows":
		platform = "win_" + machine.Arch
	case machine.OS == "darwin":
		platform = "macosx_*"
	case r.Wheel.Manylinux != "":
		platform = "manylinux*_" + host.Processor(machine.Arch)
	}
	name := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(cmp.Or(r.Wheel.Name, string(r.Configure["WHEEL_NAME"]), p.in.Tree.Project)))
	return strings.Join([]string{name, r.Version(own, "*", p.Source.Commit), python, abi, platform}, "-") + ".whl"
}
