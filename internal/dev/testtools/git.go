package testtools

import (
	"net/http"
	"net/http/cgi"
	"os/exec"
	"testing"
)

// GitServer serves the repositories in dir under an address prefix, through git's own backend.
func GitServer(t testing.TB, prefix, dir string) http.Handler {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	return &cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: prefix, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
}
