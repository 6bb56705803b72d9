//go:build linux && faults

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
)

func TestFaultHomeWithASpace(t *testing.T) {
	u := newUserWithEmptyCache(t)
	u.env = append(u.env, "PIP_INDEX_URL="+pyenv.UserIndex(t.Context(), "python3"), "TFWHEEL_CACHE=", "XDG_CACHE_HOME=", "HOME="+u.dir)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(u.dir, ".cache"))
	s, err := store.Open("")
	u.must(err)
	defer func() { _ = store.Remove(filepath.Dir(s.Path())) }()
	u.wantChecks(u.run(0, "build", "--sample"), verify.Passed, "matmul", "command")
	if _, err := os.Stat(s.Path("slots")); err != nil {
		t.Errorf("the build was not in the cache that stands in: %v", err)
	}
}

func TestFaultCacheBehindALinkSharesObjects(t *testing.T) {
	recipe := "bazel.remote_cache = 'http://me:secret@" + testtools.WebDAV(t, "me", "secret") + "/tf'"
	first, second := newUser(t), newUser(t)
	first.run(0, "build", "--sample", first.write("shared.toml", recipe))
	second.must(os.Symlink(second.cache, second.cache+"-link"))
	second.env = append(second.env, "TFWHEEL_CACHE="+second.cache+"-link")
	if stats := second.run(0, "build", "--sample", second.write("shared.toml", recipe)).Builds[0].Bazel; stats.HitRate != 1 {
		t.Errorf("the second build has %v", stats.Actions)
	}
}
