package steps

import (
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
)

func TestOnlyDownloadsThatNoAddressGaveAreMissing(t *testing.T) {
	const cache = "https://cache.example/"
	lost := &fetch.Error{URL: cache + "code.example/cub.zip"}
	failures := []error{&fetch.Error{URL: cache + "code.example/zlib.zip"}, &fetch.Error{URL: cache + "files.example/nccl.whl"}, lost}
	traffic := lock.Traffic{Downloads: []lock.Download{{URL: "https://code.example/zlib.zip"}, {URL: "https://former.example/nccl.whl"}}}
	mirrors := fetch.Mirrors{{Prefix: "https://former.example/", URL: "https://files.example/"}}
	if got := stillMissing(failures, traffic, mirrors); !slices.Equal(got, []error{lost}) {
		t.Errorf("missing: %v, want only %v", got, lost)
	}
}
