//go:build linux

package main

import (
	"os"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestACacheLinkedToAPathWithASpaceIsRefusedAtOnce(t *testing.T) {
	u := newUserWithEmptyCache(t)
	u.must(os.Symlink(u.dir, u.cache))
	u.wantFinding(u.run(1, "plan", "--sample"), finding.PathUnsupported, "my work")
}
