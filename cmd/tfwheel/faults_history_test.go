//go:build linux && faults

package main

import (
	"flag"
	"testing"
)

var (
	historySteps = flag.Int("history-steps", 100, "how many changes to build after")
	historySeed  = flag.Uint64("history-seed", 2, "the seed of those changes")
)

func TestFaultLongHistory(t *testing.T) {
	h := newHistory(t, *historySeed)
	h.build(t)
	h.wander(t, *historySteps, 1)
}
