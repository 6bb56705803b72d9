package install

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

//go:embed holds.tsv
var holdsTable string

// lastForTFLearn is the last TensorFlow under which TFLearn imports.
const lastForTFLearn = "2.12"

var requirementParts = regexp.MustCompile(`^\s*([\w.-]+)\s*(?:\[[^\]]*\])?\s*\(?([^;()]*)\)?\s*(;.*)?$`)

// nameOf returns the project that a requirement asks for, or "" if it is none.
func nameOf(requirement string) string {
	if parts := requirementParts.FindStringSubmatch(requirement); parts != nil {
		return pyenv.Normalize(parts[1])
	}
	return ""
}

func asksFor(requirements []string, name string) bool {
	return slices.ContainsFunc(requirements, func(requirement string) bool { return nameOf(requirement) == name })
}

// holdsFor returns the constraints under which a TensorFlow release works with the packages that a user adds.
func holdsFor(release string, with []string) (holds []string) {
	for line := range strings.Lines(holdsTable) {
		if row := strings.Split(line, "\t"); line[0] != '#' && version.AtLeast(release, row[0]) && version.AtMost(release, row[1]) {
			holds = append(holds, row[2])
		}
	}
	if asksFor(with, "tflearn") {
		// Pillow 10 removed Image.ANTIALIAS, which TFLearn names as it is imported.
		holds = append(holds, "pillow<10")
	}
	return holds
}

// statedBounds returns what a wheel itself asks of NumPy and protobuf. pip forgets it at the next install, and only warns.
func statedBounds(requires []string) (bounds []string) {
	for _, requirement := range requires {
		parts := requirementParts.FindStringSubmatch(requirement)
		if name := nameOf(requirement); (name == "numpy" || name == "protobuf") && parts[2] != "" && !strings.Contains(parts[3], "extra") {
			bounds = append(bounds, name+strings.ReplaceAll(parts[2], " ", "")+parts[3])
		}
	}
	return bounds
}

var nextPackage = regexp.MustCompile(`,\s*([A-Za-z])`)

// SplitPackages reads "scipy,matplotlib" as two packages, and "scipy>=1,<2" and "a[b,c]" as one.
func SplitPackages(typed []string) (packages []string) {
	for _, text := range typed {
		if strings.ContainsAny(text, "[;") {
			packages = append(packages, text)
		} else {
			packages = append(packages, strings.Split(nextPackage.ReplaceAllString(text, "\n$1"), "\n")...)
		}
	}
	return packages
}
