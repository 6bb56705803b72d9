// Package slot is where a build happens: a work tree, a Bazel output base and a lock, keyed by source and
// configuration but never by commit. Only files that differ are written, so a new commit finds the last one's objects.
package slot

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// Paths are a slot's folders.
type Paths struct {
	Dir  string `json:"dir"`
	Tree string `json:"tree"`
	// Output is Bazel's output base.
	Output string `json:"output"`
}

// At returns the paths of the slot with this key. Bazel's output goes under outputRoot, if that is set.
func At(s *store.Store, key, outputRoot string) Paths {
	dir := s.Path("slots", key)
	paths := Paths{Dir: dir, Tree: filepath.Join(dir, "tree"), Output: filepath.Join(dir, "output")}
	if outputRoot != "" {
		paths.Output = filepath.Join(outputRoot, key)
	}
	return paths
}

// In returns a path inside the slot.
func (p Paths) In(elem ...string) string { return filepath.Join(append([]string{p.Dir}, elem...)...) }

// Env is the private part of the environment of a slot's processes.
func (p Paths) Env() proc.Env {
	return proc.Env{"HOME": p.In("home"), "TMPDIR": p.In("tmp")}
}

// State is what a slot remembers between runs. If it is lost, the next run only takes longer.
type State struct {
	Files map[string]written `json:"files"`
	// Configured is the key of the last ./configure that finished, and Finished has those of other steps, by name.
	Configured string            `json:"configured"`
	Finished   map[string]string `json:"finished"`
	// Packaged is the first release's key of the wheel. It left out some inputs, so it proves nothing.
	Packaged string `json:"packaged,omitempty"`
	// Generated are the files that ./configure added to the tree.
	Generated store.Seal `json:"generated"`
}

// Slot is a slot that this process holds.
type Slot struct {
	Paths
	State
	unlock func()
}

// reap knows the slot's processes by TMPDIR, the one variable of ours that Bazel hands to its actions.
func (p Paths) reap() { proc.Reap("TMPDIR", p.In("tmp")) }

// Take waits until no other run holds the slot, and ends what a killed one left in it.
func (p Paths) Take(ctx context.Context, waiting func()) (*Slot, error) {
	unlock, err := store.Lock(ctx, p.Dir, waiting)
	if err != nil {
		return nil, err
	}
	p.reap()
	s := &Slot{Paths: p, unlock: unlock}
	if err = store.ReadJSON(p.In("state.json"), &s.State); err != nil || s.Files == nil {
		s.State = State{Files: map[string]written{}}
		// Files that we know nothing of must not end up in a build.
		err = os.RemoveAll(p.Tree)
	}
	if s.Finished == nil {
		s.Finished = map[string]string{}
	}
	if len(s.Generated.Broken(p.Tree)) > 0 {
		s.Configured = ""
	}
	store.RemovePartial(p.Dir)
	err = errors.Join(err, store.Remove(p.In("tmp")), os.MkdirAll(p.In("tmp"), 0o755), os.MkdirAll(p.In("home"), 0o755), os.MkdirAll(p.Tree, 0o755))
	if err != nil {
		unlock()
		return nil, err
	}
	return s, nil
}

// Save writes the state, which for a large tree takes twice as long if it is indented.
func (s *Slot) Save() error {
	return store.Write(s.In("state.json"), 0o644, func(w io.Writer) error { return json.NewEncoder(w).Encode(s.State) })
}

// Release ends the slot's processes and lets the next run in.
func (s *Slot) Release() {
	s.reap()
	s.unlock()
}
