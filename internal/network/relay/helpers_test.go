package relay

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// origin is what the tests' programs ask for. A mirror on loopback serves all of it.
const origin = "https://site.invalid/"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func newStore(t *testing.T) *store.Store {
	s, err := store.Open(t.TempDir())
	must(t, err)
	return s
}

// started returns the relay of one run.
func started(t *testing.T, s *store.Store, mirror *httptest.Server) *Relay {
	client := fetch.New(s, fetch.Network{MirrorsOnly: true, Mirrors: fetch.Mirrors{{Prefix: origin, URL: mirror.URL}}})
	client.Backoff = time.Millisecond
	r, err := Start(t.Context(), source.Cache{Store: s, Fetch: client})
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

// ask makes a request as a program does that has the relay's variables.
func ask(t *testing.T, r *Relay, method, address string) (status int, body string) {
	t.Helper()
	proxy, err := url.Parse(r.Env()["https_proxy"])
	must(t, err)
	pem, err := os.ReadFile(r.Env()["SSL_CERT_FILE"])
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	return askThrough(t, &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}, method, address)
}

func askThrough(t *testing.T, transport *http.Transport, method, address string) (status int, body string) {
	t.Helper()
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	must(t, err)
	response, err := transport.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(content)
}
