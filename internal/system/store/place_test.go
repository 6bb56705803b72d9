//go:build linux

package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestACacheBehindALinkIsKnownByItsRealPath(t *testing.T) {
	disk, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(disk, link); err != nil {
		t.Fatal(err)
	}
	s, err := Open(filepath.Join(link, "not-made-yet"))
	if want := filepath.Join(disk, "not-made-yet", "v1"); err != nil || s.Path() != want {
		t.Errorf("got %+v, %v; want %s", s, err, want)
	}
}

func TestAHomeWithASpaceGetsAPrivateCacheElsewhere(t *testing.T) {
	home := filepath.Join(t.TempDir(), "Ada Lovelace")
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	s, err := Open("")
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Dir(s.Path())
	defer os.Remove(dir)
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 || UnsafeInPath.MatchString(dir) {
		t.Fatalf("the cache is in %s: %v, %v", dir, info, err)
	}
	if again, err := Open(""); err != nil || again.Path() != s.Path() {
		t.Errorf("the next run gets %+v, %v", again, err)
	}
	if err := errors.Join(os.Remove(dir), os.Symlink(t.TempDir(), dir)); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(""); !finding.From(err).Has(finding.PathUnsupported) {
		t.Errorf("with a link under that name: %v", err)
	}
}
