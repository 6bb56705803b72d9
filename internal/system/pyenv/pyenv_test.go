package pyenv

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/toolchains"
)

func TestNormalizeFoldsRunsOfSeparators(t *testing.T) {
	if got := Normalize("TF._-Nightly__gpu"); got != "tf-nightly-gpu" {
		t.Errorf("got %s", got)
	}
}

func TestUserIndexIsTheOneThatPipInstallsFrom(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "pip.conf")
	text := "[download]\nindex-url = https://a.invalid\n[global]\nindex-url = https://b.invalid\n[install]\nindex-url = https://c.invalid\n"
	if err := os.WriteFile(settings, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PIP_INDEX_URL", "")
	t.Setenv("PIP_CONFIG_FILE", settings)
	if got := UserIndex(t.Context(), "python3"); got != "https://c.invalid" {
		t.Errorf("got %q", got)
	}
}

func TestASecretReachesTheServerAndNoProcessArguments(t *testing.T) {
	secret := rand.Text()
	var asked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Query().Get("token") == secret)
		all, _ := process.Processes()
		for _, p := range all {
			if command, _ := p.Cmdline(); strings.Contains(command, secret) {
				t.Errorf("ps shows %s", command)
			}
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	env := Env{Dir: t.TempDir(), Base: testtools.Install(t, toolchains.Request{Kind: toolchains.Python, Version: "3.11"})}
	if err := env.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := env.Install(t.Context(), nil, server.URL+"/a-1-py3-none-any.whl?token="+secret); !asked.Load() {
		t.Errorf("the server did not get the token: %v", err)
	}
}
