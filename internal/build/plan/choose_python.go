package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// supportedPythons returns the versions that the tree supports, oldest first, or nil if it sets no limit.
func (c chooser) supportedPythons() []string {
	listed := slices.Clone(c.Tree.Python.Versions)
	if len(listed) == 0 || c.Tree.Python.Hermetic {
		return listed
	}
	// setup.py lists fewer than were tested, and before 1.0 only 2.7.
	tested := c.tested
	if !version.AtLeast(c.Tree.Version, "1") {
		tested, _ = toolchains.TestedWith("1.0")
	}
	for _, python := range []string{"2.7", "3.3", "3.4", "3.5", "3.6", "3.7", "3.8", "3.9", "3.10", "3.11"} {
		// A fork may have dropped Python 2.
		if tested.HasPython(python) && version.Part(python, 0) >= version.Part(listed[0], 0) {
			listed = append(listed, python)
		}
	}
	slices.SortFunc(listed, version.Compare)
	return slices.Compact(listed)
}

func (c chooser) choosePython() {
	supported := c.supportedPythons()
	isSupported := func(python string) bool {
		return len(supported) == 0 || slices.ContainsFunc(supported, func(s string) bool { return version.In(python, s) })
	}
	// Unasked, Python 2 is for the trees that list no other.
	wanted, series := c.Constraints.Python, c.Constraints.Python
	if series == "" && newestIn(c.Tree.Python.Versions, "3") != "" {
		series = "3"
	}
	r := request{Kind: toolchains.Python, Version: wanted}
	if !strings.Contains(wanted, ".") {
		r.Version = cmp.Or(newestIn(c.Tree.Python.Versions, wanted), newestIn(supported, wanted), pyenv.DefaultRelease(wanted))
	}
	needsHeaders := !c.Tree.Python.Hermetic || c.UsesLocalPython()
	c.Toolchain.Python = c.pick(r, c.Recipe.Python.Path, func(t tool) bool {
		return version.In(t.Version, series) && (strings.Contains(wanted, ".") || isSupported(t.Version)) &&
			cmp.Or(t.Arch, c.Machine.Arch) == c.Machine.Arch && pyenv.CanCreate(t) && (t.Headers != "" || !needsHeaders)
	})
	python := c.Toolchain.Python
	c.requireVersion(finding.PythonUnsupported, python, wanted)
	for _, emulated := range pyenv.Emulated(python, c.Machine.OS, c.Machine.Arch) {
		emulated.Severity = finding.Error
		c.Findings.Add(emulated)
	}
	if python.Path != "" && python.ABI != "" && python.Headers == "" && needsHeaders {
		c.Findings.Add(finding.Errorf(finding.ToolchainMissing, "%s has no Python.h", python.Path).
			WithFix("Install its development package, or leave out [python] path."))
	}
	if isSupported(python.Version) {
		return
	}
	nearest := supported[0]
	for _, s := range supported {
		if version.AtLeast(python.Version, s) && version.Part(s, 0) == version.Part(python.Version, 0) {
			nearest = s
		}
	}
	lacks := "does not support"
	if c.Tree.Python.Hermetic {
		lacks = "has no requirements lock for"
	}
	c.Findings.Add(finding.Errorf(finding.PythonUnsupported, "TensorFlow %s %s Python %s; it takes %s", c.Tree.Version, lacks, version.Cut(python.Version, 2), strings.Join(supported, ", ")).
		WithFix("Use --python %s.", nearest))
}

// newestIn returns the last of the versions that belongs to a series, or "".
func newestIn(versions []string, series string) string {
	newest := ""
	for _, v := range versions {
		if version.In(v, series) && version.AtLeast(v, newest) {
			newest = v
		}
	}
	return newest
}
