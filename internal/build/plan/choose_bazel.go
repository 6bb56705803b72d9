package plan

import (
	"cmp"
	"slices"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// bazelRequest returns the Bazel that the tree asks for, and the span of those that serve.
func (c chooser) bazelRequest() request {
	stated := c.Tree.Bazel
	r := request{Kind: toolchains.Bazel, Version: stated.Pinned, Oldest: cmp.Or(stated.Pinned, stated.Oldest), Newest: stated.Newest}
	for _, candidate := range []string{c.tested.Bazel, stated.Used, stated.Newest, stated.Oldest} {
		if r.Version == "" && candidate != "" && version.AtLeast(candidate, r.Oldest) && version.AtMost(candidate, r.Newest) {
			r.Version = candidate
		}
	}
	// "At least" is no promise: each series, which before 1.0 is two numbers, drops what old trees use.
	series := version.Cut(r.Version, 1)
	if series == "0" {
		series = version.Cut(r.Version, 2)
	}
	if r.Newest == "" || stated.Pinned != "" && !version.AtMost(r.Newest, series) {
		r.Newest = series
	}
	return r
}

func (c chooser) chooseBazel() {
	asked := c.bazelRequest()
	r, fits := asked, func(t tool) bool {
		if c.Tree.Bazel.Pinned != "" {
			return version.In(t.Version, asked.Version)
		}
		return version.AtLeast(t.Version, asked.Oldest) && version.AtMost(t.Version, asked.Newest)
	}
	named := string(c.Recipe.Bazel.Version)
	if named != "" {
		r, fits = request{Kind: toolchains.Bazel, Version: named}, func(t tool) bool { return version.In(t.Version, named) }
	}
	c.Bazel = c.pick(r, c.Recipe.Bazel.Path, fits)
	c.requireVersion(finding.BazelMismatch, c.Bazel, named)
	c.checkBazel(asked)

	// Later releases carry their own Java, and conda-forge's bring one with them.
	if !version.AtLeast(c.Bazel.Version, "0.5") {
		java := request{Kind: toolchains.JDK, Version: "8.0.112", Oldest: "8", Newest: "8"}
		c.JDK = c.pick(java, "", func(t tool) bool { return version.In(t.Version, "8") })
	}
}

func (c chooser) checkBazel(asked request) {
	have, stated := c.Bazel.Version, c.Tree.Bazel
	// The few series after an old tree's own still load it.
	nearEnough := stated.Newest == "" && version.Part(have, 0) == 0 && version.Part(have, 1) <= version.Part(asked.Newest, 1)+2
	var f finding.Finding
	switch {
	case version.In(have, asked.Version) || slices.Contains([]string{c.tested.Bazel, ""}, have):
		return
	case !version.AtLeast(have, asked.Oldest) && !version.In(asked.Oldest, have):
		f = finding.Errorf(finding.BazelMismatch, "this tree needs Bazel %s or later, not %s", asked.Oldest, have)
	case !version.AtMost(have, asked.Newest) && !nearEnough:
		f = finding.Errorf(finding.BazelMismatch, "this tree loads in Bazel up to %s, not in %s", asked.Newest, have)
	case stated.Pinned != "" || !version.AtMost(have, asked.Newest):
		f = finding.Warnf(finding.BazelMismatch, "this tree is made for Bazel %s, and %s is used", asked.Version, have)
	default:
		return
	}
	if installed := c.Bazel.Request; installed != nil && installed.Version == asked.Version {
		f.Message += ", since that one could not be installed"
		c.Findings.Add(f.WithFix("Nothing to do unless Bazel rejects the tree. Then download Bazel %s yourself, and set [bazel] path.", asked.Version))
		return
	}
	c.Findings.Add(f.WithFix("Use Bazel %s: [bazel] version = %[1]q, or its path.", asked.Version))
}
