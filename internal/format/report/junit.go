package report

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/owned"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

func (s *junitSuite) add(c junitCase, status, message string) {
	switch status {
	case string(verify.Failed):
		c.Failure, s.Failures = &junitMessage{redact.String(message)}, s.Failures+1
	case string(verify.Skipped):
		c.Skipped, s.Skipped = &junitMessage{message}, s.Skipped+1
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

// WriteJUnit writes a suite for each build. Its steps are cases too, so that a build which never reached its checks shows red.
func WriteJUnit(path string, reports []Report) error {
	var all struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, r := range reports {
		suite := junitSuite{Name: strings.TrimSpace("tfwheel " + r.Python + " " + r.Accelerator)}
		for _, step := range r.Steps {
			message := ""
			if step.Status == Failed {
				message = r.Cause()
			}
			suite.add(junitCase{Class: "step", Name: step.Name, Seconds: step.Seconds}, string(step.Status), message)
		}
		for _, check := range r.Checks {
			suite.add(junitCase{Class: "check", Name: redact.String(check.Name)}, string(check.Status), check.Detail)
		}
		if r.Findings.Failed() && suite.Failures == 0 {
			// Every step passed, and the files could not be written.
			suite.add(junitCase{Class: "step", Name: "deliver"}, string(Failed), r.Cause())
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return owned.WriteNamed(path, isOurJUnit, store.Bytes(fmt.Appendln([]byte(xml.Header), string(text))))
}

// CheckJUnit fails if [WriteJUnit] would find another's file at path.
func CheckJUnit(path string) error { return owned.CheckNamed(path, isOurJUnit) }

// junitStart also matches the file of a run that was interrupted before its first build.
var junitStart = regexp.MustCompile(`^<\?xml.*\s*<testsuites>\s*(<testsuite name="tfwheel|</testsuites>)`)

func isOurJUnit(path string) bool { return junitStart.Match(owned.Head(path)) }

// Cause returns the first error of a build that failed, or "".
func (r Report) Cause() string {
	for _, f := range r.Findings {
		if f.Severity == finding.Error {
			return strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", f.ID, f.Message, f.Excerpt))
		}
	}
	return ""
}
