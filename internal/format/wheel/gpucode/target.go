package gpucode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Support says how well code serves a GPU.
type Support int

// The kinds of support, worst first.
const (
	None Support = iota
	JIT
	Native
)

// TargetVendor is the maker of the GPU that a target such as sm_80 or gfx906 names, or "".
func TargetVendor(target string) Vendor {
	if strings.HasPrefix(target, "gfx") {
		return AMD
	}
	if cudaTarget.MatchString(target) {
		return NVIDIA
	}
	return ""
}

// Supports returns the best that any of the targets does for a GPU (sm_89, gfx906).
func Supports(targets []string, gpu string) Support {
	best := None
	for _, target := range targets {
		if TargetVendor(gpu) == AMD {
			best = max(best, amdSupport(target, gpu))
		} else {
			best = max(best, cudaSupport(target, gpu))
		}
	}
	return best
}

var cudaTarget = regexp.MustCompile(`^(sm|compute)_(\d{2,3})([af]?)$`)

// Tegra's GPUs share a major number with desktop ones, and run none of their machine code.
var tegra = []int{32, 53, 62, 72, 87, 101}

func cudaSupport(target, gpu string) Support {
	code, device := cudaTarget.FindStringSubmatch(target), cudaTarget.FindStringSubmatch(gpu)
	if code == nil || device == nil {
		return None
	}
	built, _ := strconv.Atoi(code[2])
	have, _ := strconv.Atoi(device[2])
	sameMajor := built/10 == have/10
	switch {
	case built > have, code[3] == "a" && built != have, code[3] == "f" && !sameMajor:
		return None
	case code[1] == "compute":
		return JIT
	case built == have, sameMajor && !slices.Contains(tegra, built) && !slices.Contains(tegra, have):
		return Native
	}
	return None
}

// genericTargets holds the GPUs that each of LLVM's generic AMD targets runs on.
var genericTargets = map[string]*regexp.Regexp{
	"gfx9-generic":    regexp.MustCompile(`^gfx90[02469c]$`),
	"gfx9-4-generic":  regexp.MustCompile(`^gfx9(4.|50)$`),
	"gfx10-1-generic": regexp.MustCompile(`^gfx101.$`),
	"gfx10-3-generic": regexp.MustCompile(`^gfx103.$`),
	"gfx11-generic":   regexp.MustCompile(`^gfx11..$`),
	"gfx12-generic":   regexp.MustCompile(`^gfx120.$`),
}

func amdSupport(target, gpu string) Support {
	gpu, _, _ = strings.Cut(gpu, ":") // gfx90a:xnack-
	if family := genericTargets[target]; target == gpu || family != nil && family.MatchString(gpu) {
		return Native
	}
	return None
}

// Sort orders targets of one kind by age: sm_90 before sm_100, gfx90a before gfx1030.
func Sort(targets []string) {
	width := func(target string) int {
		if TargetVendor(target) == NVIDIA {
			target = strings.TrimRight(target, "af")
		}
		return len(target)
	}
	slices.SortFunc(targets, func(a, b string) int {
		if width(a) != width(b) {
			return width(a) - width(b)
		}
		return strings.Compare(a, b)
	})
}
