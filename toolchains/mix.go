package toolchains

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/version"
)

// Problem is a tool that is wrong or absent, or a reason why some do not go together.
type Problem struct {
	ID, Message string
	// Mend gives the nearest thing that works.
	Mend string
	// Doubt marks what may well work, such as a release newer than the tables.
	Doubt bool
}

func (p *Problem) Error() string { return p.Message }

// FindingID returns the id under which tfwheel reports the problem.
func (p *Problem) FindingID() string { return p.ID }

// Fix returns the mend.
func (p *Problem) Fix() string { return p.Mend }

// Mix is what a CUDA build is made of. A tool that is not installed needs only its Kind and Version,
// and an empty version is not checked.
type Mix struct {
	TensorFlow            string
	CUDA, CuDNN, Compiler Tool
	// ByClang has clang compile the GPU code in nvcc's place.
	ByClang      bool
	Capabilities []Capability
	Driver       string
}

// NewestHost returns the newest host compiler of a kind that the mix's nvcc accepts, or "" for no known limit.
func (m Mix) NewestHost(kind Kind) string {
	release, _ := releaseOf(m.CUDA.Version)
	switch {
	case m.ByClang:
		return ""
	case kind == Clang:
		return cmp.Or(m.CUDA.NewestClang, release.newestClang)
	}
	return cmp.Or(m.CUDA.NewestGCC, release.newestGCC)
}

// Check returns what speaks against the mix. What TensorFlow lists as tested is never refused.
func (m Mix) Check() []*Problem {
	release, known := releaseOf(m.CUDA.Version)
	var problems []*Problem
	if !known && m.CUDA.Version != "" {
		problems = append(problems, m.unlistedCUDA())
	}
	tested, _ := TestedWith(m.TensorFlow)
	testedCUDA := tested.CUDA != "" && version.In(m.CUDA.Version, tested.CUDA)
	if !testedCUDA || tested.Compiler != m.Compiler.Kind || !version.In(m.Compiler.Version, version.Cut(tested.CompilerVersion, 1)) {
		problems = append(problems, m.checkCompiler())
	}
	if cudnn := m.CuDNN.Version; known && cudnn != "" && (!version.AtLeast(cudnn, release.oldestCuDNN) || !version.AtMost(cudnn, release.newestCuDNN)) {
		nearest := release.newestCuDNN
		if !version.AtLeast(cudnn, release.oldestCuDNN) {
			nearest = release.oldestCuDNN
		}
		problems = append(problems, &Problem{
			ID: "cudnn-mismatch", Message: fmt.Sprintf("cuDNN %s is not made for CUDA %s", cudnn, m.CUDA.Version),
			Mend: fmt.Sprintf("Use cuDNN %s (--cudnn %[1]s).", nearest),
		})
	}
	for _, capability := range m.Capabilities {
		problems = append(problems, m.checkCapability(capability))
	}
	if m.Driver != "" && known && !version.AtLeast(m.Driver, release.oldestDriver) {
		problems = append(problems, &Problem{
			ID: "driver-too-old", Message: fmt.Sprintf("CUDA %s needs driver %s or later, and this machine has %s", m.CUDA.Version, release.oldestDriver, m.Driver),
			Mend: "Update the driver" + orCUDA(m.nearestCUDA(func(r cudaRelease) bool { return version.AtLeast(m.Driver, r.oldestDriver) })) +
				". If the wheel is for another machine, pass --allow driver-too-old.",
		})
	}
	return slices.DeleteFunc(problems, func(p *Problem) bool { return p == nil })
}

func (m Mix) unlistedCUDA() *Problem {
	newest := cudaReleases()[len(cudaReleases())-1].version
	if version.AtLeast(m.CUDA.Version, newest) {
		return &Problem{
			ID: "cuda-unsupported", Doubt: true, Message: fmt.Sprintf("CUDA %s is newer than the tables, which end at %s", m.CUDA.Version, newest),
			Mend: "Try the toolchain on one --target before giving it hours.",
		}
	}
	return &Problem{
		ID: "cuda-unsupported", Message: fmt.Sprintf("%s is not a CUDA release that TensorFlow builds with", m.CUDA.Version),
		Mend: fmt.Sprintf("Use --cuda %s. A compute capability goes in --capabilities.", m.nearestCUDA(func(cudaRelease) bool { return true })),
	}
}

func (m Mix) checkCompiler() *Problem {
	kind, have := m.Compiler.Kind, m.Compiler.Version
	newest := m.NewestHost(kind)
	switch {
	case have == "":
		return nil
	case !version.AtMost(have, newest):
		accepts := func(r cudaRelease) bool {
			return version.AtMost(have, cmp.Or(Mix{CUDA: Tool{Version: r.version}}.NewestHost(kind), "0"))
		}
		return &Problem{
			ID: "compiler-unsupported", Message: fmt.Sprintf("nvcc %s accepts %s up to %s, not %s", m.CUDA.Version, kind.Title(), newest, have),
			Mend: fmt.Sprintf("Use %s %s ([compiler] version = %[2]q, or its path)%s.", kind.Title(), newest, orCUDA(m.nearestCUDA(accepts))),
		}
	case kind == GCC && version.In(have, "10.3") && version.In(m.CUDA.Version, "11.2"):
		return &Problem{ID: "compiler-unsupported", Message: "GCC 10.3 crashes under nvcc 11.2", Mend: `Use GCC 9 ([compiler] version = "9").`}
	case kind == GCC && version.AtLeast(m.CUDA.Version, "12") && !version.AtLeast(have, "6"):
		return &Problem{
			ID: "compiler-unsupported", Message: fmt.Sprintf("nvcc %s needs GCC 6 or later, not %s", m.CUDA.Version, have),
			Mend: fmt.Sprintf("Use GCC %s ([compiler] version = %[1]q).", cmp.Or(newest, "13")),
		}
	}
	return nil
}

func (m Mix) checkCapability(c Capability) *Problem {
	refuse := func(mend, format string, args ...any) *Problem {
		return &Problem{ID: "capability-unsupported", Message: fmt.Sprintf(format, args...), Mend: mend}
	}
	cuda := m.CUDA.Version
	i := slices.IndexFunc(architectures(), func(a architecture) bool { return a.capability == c.number() })
	listedByNVCC := slices.Contains(m.CUDA.Targets, Capability{Major: c.Major, Minor: c.Minor}.Compute())
	_, isCUDARelease := releaseOf(c.number())
	switch {
	case i < 0 && listedByNVCC:
		return nil
	case i < 0 && c.number() == "2.1":
		return refuse("Those cards run code for 2.0, but TensorFlow needs 3.0 or more: build for the CPU.", "no nvcc has a target compute_21")
	case i < 0 && isCUDARelease:
		return refuse("Give the card's capability or its name, such as 8.9 or \"RTX 4090\"; the CUDA version goes in --cuda.", "%s is a CUDA version, not a compute capability", c)
	case i < 0 && version.AtLeast(c.number(), architectures()[len(architectures())-1].capability) && len(m.CUDA.Targets) == 0:
		doubt := refuse("Try the toolchain on one --target before giving it hours.", "compute capability %s is newer than the tables", c)
		doubt.Doubt = true
		return doubt
	case i < 0:
		return refuse("Give the card's name, or see `nvidia-smi --query-gpu=compute_cap --format=csv`.", "no GPU has compute capability %s", c)
	}
	a := architectures()[i]
	if first := map[string]string{"a": "12.0", "f": "12.9"}[c.Variant]; !version.AtLeast(a.firstCUDA, first) {
		a.firstCUDA = first
	}
	floor := "3.0"
	if version.AtLeast(m.TensorFlow, "1.12.1") {
		floor = "3.5"
	}
	switch {
	case m.TensorFlow != "" && !version.AtLeast(c.number(), floor):
		return refuse("Build for the CPU, or take TensorFlow 1.12.0 or older for 3.0.", "TensorFlow %s needs compute capability %s or more, not %s", m.TensorFlow, floor, c)
	case c.Variant != "" && c.Major < 9:
		return refuse("Write "+c.number()+".", "there is no target %s", c.SM())
	case cuda != "" && (len(m.CUDA.Targets) > 0 && !listedByNVCC || !a.targetedBy(cuda) && (!listedByNVCC || c.Variant != "")):
		mend := "Use --cuda " + m.nearestCUDA(func(r cudaRelease) bool { return a.targetedBy(r.version) })
		if older := newestTarget(cuda); !version.AtLeast(cuda, a.firstCUDA) && older != "" {
			mend += ", or --capabilities " + older + ", whose PTX the card compiles on its first run"
		}
		return refuse(mend+".", "CUDA %s cannot target compute capability %s", cuda, c)
	case m.ByClang && m.Compiler.Version != "" && !version.AtLeast(m.Compiler.Version, a.firstLLVM):
		return refuse(fmt.Sprintf(`Use clang %s ([compiler] version = %[1]q), or [cuda] compiler = "nvcc".`, a.firstLLVM), "clang %s cannot target %s", m.Compiler.Version, c.SM())
	}
	return nil
}

// newestTarget returns the newest capability of a desktop or server card that a CUDA release targets.
func newestTarget(cuda string) string {
	for _, a := range slices.Backward(architectures()) {
		if a.targetedBy(cuda) && !slices.Contains([]string{"3.2", "5.3", "6.2", "7.2", "8.7"}, a.capability) {
			return a.capability
		}
	}
	return ""
}

// nearestCUDA returns the release closest to the mix's for which fits holds, or "".
func (m Mix) nearestCUDA(fits func(cudaRelease) bool) string {
	nearest := ""
	for _, r := range cudaReleases() {
		if fits(r) && (nearest == "" || version.AtLeast(m.CUDA.Version, r.version)) {
			nearest = r.version
		}
	}
	return nearest
}

func orCUDA(cuda string) string {
	return strings.TrimSuffix(", or use --cuda "+cuda, ", or use --cuda ")
}
