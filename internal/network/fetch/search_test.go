package fetch_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

const shortSilence = 200 * time.Millisecond

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func unpinned(address string) fetch.Request { return fetch.Request{URLs: []string{address}} }

// failingAtFirst gives so many requests to fail, and then serves the file.
func failingAtFirst(t *testing.T, times int32, fail http.HandlerFunc) *server {
	var asked atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) <= times {
			fail(w, r)
		} else {
			good(w, r)
		}
	})
}

// listen returns all that the client has said so far.
func (s site) listen() func() string {
	var mutex sync.Mutex
	var lines []string
	s.Say = func(line string) {
		mutex.Lock()
		defer mutex.Unlock()
		lines = append(lines, line)
	}
	return func() string {
		mutex.Lock()
		defer mutex.Unlock()
		return strings.Join(lines, "\n")
	}
}

func TestAHostThatRefusedIsTriedAgain(t *testing.T) {
	origin := httptest.NewUnstartedServer(http.HandlerFunc(good))
	address := origin.Listener.Addr().String()
	_ = origin.Listener.Close()
	s := newSite(t, fetch.Network{})
	s.wantFinding(pinned("http://"+address+"/z"), finding.DownloadFailed, "refused")
	var err error
	if origin.Listener, err = net.Listen("tcp", address); err != nil {
		t.Fatal(err)
	}
	origin.Start()
	defer origin.Close()
	s.wantFile(pinned("http://"+address+"/z"), content)
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	for cause, origin := range map[string]*server{
		"503 Service Unavailable": failingAtFirst(t, 7, status(http.StatusServiceUnavailable)),
		"EOF":                     failingAtFirst(t, 7, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		"sent nothing":            failingAtFirst(t, 1, silent),
	} {
		s := newSite(t, fetch.Network{Patience: time.Minute})
		s.Silence = shortSilence
		said := s.listen()
		s.wantFile(pinned(origin.URL), content)
		if !strings.Contains(said(), "waiting for "+origin.Listener.Addr().String()) || !strings.Contains(said(), cause) {
			t.Errorf("want the host and %q in:\n%s", cause, said())
		}
	}
}

func TestADeadHostIsWaitedForOnce(t *testing.T) {
	origin := serve(t, status(http.StatusBadGateway))
	s := newSite(t, fetch.Network{Patience: 50 * time.Millisecond})
	s.wantFinding(pinned(origin.URL+"/first"), finding.DownloadFailed, "502")
	s.wantFinding(pinned(origin.URL+"/second"), finding.DownloadFailed, "502")
	if strings.Count(origin.asked(), "/first") <= 4 || strings.Count(origin.asked(), "/second") != 1 {
		t.Errorf("the server saw %s", origin.asked())
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for _, isDate := range []bool{false, true} {
		var opens atomic.Pointer[time.Time]
		origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
			opens.CompareAndSwap(nil, new(time.Now().Add(time.Second)))
			if time.Now().After(*opens.Load()) {
				good(w, r)
				return
			}
			w.Header().Set("Retry-After", "1")
			if isDate {
				w.Header().Set("Date", "Mon, 01 Jan 2024 00:00:00 GMT")
				w.Header().Set("Retry-After", "Mon, 01 Jan 2024 00:00:01 GMT")
			}
			w.WriteHeader(http.StatusTooManyRequests)
		})
		newSite(t, fetch.Network{Patience: time.Minute}).wantFile(pinned(origin.URL+"/z"), content)
		if origin.asked() != "/z, /z" {
			t.Errorf("the server saw %s", origin.asked())
		}
	}
	forADay := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	newSite(t, fetch.Network{Patience: time.Minute}).wantFinding(pinned(forADay.URL), finding.DownloadFailed, "a pause of 86400 s")
}

func TestASilentMirrorIsPaidForOnceUntilItHasRested(t *testing.T) {
	for name, address := range map[string]string{"HTTP": "%s/", "S3": "s3::%s/bucket/?region=here&aws_access_key_id=me&aws_access_key_secret=" + secret} {
		t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
		mirror, origin := serve(t, silent), serve(t, good)
		s := newSite(t, fetch.Network{Patience: time.Minute, Mirrors: fetch.Mirrors{{Prefix: origin.URL + "/", URL: fmt.Sprintf(address, mirror.URL)}}})
		s.Silence = 2 * shortSilence
		said := s.listen()
		for i := range 50 {
			s.wantFile(unpinned(fmt.Sprint(origin.URL, "/", i)), content)
		}
		if strings.Contains(mirror.asked(), ",") || !strings.Contains(said(), mirror.Listener.Addr().String()+", which sends nothing") {
			t.Errorf("the %s mirror saw %s, and the user:\n%s", name, mirror.asked(), said())
		}
		s.Rest = 0
		s.wantFile(unpinned(origin.URL+"/later"), content)
		if !strings.Contains(mirror.asked(), "/later") {
			t.Errorf("after its rest the %s mirror saw %s", name, mirror.asked())
		}
	}
}

func TestADownloadThatStallsIsResumed(t *testing.T) {
	origin := failingAtFirst(t, 1, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		_, _ = w.Write(content[:1000])
		_ = http.NewResponseController(w).Flush()
		silent(w, r)
	})
	s := newSite(t, fetch.Network{Patience: time.Minute})
	s.Silence = shortSilence
	s.wantFile(pinned(origin.URL+"/z"), content)
	if !strings.HasSuffix(origin.asked(), "/z bytes=1000-") {
		t.Errorf("the server saw %s", origin.asked())
	}
}
