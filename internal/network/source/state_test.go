package source

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func listed(t *testing.T, snapshot *Snapshot) []File {
	t.Helper()
	files, err := snapshot.Files()
	check(t, err)
	return files
}

func TestAFileThatKeepsItsSizeAndTimeGetsAnotherID(t *testing.T) {
	t.Parallel()
	dir, c := t.TempDir(), newCache(t)
	seen := map[string]string{}
	for _, change := range []string{"printf one > file", "printf two > file", "chmod +x file", "rm file; ln -s one file", "ln -sfn two file"} {
		shell(t, dir, change+"; touch -h -d @0 file")
		if strings.HasPrefix(change, "printf") {
			// Only the digest of a file that is at rest is remembered.
			for store.FileStamp(filepath.Join(dir, "file")) == "" {
				time.Sleep(100 * time.Millisecond)
			}
		}
		id := listed(t, c.Folder(dir))[0].ID
		if earlier, isSeen := seen[id]; isSeen {
			t.Errorf("after `%s` the file has the ID that it had after `%s`", change, earlier)
		}
		if again := listed(t, c.Folder(dir))[0].ID; again != id {
			t.Errorf("after `%s` the ID changes by itself", change)
		}
		seen[id] = change
	}
}

func TestARevertUpstreamLosesNoFile(t *testing.T) {
	s, c := newSite(t), newCache(t)
	opened(t, c, s.url+"/tf", "main", "three")
	s.commit(t, "tf", "two")
	if f := opened(t, c, s.url+"/tf", "main", "two").Incomplete(); len(f) > 0 {
		t.Error(f)
	}
}

func TestFilesThatARepositoryLacksAreNamed(t *testing.T) {
	s, c := newSite(t), newCache(t)
	shell(t, s.path("tf"), "mkdir data; echo large > data/model; git add .; git commit -qm model; git config uploadpack.allowFilter true")
	shell(t, s.dir, "git clone -q --filter=blob:none file://$PWD/tf partial")
	shell(t, s.path("tf"), "rm -f .git/objects/$(git rev-parse HEAD:data/model | sed 's,..,&/,')")
	if f := opened(t, c, s.path("tf"), "main", "three").Incomplete(); len(f) != 1 || f.Failed() || !strings.HasSuffix(f[0].Message, ": data/model") {
		t.Errorf("a copy without one file gives %v", f)
	}
	if f := opened(t, c, s.path("partial"), "main", "three").Incomplete(); len(f) > 0 {
		t.Errorf("the commit that a partial clone has checked out gives %v", f)
	}
	older, err := c.Open(t.Context(), s.path("partial"), "v1.0")
	check(t, err)
	if f := older.Incomplete(); !f.Failed() || !strings.Contains(f[0].Fix, "partial clone") {
		t.Errorf("another commit of a partial clone gives %v", f)
	}
}

func TestAnArchiveWhoseServerFailsIsStale(t *testing.T) {
	s, c := newSite(t), newCache(t)
	shell(t, s.path("tf"), "git archive -o ../tf.zip main")
	var refuses atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuses.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, s.path("tf.zip"))
	}))
	defer server.Close()
	if f := opened(t, c, server.URL+"/tf.zip", "", "three").Findings; len(f) > 0 {
		t.Error(f)
	}
	refuses.Store(true)
	if f := opened(t, c, server.URL+"/tf.zip", "", "three").Findings; !f.Failed() || !f.Has(finding.SourceStale) || !strings.Contains(f[0].Message, "403") {
		t.Errorf("got %v", f)
	}
	c.Fetch.Offline = true
	if f := opened(t, c, server.URL+"/tf.zip", "", "three").Findings; len(f) > 0 {
		t.Error(f)
	}
}

func TestUncommittedAndIgnoredFiles(t *testing.T) {
	s, c := newSite(t), newCache(t)
	dir := s.path("tf")
	shell(t, dir, "echo .env > .gitignore; touch gone; git add .; git commit -qm more; printf edited > file; rm gone; mkdir dist; touch .env 'new one' dist/old.whl")
	snapshot := opened(t, c, dir, "", "edited")
	files, err := snapshot.Files(filepath.Join(dir, "dist"))
	check(t, err)
	if got, err := snapshot.Uncommitted(t.Context(), files); !slices.Equal(got, []string{"file", "gone", "new one"}) {
		t.Errorf("uncommitted are %q, %v", got, err)
	}
	if got, err := snapshot.Ignored(t.Context()); !slices.Equal(got, []string{".env"}) {
		t.Errorf("ignored are %q, %v", got, err)
	}
}
