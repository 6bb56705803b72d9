package pipeline

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/relay"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/workspace"
)

const recordFile = "fetched.json"

// record is what a slot's builds have fetched. Bazel keeps that in its output base and never asks for it again,
// so only this can tell a later build's lock of it.
type record struct {
	// For is the key of all that decides what Bazel fetches.
	For string `json:"for"`
	// ForUndeclared is the key of what decides the downloads that the tree does not declare itself.
	ForUndeclared string       `json:"for_undeclared,omitempty"`
	Bazel         lock.Traffic `json:"bazel"`
	// Checks is what the last wheel's checks installed.
	Checks lock.Traffic `json:"checks"`
	// Complete says that a build has come to its end, so that both lists are whole.
	Complete bool `json:"complete"`
}

// recordKey changes with all that decides what Bazel fetches.
func (b *build) recordKey() string {
	var declared []any
	for _, d := range b.plan.Dependencies {
		declared = append(declared, d.Name, d.URLs, d.SHA256, d.Commit)
	}
	r := b.in.Recipe
	return store.Key(declared, b.requirements(), b.plan.Lock.Overrides, b.plan.Bazel.Targets, r.Bazel.Flags, r.Features, r.Verify.BazelTests)
}

func (b *build) requirements() []byte {
	text, _ := fs.ReadFile(b.plan.Tree(), "requirements_lock_"+strings.ReplaceAll(b.plan.Lock.Settings["python"], ".", "_")+".txt")
	return text
}

// storedRecord returns the slot's record, which is empty if it has none.
func (b *build) storedRecord() record {
	var stored record
	if store.ReadJSON(b.plan.Slot.In(recordFile), &stored) != nil {
		return record{}
	}
	return stored
}

// openRecord takes up the slot's record. Bazel fetches a repository again when its declaration changes, and no other.
// So what no longer holds leaves the record, and Bazel's output base too: if the build does use it, the relay sees it again.
func (b *build) openRecord() error {
	stored := b.storedRecord()
	b.record = record{For: b.recordKey(), ForUndeclared: store.Key(declarationsKey(b.in.Workspace), b.requirements(), b.plan.Lock.Settings["cudnn"], b.in.UsesLocalPython())}
	if stored.For == "" {
		return b.slot.DropRepositories(func(string) bool { return true })
	}
	if stored.For == b.record.For {
		b.record.Checks, b.record.Complete = stored.Checks, stored.Complete
	}
	// Early Bazels go by a header's time, and would recompile everything after fetching it again.
	undeclaredIsStale := stored.ForUndeclared != b.record.ForUndeclared && version.AtLeast(b.plan.Bazel.Version, "1")
	var stale map[string]bool
	b.record.Bazel, stale = stillCurrent(stored.Bazel, b.plan.Dependencies, b.in.Locked, undeclaredIsStale)
	if len(stale) == 0 {
		return nil
	}
	err := b.slot.DropRepositories(func(name string) bool {
		isDeclared := slices.ContainsFunc(b.plan.Dependencies, func(d workspace.Dependency) bool { return d.Name == name })
		return stale[name] || stale[""] && !isDeclared
	})
	if err != nil {
		return err
	}
	return b.saveRecord()
}

// stillCurrent returns what the tree still declares and the lock, if there is one, has; and the repositories of the rest.
// What the tree never declared has no name, so all of that stays or goes together.
func stillCurrent(fetched lock.Traffic, dependencies []workspace.Dependency, locked *lock.Lock, undeclaredIsStale bool) (lock.Traffic, map[string]bool) {
	stale := map[string]bool{}
	judge := func(name, address, digest string, inLock bool) {
		current := !undeclaredIsStale
		if name != "" {
			current = slices.ContainsFunc(dependencies, func(d workspace.Dependency) bool {
				return d.Name == name && relay.Address(d) == address && (d.SHA256 == "" || d.SHA256 == digest)
			})
		}
		if current && inLock {
			return
		}
		stale[name] = true
		// Two repositories may share one download, which is on record once.
		for _, d := range dependencies {
			if relay.Address(d) == address {
				stale[d.Name] = true
			}
		}
	}
	for _, d := range fetched.Downloads {
		judge(d.Name, d.URL, d.SHA256, locked == nil || locked.Digest(d.URL) == d.SHA256)
	}
	for _, r := range fetched.Repositories {
		judge(r.Name, r.URL, "", locked == nil || slices.Contains(locked.Repositories, r))
	}
	fetched.Downloads = slices.DeleteFunc(fetched.Downloads, func(d lock.Download) bool { return stale[d.Name] })
	fetched.Repositories = slices.DeleteFunc(fetched.Repositories, func(r lock.Repository) bool { return stale[r.Name] })
	return fetched, stale
}

func (b *build) saveRecord() error { return store.WriteJSON(b.slot.In(recordFile), b.record) }
