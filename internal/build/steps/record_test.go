package steps

import (
	"maps"
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/workspace"
)

func TestARecordLosesOnlyWhatNoLongerHolds(t *testing.T) {
	png := lock.Download{Name: "png", URL: "https://example.com/png.zip", SHA256: "1"}
	undeclared := lock.Download{URL: "https://example.com/transitive.zip", SHA256: "2"}
	declaredPNG := workspace.Dependency{Name: "png", URLs: []string{"https://cache.example.com/png.zip", "https://example.com/png.zip#md5=0"}, SHA256: "1"}
	lockOf := func(downloads ...lock.Download) *lock.Lock {
		return &lock.Lock{Traffic: lock.Traffic{Downloads: downloads}}
	}
	for name, c := range map[string]struct {
		declared          []workspace.Dependency
		locked            *lock.Lock
		undeclaredIsStale bool
		kept              []lock.Download
		stale             []string
	}{
		"nothing changed":       {declared: []workspace.Dependency{declaredPNG}, kept: []lock.Download{png, undeclared}},
		"the tree dropped it":   {kept: []lock.Download{undeclared}, stale: []string{"png"}},
		"another digest":        {declared: []workspace.Dependency{{Name: "png", URLs: []string{png.URL}, SHA256: "3"}}, kept: []lock.Download{undeclared}, stale: []string{"png"}},
		"its twin still has it": {declared: []workspace.Dependency{{Name: "twin", URLs: []string{png.URL}}}, kept: []lock.Download{undeclared}, stale: []string{"png", "twin"}},
		"other declarations":    {declared: []workspace.Dependency{declaredPNG}, undeclaredIsStale: true, kept: []lock.Download{png}, stale: []string{""}},
		"the lock lacks one":    {declared: []workspace.Dependency{declaredPNG}, locked: lockOf(png), kept: []lock.Download{png}, stale: []string{""}},
	} {
		got, stale := stillCurrent(lock.Traffic{Downloads: []lock.Download{png, undeclared}}, c.declared, c.locked, c.undeclaredIsStale)
		if !slices.Equal(got.Downloads, c.kept) || !slices.Equal(slices.Sorted(maps.Keys(stale)), c.stale) {
			t.Errorf("%s: it keeps %+v, and drops %v", name, got.Downloads, stale)
		}
	}
	if got, _ := stillCurrent(lock.Traffic{Repositories: []lock.Repository{{Name: "re2", URL: "https://example.com/re2.git"}}}, nil, nil, false); len(got.Repositories) > 0 {
		t.Errorf("a git repository that the tree dropped stays: %+v", got)
	}
}
