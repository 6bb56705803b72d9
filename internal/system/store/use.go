package store

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Lock takes the lock that guards path. If another run holds it, Lock calls waiting, if set, and waits.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	held, err := lock.TryLock()
	if err == nil && !held {
		if waiting != nil {
			waiting()
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}

// Use marks the cache as in use by this run, so that nothing which runs share is pruned under it.
func (s *Store) Use(ctx context.Context) (release func(), err error) {
	lock := flock.New(s.Path("use.lock"))
	if err = os.MkdirAll(s.root, 0o755); err == nil {
		_, err = lock.TryRLockContext(ctx, 100*time.Millisecond)
	}
	if err == nil {
		// A read-only cache can be locked, and would fail only at some later write.
		var probe string
		probe, err = s.TempDir("probe")
		_ = os.Remove(probe)
	}
	if err != nil && ctx.Err() == nil {
		err = finding.Errorf(finding.PathUnsupported, "nothing can be written to the cache %s: %v", filepath.Dir(s.root), err).
			WithFix("Give this user the right to write there, or set TFWHEEL_CACHE to another folder.")
	}
	release = func() { _ = lock.Unlock() }
	if err != nil {
		release()
	}
	return release, err
}

// TryAlone keeps new runs waiting until release is called. It fails if one is under way.
func (s *Store) TryAlone() (release func(), alone bool) { return TryLock(s.Path("use")) }

// TryLock is [Lock] with no waiting.
func TryLock(path string) (unlock func(), held bool) {
	lock := flock.New(path + ".lock")
	held, _ = lock.TryLock()
	return func() { _ = lock.Unlock() }, held
}

// Touch notes that a folder which [Once] made is used now.
func Touch(dir string) { _ = os.Chtimes(dir+markSuffix, time.Time{}, time.Now()) }
