package spell_test

import (
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/spell"
)

func TestHint(t *testing.T) {
	names := []string{"boringssl_git", "cudnn", "cuda", "cuda", "capabilities"}
	for typed, want := range map[string]string{
		"boringssl":    "Did you mean boringssl_git?",
		"Capabilitiez": "Did you mean capabilities?",
		"cudn":         "Did you mean cuda or cudnn?",
		"python":       "none",
	} {
		if got := spell.Hint(typed, names, "none"); got != want {
			t.Errorf("%s: got %q", typed, got)
		}
	}
}
