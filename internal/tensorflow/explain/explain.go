// Package explain finds the root causes in a build, install or import log.
//
// What it knows is data, in the rules folder; rule.go says what a rule's fields mean.
package explain

import (
	"errors"
	"fmt"
	"io"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Log reads r to its end, in constant memory, and returns the root causes first, then
// warnings and notes. A log that shows no failure gives no finding of error severity.
func Log(r io.Reader) (finding.List, error) {
	book, err := loadRules()
	if err != nil {
		return nil, err
	}
	seen := newEvidence(book)
	if err := eachLine(r, seen.read); err != nil {
		if _, explained := errors.AsType[finding.Finding](err); explained {
			return nil, err
		}
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	return seen.verdict()
}
