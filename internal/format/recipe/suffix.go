package recipe

import (
	"regexp"
	"strings"
)

var (
	suffixForm = regexp.MustCompile(`^(\.post\d+)?(\.dev\d+)?(\+[a-z0-9]+(\.[a-z0-9]+)*)?$`)
	// ownDev is how the version of TensorFlow's master ends.
	ownDev = regexp.MustCompile(`[._-]?dev\d*$`)
)

func (r *Recipe) checkSuffix(c *checker) {
	typed := r.Wheel.VersionSuffix
	r.Wheel.VersionSuffix = strings.ToLower(strings.ReplaceAll(typed, "YYYYMMDD", "{date}"))
	example := strings.NewReplacer("{date}", "20260101", "{commit}", "g1", "{accelerator}", "cpu").Replace(r.Wheel.VersionSuffix)
	c.require(suffixForm.MatchString(example), typed, `Write it as PEP 440 does: ".dev{date}", "+{accelerator}.{commit}", "+cu124.sm89".`, "%q cannot end a version", typed)
}

// Version returns the version of the wheel that a tree calls own, built on a date such as 20260101.
func (r *Recipe) Version(own, date, commit string) string {
	suffix := strings.NewReplacer(
		"{date}", date, "{commit}", "g"+commit[:min(len(commit), 9)], "{accelerator}", Accelerator{Name: r.Accelerator, CUDA: r.CUDA, ROCm: r.ROCm}.label(),
	).Replace(r.Wheel.VersionSuffix)
	if suffix == "" {
		return own
	}
	release, _, _ := strings.Cut(own, "+")
	if suffix[0] == '.' {
		release = ownDev.ReplaceAllString(release, "")
	}
	return release + suffix
}
