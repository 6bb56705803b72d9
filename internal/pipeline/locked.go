package pipeline

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/version"
)

// recipeLock is the name under which a lock is kept beside its recipe.
const recipeLock = "tfwheel.lock"

// findLock returns the lock to hold a build to, or nil: the bundle's, the one named,
// the one beside the recipe, or the newest in the out folder for this Python.
func (s *Session) findLock(python string) (*lock.Lock, error) {
	isFor := func(l *lock.Lock) bool { return version.In(l.Settings["python"], version.Cut(python, 2)) }
	switch {
	case s.bundled != nil:
		if i := slices.IndexFunc(s.bundled.locks, isFor); i >= 0 {
			return s.bundled.locks[i], nil
		}
		return nil, finding.Errorf(finding.LockMismatch, "the bundle was not made for Python %s", python).WithFix("Leave out --python.")
	case s.LockFile != "":
		return lock.Read(s.LockFile)
	case !s.Locked:
		return nil, nil
	}
	if _, err := os.Stat(filepath.Join(s.Recipe.Dir, recipeLock)); err == nil {
		if l, err := lock.Read(filepath.Join(s.Recipe.Dir, recipeLock)); err != nil || isFor(l) {
			return l, err
		}
	}
	var newest *lock.Lock
	var written time.Time
	names, _ := fs.Glob(os.DirFS(s.out()), "*"+lockSuffix)
	for _, name := range names {
		l, err := lock.Read(filepath.Join(s.out(), name))
		info, statErr := os.Stat(filepath.Join(s.out(), name))
		if err == nil && statErr == nil && isFor(l) && strings.HasPrefix(name, "targets-") == (len(s.Recipe.Targets) > 0) && info.ModTime().After(written) {
			newest, written = l, info.ModTime()
		}
	}
	if newest == nil {
		return nil, finding.Errorf(finding.LockMismatch, "--locked finds no lock, neither %s beside the recipe nor one in %s", recipeLock, s.out()).
			WithFix("Build once without --locked, or name the file with --lock.")
	}
	return newest, nil
}

// holdToLock says all that differs from the lock so far, if there is one.
func (b *build) holdToLock() error {
	if b.Inputs.Locked == nil {
		return nil
	}
	var differences finding.List
	for _, difference := range b.Inputs.Locked.Differences(b.lockNow()) {
		differences.Add(finding.Errorf(finding.LockMismatch, "%s", difference).WithFix("Bring that back, or build without --locked to write a new lock."))
	}
	if differences = differences.Allow(b.Session.Recipe.Allow); differences.Failed() {
		return differences
	}
	b.Findings.Add(differences...)
	return nil
}
