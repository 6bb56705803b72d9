package pipeline

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/relay"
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

// missingOffline lists at once all that a build needs and neither the cache nor a folder mirror has.
// What it needs is known from a lock or from an earlier build in its slot; else all that the tree declares counts.
func (b *build) missingOffline(ctx context.Context) (missing finding.List) {
	lacks := func(format string, args ...any) {
		missing.Add(finding.Errorf(finding.OfflineMissing, format+" is not in the cache", args...).
			WithFix("Build once with the network, or bring a file from `tfwheel bundle create` and pass --bundle."))
	}
	lacksFile := func(name, digest string, addresses ...string) bool {
		if digest == "" {
			digest = b.store.Recall(addresses[0])
		}
		if _, err := os.Stat(b.store.BlobPath(digest)); err == nil && digest != "" {
			return false
		}
		_, err := b.sources.Fetch.Get(ctx, fetch.Request{Name: name, URLs: addresses, SHA256: digest})
		return err != nil
	}
	locked := b.Inputs.Locked
	for _, r := range b.Kit.Missing {
		var pinned lock.Toolchain
		if locked != nil {
			pinned, _ = locked.Tool(r.Kind)
		}
		absent := len(pinned.Packages) == 0
		for _, p := range pinned.Packages {
			absent = absent || lacksFile("", p.SHA256, p.URL)
		}
		if absent {
			lacks("the toolchain %s", r)
		}
	}
	state, _ := b.plan.Slot.Peek()
	needed := state.Fetched.Plus(state.Tested)
	if locked != nil {
		needed = locked.Traffic
	} else if !state.Complete {
		for _, d := range b.plan.Dependencies {
			if d.Git {
				needed.Repositories = append(needed.Repositories, lock.Repository{Name: d.Name, URL: relay.Address(d), Commit: d.Commit})
			} else {
				needed.Downloads = append(needed.Downloads, lock.Download{Name: d.Name, URL: relay.Address(d), SHA256: d.SHA256})
			}
		}
		if _, isFolder := fetch.LocalPath(b.Session.Recipe.Network.PipIndex); b.plan.MakesWheel() && !isFolder {
			lacks("the set of Python packages for the wheel's checks")
		}
	}
	for _, d := range needed.Downloads {
		if lacksFile(d.Name, d.SHA256, d.URL) {
			lacks("the download %s", strings.TrimSpace(d.Name+" "+d.URL))
		}
	}
	for _, r := range needed.Repositories {
		if _, _, err := b.sources.Whole(ctx, r.Name, r.URL, r.Commit); err != nil {
			lacks("the repository %s", strings.TrimSpace(r.Name+" "+r.URL))
		}
	}
	return missing
}
