package relay

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
)

func TestASilentRemoteCacheIsPaidForOnce(t *testing.T) {
	var asked atomic.Int32
	cache := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, r.Header.Get("X-Key"))
	})
	site := fetch.New(newStore(t), fetch.Network{})
	site.Silence = time.Second
	f, err := Forward(site, cache.URL, http.Header{"X-Key": {"ours"}})
	must(t, err)
	askThrough(t, &http.Transport{}, http.MethodGet, f.Address+"/ac/first")
	for range 20 {
		if status, _ := askThrough(t, &http.Transport{}, http.MethodGet, f.Address+"/ac/next"); status != http.StatusNotFound || asked.Load() != 1 {
			t.Fatalf("got %d, and the cache was asked %d times", status, asked.Load())
		}
	}
	site.Rest = 0
	if status, body := askThrough(t, &http.Transport{}, http.MethodGet, f.Address+"/ac/later"); status != http.StatusOK || body != "ours" {
		t.Errorf("after its rest: %d %q", status, body)
	}
	if failure := f.Close(); failure == nil || !strings.Contains(failure.Error(), "sent nothing") {
		t.Errorf("the failure is %v", failure)
	}
}

func TestOnlyAnExecutionMayBeSilentOverGRPC(t *testing.T) {
	const silence = 200 * time.Millisecond
	onlyHTTP2 := &http.Protocols{}
	onlyHTTP2.SetUnencryptedHTTP2(true)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/Execute") {
			<-r.Context().Done()
			return
		}
		time.Sleep(2 * silence)
		w.Header().Set("Grpc-Status", "0")
	}))
	server.Config.Protocols = onlyHTTP2
	server.Start()
	defer server.Close()
	site := fetch.New(newStore(t), fetch.Network{})
	site.Silence = silence
	f, err := Forward(site, "grpc://"+server.Listener.Addr().String(), http.Header{})
	must(t, err)
	defer func() { _ = f.Close() }()
	bazel := &http.Client{Transport: &http.Transport{Protocols: onlyHTTP2}}
	for _, call := range [][2]string{{"Execution/Execute", "0"}, {"ActionCache/GetActionResult", ""}, {"ActionCache/GetActionResult", grpcNotFound}} {
		response, err := bazel.Post(strings.Replace(f.Address, "grpc", "http", 1)+"/build.bazel.remote.execution.v2."+call[0], "application/grpc", strings.NewReader("request"))
		must(t, err)
		must(t, response.Body.Close())
		if got := response.Header.Get("Grpc-Status"); got != call[1] {
			t.Errorf("%s has the status %q, want %q", call[0], got, call[1])
		}
	}
}
