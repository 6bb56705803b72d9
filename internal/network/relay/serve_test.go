package relay

import (
	"errors"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/workspace"
)

func echoPath(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }

func TestADownloadIsCheckedAndRecordedUnderItsName(t *testing.T) {
	r := started(t, newStore(t), serve(t, echoPath))
	digest := store.Digest([]byte("/z.tar"))
	r.Expect([]workspace.Dependency{
		{Name: "zlib", URLs: []string{origin + "z.tar"}, SHA256: digest},
		{Name: "png", URLs: []string{origin + "png.tar"}, SHA256: store.Digest(nil)},
	}, nil)
	if status, body := ask(t, r, http.MethodGet, origin+"z.tar"); status != http.StatusOK || body != "/z.tar" {
		t.Errorf("got %d %q", status, body)
	}
	if status, _ := ask(t, r, http.MethodGet, origin+"png.tar"); status != http.StatusNotFound {
		t.Errorf("other bytes than the pinned ones got %d", status)
	}
	if status, _ := ask(t, r, http.MethodPut, origin+"z.tar"); status != http.StatusMethodNotAllowed {
		t.Errorf("an upload got %d", status)
	}
	traffic, failures := r.Take()
	want := lock.Download{Name: "zlib", URL: origin + "z.tar", SHA256: digest}
	if len(traffic.Downloads) != 1 || traffic.Downloads[0] != want || !finding.From(errors.Join(failures...)).Has(finding.ChecksumMismatch) {
		t.Errorf("on record are %+v and %v", traffic, failures)
	}
}

func TestALockKeepsOutWhatItLacks(t *testing.T) {
	r := started(t, newStore(t), serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the mirror was asked for %s", r.URL) }))
	r.Expect(nil, &lock.Lock{})
	status, _ := ask(t, r, http.MethodGet, origin+"new.tar")
	if _, failures := r.Take(); status != http.StatusNotFound || !finding.From(errors.Join(failures...)).Has(finding.LockMismatch) {
		t.Errorf("got %d and %v", status, failures)
	}
}

func TestAnOutageIsNoAbsenceAndIsNotRemembered(t *testing.T) {
	var isBack atomic.Bool
	r := started(t, newStore(t), serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if !isBack.Load() {
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	if status, body := ask(t, r, http.MethodGet, origin+"simple/six/"); status != http.StatusFailedDependency || !strings.Contains(body, "429") {
		t.Errorf("during the outage: %d %s", status, body)
	}
	isBack.Store(true)
	if status, body := ask(t, r, http.MethodGet, origin+"simple/six/"); status != http.StatusOK {
		t.Errorf("after the outage: %d %s", status, body)
	}
}

func TestGitClonesThroughTheRelay(t *testing.T) {
	served := t.TempDir()
	script := "git init -q rules; cd rules; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m first"
	must(t, exec.Command("sh", "-ec", "cd '"+served+"'; "+script).Run())
	r := started(t, newStore(t), serve(t, testtools.GitServer(t, "", served).ServeHTTP))
	clone := filepath.Join(t.TempDir(), "clone")
	must(t, proc.Cmd{Args: []string{"git", "clone", origin + "rules", clone}, Env: proc.BaseEnv().With(r.Env())}.Run(t.Context()))
	subject, err := proc.Ask(t.Context(), "git", "-C", clone, "log", "--format=%s")
	must(t, err)
	if traffic, _ := r.Take(); subject != "first" || len(traffic.Repositories) != 1 || traffic.Repositories[0].URL != origin+"rules" {
		t.Errorf("the clone has %q, and on record is %+v", subject, traffic)
	}
}
