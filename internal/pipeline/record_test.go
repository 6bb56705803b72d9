package pipeline

import (
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/workspace"
)

func TestACarriedRecordLosesWhatTheTreeDropped(t *testing.T) {
	kept := []lock.Download{{Name: "png", URL: "https://example.com/png.zip"}, {URL: "https://example.com/transitive.zip"}}
	got := stillDeclared(lock.Traffic{
		Downloads:    append(slices.Clone(kept), lock.Download{Name: "eigen", URL: "https://example.com/eigen-1.zip"}),
		Repositories: []lock.Repository{{Name: "re2", URL: "https://example.com/re2.git"}},
	}, []workspace.Dependency{
		{Name: "png", URLs: []string{"https://cache.example.com/png.zip", "https://example.com/png.zip#md5=0"}},
		{Name: "eigen", URLs: []string{"https://example.com/eigen-2.zip"}},
	})
	if !slices.Equal(got.Downloads, kept) || len(got.Repositories) > 0 {
		t.Errorf("got %+v", got)
	}
}
