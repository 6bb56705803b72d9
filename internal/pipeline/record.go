package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/store"
)

const recordFile = "fetched.json"

// record is what a slot's builds have fetched. Bazel keeps that in its output base and never asks for it again,
// so only this can tell a later build's lock of it.
type record struct {
	// For is the key of all that decides what Bazel fetches.
	For   string       `json:"for"`
	Bazel lock.Traffic `json:"bazel"`
	// Checks is what the last wheel's checks installed.
	Checks lock.Traffic `json:"checks"`
	// Complete says that a build has come to its end, so that both lists are whole.
	Complete bool `json:"complete"`
}

// storedRecord returns the slot's record if that is for this build, and else an empty one.
func (b *build) storedRecord() (_ record, found bool) {
	var declared []any
	for _, d := range b.plan.Dependencies {
		declared = append(declared, d.Name, d.URLs, d.SHA256, d.Commit)
	}
	requirements, _ := fs.ReadFile(b.plan.Tree(), "requirements_lock_"+strings.ReplaceAll(b.plan.Lock.Settings["python"], ".", "_")+".txt")
	r := b.Recipe
	key := store.Key(declared, requirements, b.plan.Lock.Overrides, b.plan.Bazel.Targets, r.Bazel.Flags, r.Features, r.Verify.BazelTests)
	var stored record
	if err := store.ReadJSON(b.plan.Slot.In(recordFile), &stored); err != nil || stored.For != key {
		return record{For: key}, false
	}
	return stored, true
}

// openRecord takes up the slot's record. Where that is another build's, Bazel is made to ask for everything
// again, so that a lock never depends on the slot's past. The store answers, and nothing is recompiled.
func (b *build) openRecord() error {
	var found bool
	if b.record, found = b.storedRecord(); found {
		return nil
	}
	return errors.Join(os.RemoveAll(b.slot.In(recordFile)), os.RemoveAll(filepath.Join(b.slot.Output, "external")))
}

func (b *build) saveRecord() error { return store.WriteJSON(b.slot.In(recordFile), b.record) }
