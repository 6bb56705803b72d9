//go:build unix

package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAStampSeesAChangeThatKeepsSizeAndTime(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(text string) string {
		path := filepath.Join(dir, "a.h")
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o644), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
		time.Sleep(settleTime + 100*time.Millisecond)
		return Stamp(dir)
	}
	first := write("one")
	if first == "" || Stamp(dir) != first {
		t.Errorf("a folder at rest has the stamps %q and %q", first, Stamp(dir))
	}
	if write("two") == first {
		t.Error("the stamp stayed")
	}
}
