package source

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
)

func silent(_ http.ResponseWriter, r *http.Request) {
	// The server sees the client leave only once it has read the request.
	_ = r.Write(&strings.Builder{})
	<-r.Context().Done()
}

// troubled serves a site's repositories, but gives to fail the requests that isStruck picks.
func (s *site) troubled(t *testing.T, isStruck func(*http.Request) bool, fail http.HandlerFunc) string {
	backend := testtools.GitServer(t, "", s.dir)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isStruck(r) {
			fail(w, r)
		} else {
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAGitServersOutageIsWaitedOut(t *testing.T) {
	s := newSite(t)
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		for _, fail := range []http.HandlerFunc{
			silent,
			func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
			func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		} {
			var isOver atomic.Bool
			address := s.troubled(t, func(r *http.Request) bool { return r.Method == method && !isOver.Load() }, fail)
			c := newCache(t)
			c.Fetch.Patience, c.Fetch.Silence, c.Fetch.Backoff = time.Minute, 300*time.Millisecond, time.Millisecond
			c.Fetch.Say = func(line string) {
				if strings.Contains(line, "trying again") {
					isOver.Store(true)
				}
			}
			opened(t, c, address+"/tf", "main", "three")
		}
	}
}

func TestASilentGitMirrorIsPaidForOnce(t *testing.T) {
	s := newSite(t)
	var asked atomic.Int32
	mirror := s.troubled(t, func(*http.Request) bool { return asked.Add(1) > 0 }, silent)
	c := newCache(t, fetch.Mirror{Prefix: "https://code.invalid/", URL: mirror}, fetch.Mirror{Prefix: "https://code.invalid/", URL: s.url})
	c.Fetch.Patience, c.Fetch.Silence = time.Minute, time.Second
	opened(t, c, "https://code.invalid/tf", "main", "three")
	_, _, err := c.Whole(t.Context(), "tf", "https://code.invalid/tf", "v1.0")
	check(t, err)
	if asked.Load() != 1 {
		t.Errorf("the silent mirror was asked %d times", asked.Load())
	}
}

func TestTheGitProgramHasAStallLimitToo(t *testing.T) {
	s := newSite(t)
	// A login that go-git lacks leaves the work to git, for its credential helpers.
	address := s.troubled(t, func(*http.Request) bool { return true }, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.UserAgent(), "go-git") {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			silent(w, r)
		}
	})
	c := newCache(t)
	c.Fetch.Silence = time.Second
	_, err := c.Open(t.Context(), address+"/tf", "main")
	if !fetch.IsOutage(err) || !strings.Contains(err.Error(), "sent nothing for 1 s") {
		t.Errorf("got %v", err)
	}
}
