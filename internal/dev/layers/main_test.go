package main

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyImportsFromBelowPass(t *testing.T) {
	const page = "Packages\n| `cmd/tfwheel` | flags |\n| `build/plan`, `format/wheel` | use `cmd` |\n| `patches` | edits |"
	listing := strings.ReplaceAll(`@cmd/tfwheel @internal/build/plan os
@internal/build/plan @patches @internal/format/wheel/native
@internal/format/wheel @internal/format/wheel/native
@patches @internal/build/plan
@internal/build/new`, "@", module)
	want := []string{
		"build/plan imports format/wheel, which is not in a row below it",
		"patches imports build/plan, which is not in a row below it",
		"build/new has no row in docs/architecture.md",
	}
	if got := violations(page, listing); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
