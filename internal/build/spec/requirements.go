package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// BuiltAgainst is what a wheel's requirements must agree with. It is empty for a wheel without CUDA.
type BuiltAgainst struct {
	CUDA, CuDNN string
	// NewestCuDNN is the last series that runs on the wheel's cards, if one is.
	NewestCuDNN string
	TensorRT    bool
}

// nvidiaRequirement takes apart such as `nvidia-cudnn-cu12 (==9.3.0.75) ; extra == "and-cuda"`.
var nvidiaRequirement = regexp.MustCompile(`^nvidia[-_]([a-z_-]+?)(?:[-_]cu(\d+))?\s*(\(?[<>=~!][^;]*?)?\s*(;.*)?$`)

// lowerBound finds the oldest version that a specifier allows.
var lowerBound = regexp.MustCompile(`(?:==|>=|~=)\s*([\d.]+)`)

// Requirements returns a wheel's requirements as they must be: with the upper bounds without which it does not import,
// and with NVIDIA's packages in versions that it loads. The trees write those down for their makers' own build.
func (b BuiltAgainst) Requirements(own []string) (agreed []string) {
	for _, requirement := range own {
		if b.CUDA != "" {
			requirement = b.agree(requirement, madeForCUDA(own))
		}
		if requirement != "" {
			agreed = append(agreed, requirement)
		}
	}
	return append(agreed, pyenv.Limits(own)...)
}

// madeForCUDA returns the release of the CUDA runtime that the requirements start at.
func madeForCUDA(requirements []string) string {
	for _, requirement := range requirements {
		if m := nvidiaRequirement.FindStringSubmatch(requirement); m != nil && strings.ReplaceAll(m[1], "_", "-") == "cuda-runtime" {
			return version.Cut(oldestAllowed(m[3]), 2)
		}
	}
	return ""
}

func oldestAllowed(specifier string) string {
	if match := lowerBound.FindStringSubmatch(specifier); match != nil {
		return match[1]
	}
	return ""
}

// agree returns one requirement as it must be, or "" if the wheel has no use for it.
func (b BuiltAgainst) agree(requirement, madeFor string) string {
	if strings.HasPrefix(requirement, "tensorrt") && !b.TensorRT {
		return ""
	}
	m := nvidiaRequirement.FindStringSubmatch(requirement)
	if m == nil {
		return requirement
	}
	library, specifier, marker := strings.ReplaceAll(m[1], "_", "-"), m[3], m[4]
	major := version.Part(b.CUDA, 0)
	sameSeries := version.Part(madeFor, 0) == major
	// From CUDA 13 on, only the libraries with releases of their own keep the series in their name.
	name := "nvidia-" + library
	if major < 13 || slices.Contains([]string{"cudnn", "nccl", "nvshmem"}, library) {
		name += fmt.Sprintf("-cu%d", major)
	}
	switch {
	case library == "cudnn":
		if sameSeries && b.loadsEveryCuDNN(specifier) {
			return requirement
		}
		return name + b.cudnnSpan() + marker
	case sameSeries && version.AtLeast(madeFor, b.CUDA):
		return requirement
	case library == "nvjitlink" && major < 12:
		return ""
	case strings.HasPrefix(library, "cuda-") || library == "nvjitlink" || library == "cublas":
		// These are numbered like CUDA itself.
		return fmt.Sprintf("%s>=%s,<%d%s", name, b.CUDA, major+1, marker)
	case sameSeries && library == "nccl":
		return requirement
	}
	return name + marker
}

// loadsEveryCuDNN reports whether the wheel loads all that a specifier allows. TensorFlow refuses an older minor release than its own.
func (b BuiltAgainst) loadsEveryCuDNN(specifier string) bool {
	oldest := oldestAllowed(specifier)
	isPinned := strings.Contains(specifier, "==")
	suitsCards := b.NewestCuDNN == "" || isPinned && version.AtMost(oldest, b.NewestCuDNN)
	return version.Part(oldest, 0) == version.Part(b.CuDNN, 0) && version.AtLeast(oldest, b.CuDNN) && suitsCards
}

func (b BuiltAgainst) cudnnSpan() string {
	major := version.Part(b.CuDNN, 0)
	if version.Part(b.NewestCuDNN, 0) == major && version.AtMost(b.CuDNN, b.NewestCuDNN) {
		return fmt.Sprintf(">=%s,<%d.%d", b.CuDNN, major, version.Part(b.NewestCuDNN, 1)+1)
	}
	return fmt.Sprintf(">=%s,<%d", b.CuDNN, major+1)
}
