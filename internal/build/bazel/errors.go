package bazel

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// failure matches the line with which Bazel reports an action or a repository that failed, and what it names.
var failure = regexp.MustCompile(`^ERROR: (?:An error occurred during the (fetch of repository '[^']+')|\S+:\d+:\d+: (.+?) failed[:. ])`)

// mostListed keeps a header that breaks a thousand files from flooding the terminal.
const mostListed = 50

// Errors collects all that failed in one call of Bazel. Under --keep_going that is more than the first cause.
type Errors struct{ failed []string }

// Read takes in one line of Bazel's output.
func (e *Errors) Read(line string) {
	// Bazel repeats a failed fetch for each target that needs the repository.
	if !strings.HasPrefix(line, "ERROR: ") || strings.Contains(line, "no such package") {
		return
	}
	if match := failure.FindStringSubmatch(line); match != nil && !slices.Contains(e.failed, match[1]+match[2]) {
		e.failed = append(e.failed, match[1]+match[2])
	}
}

// Further returns a finding that lists the failures, if there were several.
func (e *Errors) Further() finding.List {
	if len(e.failed) < 2 {
		return nil
	}
	listed := strings.Join(e.failed[:min(len(e.failed), mostListed)], "\n")
	return finding.List{finding.Errorf(finding.BuildFailed, "%d things failed in all:\n%s", len(e.failed), listed).
		WithFix("The log has the output of each, after a line that starts with ERROR.")}
}
