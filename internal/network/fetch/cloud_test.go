package fetch_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// bucket serves one object. It also stands for the clouds' metadata servers, which nothing may ask.
func bucket(t *testing.T, allowed func(*http.Request) bool) *server {
	t.Helper()
	metadata := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("metadata was asked for %s", r.URL) })
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	t.Setenv("GCE_METADATA_HOST", metadata.Listener.Addr().String())
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/bucket/deps/z.tar" && allowed(r) {
			good(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	})
}

func checkCloudMirror(t *testing.T, address string) {
	t.Helper()
	const origin = "https://code.invalid/"
	s := newSite(t, fetch.Network{MirrorsOnly: true, Mirrors: fetch.Mirrors{{Prefix: origin, URL: address}}})
	s.wantFinding(pinned(origin+"absent.tar"), finding.DownloadFailed, "403")
	s.wantFile(pinned(origin+"z.tar"), content)
}

func TestAnS3Mirror(t *testing.T) {
	s3 := bucket(t, func(r *http.Request) bool { return strings.Contains(r.Header.Get("Authorization"), "Credential=me/") })
	checkCloudMirror(t, "s3::"+s3.URL+"/bucket/deps/?region=here&aws_access_key_id=me&aws_access_key_secret="+secret)
}

func TestAGCSMirror(t *testing.T) {
	// With an emulator, the client looks for no credentials.
	t.Setenv("STORAGE_EMULATOR_HOST", bucket(t, func(*http.Request) bool { return true }).URL)
	checkCloudMirror(t, "gs://bucket/deps/")
}
