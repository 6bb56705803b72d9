package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Contents is the check of a wheel's files, given what its audit found.
func Contents(info *wheel.Info, problems finding.List) Check {
	if i := slices.IndexFunc(problems, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
		return Check{Name: "contents", Status: Failed, Detail: problems[i].Message}
	}
	detail := fmt.Sprintf("%d files as RECORD lists them, and no undeclared library", info.Files)
	if len(problems) > 0 {
		detail = fmt.Sprintf("%d files", info.Files)
	}
	if targets := slices.Concat(info.GPU.SASS, info.GPU.PTX, info.GPU.GFX); len(targets) > 0 {
		detail += "; GPU code for " + strings.Join(targets, " ")
	}
	for _, problem := range problems {
		detail += "; passed although " + problem.Message
	}
	return Check{Name: "contents", Status: Passed, Detail: detail}
}
