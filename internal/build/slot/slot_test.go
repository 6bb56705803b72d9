package slot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/patches"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPaths(t *testing.T) Paths {
	s, err := store.Open(t.TempDir())
	check(t, err)
	return At(s, "key", "")
}

// content makes a tree of "path=text" pairs, whose files have the same ID for the same text, as in git.
func content(pairs ...string) Content {
	files := fstest.MapFS{}
	c := Content{FS: files, Configuration: "first"}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		file := &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			file.Data, file.Mode = []byte(target), fs.ModeSymlink
		}
		files[name], c.Files = file, append(c.Files, source.File{Path: name, Mode: file.Mode, ID: text})
	}
	return c
}

// run takes the slot as a new run would, syncs it, and requires so many changes.
func run(t *testing.T, p Paths, c Content, changes int, then ...func(*Slot)) {
	t.Helper()
	s, err := p.Take(t.Context(), nil)
	check(t, err)
	defer s.Release()
	if changed, err := s.Sync(t.Context(), c); err != nil || changed != changes {
		t.Fatalf("%d changes, want %d; %v", changed, changes, err)
	}
	for _, step := range then {
		step(s)
	}
}

func holds(t *testing.T, p Paths, want string) {
	t.Helper()
	var got []string
	check(t, fs.WalkDir(os.DirFS(p.Tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if text, notFile := os.ReadFile(filepath.Join(p.Tree, name)); notFile == nil {
			info, _ := entry.Info()
			got = append(got, name+map[fs.FileMode]string{0o100: "*", 0o100 | fs.ModeSymlink: "@"}[info.Mode()&(0o100|fs.ModeSymlink)]+"="+string(text))
		} else if name != "." {
			got = append(got, name+"/")
		}
		return err
	}))
	if strings.Join(got, " ") != want {
		t.Errorf("got  %q\nwant %q", strings.Join(got, " "), want)
	}
}

func TestOnlyWhatDiffersIsWritten(t *testing.T) {
	p := newPaths(t)
	first := content("same=1", "changes=1", "old/deep/gone=1", "becomes-folder=1", "link=->same")
	run(t, p, first, 5)
	before, err := os.Stat(filepath.Join(p.Tree, "same"))
	check(t, err)
	run(t, p, first, 0)
	run(t, p, content("same=1", "changes=2", "becomes-folder/new=1", "link=->changes"), 5)
	holds(t, p, "becomes-folder/ becomes-folder/new=1 changes=2 link@=2 same=1")
	if after, err := os.Stat(filepath.Join(p.Tree, "same")); err != nil || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("an unchanged file was written again: %v", err)
	}
}

func TestEditsComeAndGoAndLeaveTheSourceDigest(t *testing.T) {
	p, plain := newPaths(t), content("a=1", "b=1")
	var digests []string
	note := func(s *Slot) { digests = append(digests, s.SourceDigest()) }
	run(t, p, plain, 2, note)
	edited := plain
	edited.Edits = []patches.Edit{{Path: "a", After: []byte("2")}, {Path: "new", After: []byte("#!")}}
	run(t, p, edited, 2, note)
	holds(t, p, "a=2 b=1 new*=#!")
	edited.Edits = []patches.Edit{{Path: "b"}}
	run(t, p, edited, 3)
	holds(t, p, "a=1")
	run(t, p, content("a=1", "b=2"), 1, note)
	if digests[0] != digests[1] || digests[0] == digests[2] {
		t.Errorf("the digests are %v", digests)
	}
}

func TestWhatConfigureRewroteIsUndoneBeforeItRunsAgain(t *testing.T) {
	reconfigured := content("config=7.0", "other=1")
	reconfigured.Configuration = "second"
	for want, next := range map[string]struct {
		Content
		changes int
	}{
		"config=configured other=1": {content("config=7.0", "other=1"), 0},
		"config=7.0 other=1":        {reconfigured, 1},
		"config=7.0 other=2":        {content("config=7.0", "other=2"), 2},
		"config=7.0":                {content("config=7.0"), 2},
	} {
		p := newPaths(t)
		run(t, p, content("config=7.0", "other=1"), 2, func(s *Slot) {
			check(t, errors.Join(os.WriteFile(filepath.Join(p.Tree, "config"), []byte("configured"), 0o644), s.NoteConfigured("first")))
		})
		run(t, p, next.Content, next.changes, func(s *Slot) {
			if (s.Configured == "") != (next.changes > 0) {
				t.Errorf("after %d changes the slot is configured as %q", next.changes, s.Configured)
			}
		})
		holds(t, p, want)
	}
}

func TestATreeFromWindowsIsRepaired(t *testing.T) {
	p, c := newPaths(t), content("configure=#!/bin/sh\r\n", "data=\x00\r\n", "run.bat=a\r\n", "text=a\r\n")
	run(t, p, c, 4)
	holds(t, p, "configure=#!/bin/sh\r\n data=\x00\r\n run.bat=a\r\n text=a\r\n")
	c.UnixLines, c.Scripts = true, true
	run(t, p, c, 4)
	holds(t, p, "configure*=#!/bin/sh\n data=\x00\r\n run.bat=a\r\n text=a\n")
}

func TestDamageIsRepairedByTheNextRun(t *testing.T) {
	p, c := newPaths(t), content("a=1", "b=1")
	run(t, p, c, 2)
	check(t, errors.Join(os.WriteFile(filepath.Join(p.Tree, "a"), []byte("by hand"), 0o644), os.Remove(filepath.Join(p.Tree, "b"))))
	run(t, p, c, 2)
	holds(t, p, "a=1 b=1")
	check(t, os.WriteFile(p.In("state.json"), []byte("{"), 0o644))
	run(t, p, content("a=1"), 1)
	holds(t, p, "a=1")
}

func TestASecondRunWaits(t *testing.T) {
	p := newPaths(t)
	run(t, p, content(), 0, func(*Slot) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		waited := false
		if _, err := p.Take(ctx, func() { waited = true }); !waited || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("waited %t, %v", waited, err)
		}
	})
}

func TestLostOutputOfConfigureIsMadeAgain(t *testing.T) {
	p, c := newPaths(t), content("configure=script")
	generated := filepath.Join(p.Tree, ".tf_configure.bazelrc")
	run(t, p, c, 1, func(s *Slot) { check(t, errors.Join(os.WriteFile(generated, nil, 0o644), s.NoteConfigured("first"))) })
	for _, want := range []string{"first", ""} {
		run(t, p, c, 0, func(s *Slot) {
			if s.Configured != want {
				t.Errorf("the tree counts as configured for %q, want %q", s.Configured, want)
			}
		})
		_ = os.Remove(generated)
	}
}

func TestOnlyDamagedRepositoriesAreDropped(t *testing.T) {
	p := newPaths(t)
	run(t, p, content("a=a"), 1, func(s *Slot) {
		for _, name := range []string{"eigen/Core", "eigen/Dense", "@eigen.marker", "zlib/zlib.h", "@zlib.marker"} {
			check(t, store.WriteFile(filepath.Join(p.repositories(), name), nil, 0o644))
		}
		check(t, errors.Join(s.SealRepositories(), os.Remove(filepath.Join(p.repositories(), "eigen/Core")), s.DropDamagedRepositories()))
	})
	if left, _ := fs.Glob(os.DirFS(p.repositories()), "*"); strings.Join(left, " ") != "@zlib.marker zlib" {
		t.Errorf("left %v", left)
	}
}

func TestAKilledCheckoutLeavesNoFileBehind(t *testing.T) {
	p := newPaths(t)
	s, err := p.Take(t.Context(), nil)
	check(t, err)
	check(t, errors.Join(s.announce([]string{"stray"}), os.WriteFile(filepath.Join(p.Tree, "stray"), nil, 0o644)))
	s.Release()
	run(t, p, content("a=1"), 1, func(s *Slot) {
		check(t, errors.Join(s.announce([]string{"later"}), os.WriteFile(filepath.Join(p.Tree, "later"), nil, 0o644)))
	})
	run(t, p, content("a=1"), 1)
	holds(t, p, "a=1")
}
