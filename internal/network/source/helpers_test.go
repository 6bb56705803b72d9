package source

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs a script in dir, apart from the user's git settings, and returns what it printed.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com")
	out, err := cmd.Output()
	check(t, err)
	return strings.TrimSuffix(string(out), "\n")
}

// site serves the repositories in a folder through git http-backend.
type site struct {
	dir, url string
	requests atomic.Int64
}

// newSite has the repository "tf", whose file says one at the tag v1.0, two in between, and three on main.
func newSite(t *testing.T) *site {
	s := &site{dir: t.TempDir()}
	backend := testtools.GitServer(t, "", s.dir)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	s.commit(t, "tf", "one")
	shell(t, s.path("tf"), "git tag -a -m release v1.0; git branch r1")
	s.commit(t, "tf", "two")
	s.commit(t, "tf", "three")
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) commit(t *testing.T, name, text string) (hash string) {
	t.Helper()
	return shell(t, s.dir, "[ -d "+name+" ] || git init -q -b main "+name+"; cd "+name+"; printf "+text+" > file; git add file; git commit -qm "+text+"; git rev-parse HEAD")
}

func newCache(t *testing.T, mirrors ...fetch.Mirror) Cache {
	s, err := store.Open(t.TempDir())
	check(t, err)
	return Cache{Store: s, Fetch: fetch.New(s, fetch.Network{Mirrors: mirrors, MirrorsOnly: true})}
}

// opened opens a source and requires its file to have this text.
func opened(t *testing.T, c Cache, location, ref, want string) *Snapshot {
	t.Helper()
	snapshot, err := c.Open(t.Context(), location, ref)
	check(t, err)
	says(t, snapshot, "file", want)
	return snapshot
}

func says(t *testing.T, snapshot *Snapshot, name, want string) {
	t.Helper()
	if got, err := fs.ReadFile(snapshot.FS, name); string(got) != want {
		t.Errorf("%s says %q, want %q; %v %v", name, got, want, err, snapshot.Findings)
	}
}
