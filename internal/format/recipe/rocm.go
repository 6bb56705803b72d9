package recipe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// ROCm is the [rocm] table, whose presence asks for a build for AMD's GPUs.
type ROCm struct {
	Version Text     `toml:"version" affects:"compile,resolved"`
	Path    string   `toml:"path" affects:"compile,resolved"`
	GFX     Versions `toml:"gfx" affects:"compile,resolved"`
}

// finishROCm lays the flags over the table. A flag of one maker sets aside the file's table of the other.
func (r *Recipe) finishROCm(flags CommandLine, here string) {
	forCUDA, forROCm := flags.CUDA+flags.CuDNN != "" || len(flags.Capabilities) > 0, flags.ROCm != "" || len(flags.GFX) > 0
	if !forROCm {
		if forCUDA {
			r.ROCm = nil
		}
		return
	}
	r.ROCm = cmp.Or(r.ROCm, &ROCm{})
	r.Accelerators = nil
	if !forCUDA {
		r.CUDA = nil
	}
	if isPath(flags.ROCm) {
		r.ROCm.Version, r.ROCm.Path = "", absolute(here, flags.ROCm)
	} else if flags.ROCm != "" {
		if differs(r.ROCm.Version, flags.ROCm) {
			r.ROCm.Path = ""
		}
		r.ROCm.Version = Text(flags.ROCm)
	}
	if len(flags.GFX) > 0 {
		r.ROCm.GFX = SplitVersions(flags.GFX...)
	}
}

// rocmTables returns [rocm], or those of the matrix.
func (r *Recipe) rocmTables() (tables []*ROCm) {
	for _, a := range append([]Accelerator{{ROCm: r.ROCm}}, r.Accelerators...) {
		if a.ROCm != nil {
			tables = append(tables, a.ROCm)
		}
	}
	return tables
}

func (r *Recipe) checkROCm(c *checker) {
	for _, a := range append([]Accelerator{{CUDA: r.CUDA, ROCm: r.ROCm}}, r.Accelerators...) {
		c.require(a.CUDA == nil || a.ROCm == nil, "rocm", "Keep one of them, or give each an [[accelerator]].", "a wheel is for CUDA or for ROCm, and both are asked for")
	}
	for _, rocm := range r.rocmTables() {
		c.version("[rocm] version", &rocm.Version)
		var targets Versions
		for _, typed := range rocm.GFX {
			if gfx, err := toolchains.ParseGFX(typed); err != nil {
				c.require(false, typed, finding.From(err)[0].Fix, "%v", err)
			} else if !slices.Contains(targets, gfx) {
				targets = append(targets, gfx)
			}
		}
		rocm.GFX = targets
	}
}

// label is such as "rocm64.gfx1100".
func (rocm *ROCm) label() string {
	label := "rocm" + strings.ReplaceAll(version.Cut(string(rocm.Version), 2), ".", "")
	for _, gfx := range rocm.GFX {
		chip, _, _ := strings.Cut(gfx, ":")
		label += "." + chip
	}
	return label
}
