package store_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

var errBroken = errors.New("broken")

func TestAFailedWriteChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := store.WriteJSON(path, "old"); err != nil {
		t.Fatal(err)
	}
	err := store.Write(path, 0o644, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<17))
		return errBroken
	})
	var kept string
	readErr := store.ReadJSON(path, &kept)
	if entries, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, errBroken) || kept != "old" || len(entries) != 1 {
		t.Errorf("got %v; the file holds %q (%v), and the folder %v", err, kept, readErr, entries)
	}
}

func TestADamagedBlobIsDropped(t *testing.T) {
	s, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	digest, err := s.Add(func(w io.Writer) error { _, err := io.WriteString(w, "abc"); return err })
	if err != nil || digest != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" || !s.Has(digest) {
		t.Fatalf("got %s, %v", digest, err)
	}
	if err := os.WriteFile(s.BlobPath(digest), []byte("abd"), 0o644); err != nil {
		t.Fatal(err)
	}
	if s.Has(digest) || s.Has("../blobs") {
		t.Error("a damaged blob, or a path, counts as kept")
	}
	if _, err := os.Stat(s.BlobPath(digest)); err == nil {
		t.Error("the damaged blob is still there")
	}
}

func TestOnceFillsOnceAndAfresh(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tool")
	if err := store.Once(t.Context(), dir, func() error { return errBroken }); !errors.Is(err, errBroken) || store.Made(dir) {
		t.Fatalf("after a failure: %v", err)
	}
	// This is what a killed run leaves. Mkdir below fails unless it is cleared.
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	var fills atomic.Int32
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if err := store.Once(t.Context(), dir, func() error { fills.Add(1); return os.Mkdir(dir, 0o755) }); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if fills.Load() != 1 || !store.Made(dir) {
		t.Errorf("filled %d times", fills.Load())
	}
	if err := os.Remove(dir); err != nil || store.Made(dir) {
		t.Errorf("a deleted folder counts as made (%v)", err)
	}
}

func TestWaitingForALockCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "slot")
	unlock, err := store.Lock(t.Context(), path, func() { t.Error("waited for a free lock") })
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := store.Lock(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKeyTellsValuesApart(t *testing.T) {
	if store.Key("ab", "c") == store.Key("a", "bc") || store.Key(map[string]int{"a": 1, "b": 2}) != store.Key(map[string]int{"b": 2, "a": 1}) {
		t.Error("the key does not follow the values")
	}
}

func TestOnceFillsAgainWhatHasLostFiles(t *testing.T) {
	for name, c := range map[string]struct {
		change func(file string) error
		fills  int
	}{
		"deleted":     {os.Remove, 2},
		"emptied":     {func(file string) error { return os.Truncate(file, 0) }, 2},
		"overwritten": {func(file string) error { return os.Chtimes(file, time.Time{}, time.Now().Add(time.Minute)) }, 2},
		"unsealed":    {func(file string) error { return os.Truncate(filepath.Dir(file)+".done", 0) }, 2},
		"added to":    {func(file string) error { return os.WriteFile(file+".new", nil, 0o644) }, 1},
		"recompiled":  {func(file string) error { return os.Remove(file + "c") }, 1},
	} {
		dir, fills := filepath.Join(t.TempDir(), "tool"), 0
		file := filepath.Join(dir, "module.py")
		fill := func() error {
			fills++
			return errors.Join(store.WriteFile(file, []byte("a"), 0o644), store.WriteFile(file+"c", []byte("b"), 0o644))
		}
		if err := errors.Join(store.Once(t.Context(), dir, fill), c.change(file), store.Once(t.Context(), dir, fill)); err != nil || fills != c.fills {
			t.Errorf("%s: filled %d times, want %d; %v", name, fills, c.fills, err)
		}
	}
}

func TestOnlyAbandonedPartialFilesAreRemoved(t *testing.T) {
	dir, earlier := t.TempDir(), time.Now().Add(-2*time.Hour)
	for name, written := range map[string]time.Time{".tfwheel-partial-1": earlier, ".partial-notes": earlier, ".tfwheel-partial-2": time.Now(), "old.whl": earlier} {
		if err := errors.Join(os.WriteFile(filepath.Join(dir, name), nil, 0o644), os.Chtimes(filepath.Join(dir, name), written, written)); err != nil {
			t.Fatal(err)
		}
	}
	store.RemovePartial(dir)
	if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, []string{".partial-notes", ".tfwheel-partial-2", "old.whl"}) {
		t.Errorf("left %v", left)
	}
}
