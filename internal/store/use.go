package store

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// Use marks the cache as in use by this run, so that nothing which runs share is pruned under it.
func (s *Store) Use(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(s.root, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(s.Path("use.lock"))
	_, err = lock.TryRLockContext(ctx, 100*time.Millisecond)
	return func() { _ = lock.Unlock() }, err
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
func Touch(dir string) { _ = os.Chtimes(dir+".done", time.Time{}, time.Now()) }
