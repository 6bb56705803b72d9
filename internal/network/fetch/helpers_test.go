package fetch_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

const secret = "hunter2"

var (
	content = bytes.Repeat([]byte("\x00archive"), 20_000)
	digest  = store.Digest(content)
)

// site is a client with an empty store, and none of this machine's settings.
type site struct {
	*fetch.Client
	t     *testing.T
	store *store.Store
}

func newSite(t *testing.T, n fetch.Network) site {
	t.Helper()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "NETRC"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", t.TempDir())
	s, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	// Whatever a test does, each kept file has the digest that names it.
	t.Cleanup(func() {
		blobs, _ := os.ReadDir(s.Path("blobs"))
		for _, blob := range blobs {
			if !s.Has(blob.Name()) {
				t.Errorf("the store holds a damaged %s", blob.Name())
			}
		}
	})
	client := fetch.New(s, n)
	client.Backoff = time.Millisecond
	return site{client, t, s}
}

func pinned(addresses ...string) fetch.Request {
	return fetch.Request{Name: "zlib", URLs: addresses, SHA256: digest}
}

func (s site) wantFile(r fetch.Request, want []byte) {
	s.t.Helper()
	file, err := s.Get(s.t.Context(), r)
	if err != nil {
		s.t.Fatal(err)
	}
	if got, err := os.ReadFile(file.Path); !bytes.Equal(got, want) || file.SHA256 != store.Digest(want) || strings.Contains(file.From, secret) {
		s.t.Errorf("got %d bytes as %+v, %v; want %d", len(got), file, err, len(want))
	}
}

func (s site) wantFinding(r fetch.Request, id finding.ID, text string) {
	s.t.Helper()
	_, err := s.Get(s.t.Context(), r)
	if !finding.From(err).Has(id) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), secret) {
		s.t.Errorf("got %+v; want %s with %q and no secret", finding.From(err), id, text)
	}
}

// server notes each GET's path and range.
type server struct {
	*httptest.Server
	mutex sync.Mutex
	gets  []string
}

func serve(t *testing.T, handler http.HandlerFunc) *server {
	t.Helper()
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			s.mutex.Lock()
			s.gets = append(s.gets, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Range")))
			s.mutex.Unlock()
		}
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) asked() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return strings.Join(s.gets, ", ")
}

func (s *server) as(login string) string { return strings.Replace(s.URL, "://", "://"+login+"@", 1) }

func serveBytes(w http.ResponseWriter, r *http.Request, data []byte) {
	w.Header().Set("ETag", `"`+store.Digest(data)+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func good(w http.ResponseWriter, r *http.Request) { serveBytes(w, r, content) }

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// cutWriter drops the connection once it has sent so many bytes of the body.
type cutWriter struct {
	http.ResponseWriter
	left int
}

func (c *cutWriter) Write(p []byte) (int, error) {
	c.left -= len(p)
	if c.left < 0 {
		_, _ = c.ResponseWriter.Write(p[:len(p)+c.left])
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return c.ResponseWriter.Write(p)
}
