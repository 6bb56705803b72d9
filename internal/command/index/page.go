package index

import (
	_ "embed"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/system/owned"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

//go:embed pages.html
var pagesText string

var pages = template.Must(template.New("").Parse(pagesText))

func render(path string, isOurs owned.Proof, page string, data any) error {
	return owned.Write(path, isOurs, func(w io.Writer) error { return pages.ExecuteTemplate(w, page, data) })
}

// row is one build on the page.
type row struct {
	report.Stored
	// Outcome is "passed", "failed", or "partial" for a build that reached its time limit.
	Outcome     string
	Wheel, Link string
	Took        time.Duration
	// Longest is the step that took most of it.
	Longest       string
	Count         map[string]int
	SkippedChecks string
}

func writePage(path string, reports []report.Stored, wheels []string) error {
	listed := map[string]bool{}
	for _, name := range wheels {
		listed[name] = true
	}
	var rows []row
	for _, r := range reports {
		each := row{Stored: r, Outcome: "passed", Link: "./" + link(r.Stem), Count: map[string]int{}}
		switch {
		case r.Findings.Has(finding.TimeLimit):
			each.Outcome = "partial"
		case r.Findings.Failed():
			each.Outcome = "failed"
		case listed[r.Stem+".whl"]:
			each.Wheel = r.Stem + ".whl"
		default:
			continue
		}
		var skipped []string
		for _, check := range r.Checks {
			each.Count[string(check.Status)]++
			if check.Status == verify.Skipped {
				skipped = append(skipped, check.Name)
			}
		}
		longest := 0.0
		for _, step := range r.Steps {
			each.Took += time.Duration(step.Seconds * float64(time.Second))
			if step.Seconds > longest {
				longest, each.Longest = step.Seconds, "most in "+step.Name
			}
		}
		each.Took, each.SkippedChecks = each.Took.Round(time.Second), strings.Join(skipped, ", ")
		rows = append(rows, each)
	}
	return render(path, isBuildsPage, "builds", rows)
}
