package deps

import (
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/workspace"
)

func TestWhatIsOutOfReachIsOneFindingAndALockNarrowsIt(t *testing.T) {
	var tried []workspace.Dependency
	for _, name := range []string{"png", "android", "models"} {
		tried = append(tried, workspace.Dependency{Name: name, URLs: []string{"https://example.com/" + name}})
	}
	failures := []error{nil, &fetch.Error{}, &fetch.Error{}}
	if got := outOfReach(tried, failures, nil); len(got) != 1 || !got.Failed() || !strings.HasSuffix(got[0].Message, "2 of 3 downloads are out of reach: android, models") {
		t.Errorf("with no lock: %+v", got)
	}
	locked := &lock.Lock{Traffic: lock.Traffic{Downloads: []lock.Download{{URL: "https://example.com/png", SHA256: "1"}}}}
	if got := outOfReach(tried, failures, locked); got.Failed() || !got.Has(finding.UnusedDownload) {
		t.Errorf("with a lock that uses neither: %+v", got)
	}
}
