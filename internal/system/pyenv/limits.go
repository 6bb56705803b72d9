package pyenv

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

var requirementForm = regexp.MustCompile(`^([\w.-]+)[^;]*?>= ?([\d.]+)`)

// breaks are the releases of other packages that a TensorFlow from before them cannot import.
// A requirement's lower bound dates the wheel.
var breaks = []struct{ name, madeBefore, limit string }{
	// protobuf 4 (3.21) refuses code that protoc generated before 3.19.
	{"protobuf", "3.19", "protobuf<3.21"},
	// NumPy 1.24 removed np.object, and 2 changed the ABI.
	{"numpy", "1.20", "numpy<1.24"},
	{"numpy", "1.26", "numpy<2"},
}

// Limits returns the upper bounds that a TensorFlow wheel needs and does not state, given its requirements.
// Only wheels with generated protobuf code are TensorFlow's in this sense.
func Limits(requires []string) []string {
	var limits []string
	if !strings.Contains(strings.Join(requires, " "), "protobuf") {
		return nil
	}
	for _, requirement := range requires {
		match := requirementForm.FindStringSubmatch(requirement)
		for _, b := range breaks {
			if match != nil && Normalize(match[1]) == b.name && !version.AtLeast(match[2], b.madeBefore) {
				if !states(requires, b.limit) {
					limits = append(limits, b.limit)
				}
				break
			}
		}
	}
	return limits
}

var upperBound = regexp.MustCompile(`^([\w.-]+)[^;]*?(?:<=?|==) ?([\d.]+)[^;]*$`)

// states reports whether a requirement with no marker already keeps a package within a limit.
func states(requires []string, limit string) bool {
	name, bound, _ := strings.Cut(limit, "<")
	return slices.ContainsFunc(requires, func(requirement string) bool {
		match := upperBound.FindStringSubmatch(requirement)
		return match != nil && Normalize(match[1]) == name && version.Compare(match[2], bound) <= 0
	})
}
