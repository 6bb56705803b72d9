package fetch_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// cutOnce serves the first GET up to byte 1000, and hands the other requests to later.
func cutOnce(t *testing.T, later http.HandlerFunc) *server {
	t.Helper()
	var cut atomic.Bool
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if cut.CompareAndSwap(false, true) {
			good(&cutWriter{w, 1000}, r)
		}
		later(w, r)
	})
}

func TestACutConnection(t *testing.T) {
	changed := []byte("\x00a newer, shorter file")
	for name, c := range map[string]struct {
		later  http.HandlerFunc
		digest string
		want   []byte
		asked  string
	}{
		"is resumed":          {good, digest, content, "/z, /z bytes=1000-"},
		"is resumed unpinned": {good, "", content, "/z, /z bytes=1000-"},
		"starts over if Range is ignored": {
			func(w http.ResponseWriter, r *http.Request) { r.Header.Del("Range"); good(w, r) },
			"", content, "/z, /z bytes=1000-, /z",
		},
		"starts over if ranges are not offered": {
			func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(changed) }, "", changed, "/z, /z",
		},
		"starts over if HEAD is refused": {
			func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodHead {
					w.WriteHeader(http.StatusMethodNotAllowed)
					return
				}
				good(w, r)
			}, digest, content, "/z, /z",
		},
		"starts over if the file changed": {
			func(w http.ResponseWriter, r *http.Request) { serveBytes(w, r, changed) }, "", changed, "/z, /z",
		},
	} {
		t.Run(name, func(t *testing.T) {
			origin := cutOnce(t, c.later)
			newSite(t, fetch.Network{}).wantFile(fetch.Request{URLs: []string{origin.URL + "/z"}, SHA256: c.digest}, c.want)
			if origin.asked() != c.asked {
				t.Errorf("the server saw %s", origin.asked())
			}
		})
	}
}

func TestRetriesLastWhileTheyGetFurther(t *testing.T) {
	flaky := serve(t, func(w http.ResponseWriter, r *http.Request) { good(&cutWriter{w, len(content) / 10}, r) })
	newSite(t, fetch.Network{}).wantFile(pinned(flaky.URL), content)

	for code, tries := range map[int]int{http.StatusServiceUnavailable: 4, http.StatusNotFound: 1} {
		origin := serve(t, status(code))
		newSite(t, fetch.Network{}).wantFinding(pinned(origin.URL+"/z"), finding.DownloadFailed, http.StatusText(code))
		if strings.Count(origin.asked(), "/z") != tries {
			t.Errorf("after %d the server saw %s", code, origin.asked())
		}
	}
}

func TestTheNextRunGoesOnFromAnInterruptedOne(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	origin := cutOnce(t, func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() == nil {
			cancel()
			<-r.Context().Done()
		}
		good(w, r)
	})
	s := newSite(t, fetch.Network{})
	if _, err := s.Get(ctx, pinned(origin.URL+"/z")); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	s.wantFile(pinned(origin.URL+"/z"), content)
	if origin.asked() != "/z, /z bytes=1000-" {
		t.Errorf("the server saw %s", origin.asked())
	}
}

func TestAMislabelledArchiveKeepsItsBytes(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Content-Encoding", "gzip"); good(w, r) })
	newSite(t, fetch.Network{}).wantFile(pinned(origin.URL+"//z.tar.gz"), content)
}
