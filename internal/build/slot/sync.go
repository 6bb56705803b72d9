package slot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/patches"
)

// written is a file of the work tree as we left it.
type written struct {
	ID      string `json:"id"`
	Size    int64  `json:"size"`
	ModTime int64  `json:"time"`
	// SHA256 is of the source's file, before any edit.
	SHA256 string `json:"sha256,omitempty"`
	// ByConfigure marks a file that ./configure has rewritten in place.
	ByConfigure bool `json:"by_configure,omitempty"`
}

// Content is what the work tree is to hold.
type Content struct {
	FS    fs.FS
	Files []source.File
	Edits []patches.Edit
	// UnixLines turns CRLF into LF in text files, and Scripts makes executable those that start with #!.
	UnixLines, Scripts bool
	// Configuration is the key of the ./configure run that the tree needs.
	Configuration string
}

type wanted struct {
	source.File
	inSource bool
	edit     *patches.Edit
}

// Sync writes the files that differ and removes those that are gone. It returns how many that were.
// Unless nothing differs and the configuration is the same, it also undoes what ./configure did to tracked files.
func (s *Slot) Sync(ctx context.Context, c Content) (changed int, err error) {
	root, err := os.OpenRoot(s.Tree)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	want := c.wanted()
	var stale, gone []string
	for name, file := range want {
		if have := s.Files[name]; have.ID != file.ID || have != s.stamp(name, have) {
			stale = append(stale, name)
		}
	}
	var configured []string
	for name, have := range s.Files {
		if _, kept := want[name]; !kept {
			gone = append(gone, name)
		} else if have.ByConfigure {
			configured = append(configured, name)
		}
	}
	if len(stale)+len(gone) > 0 || s.Configured != c.Configuration {
		stale = append(stale, configured...)
	}
	if len(stale)+len(gone) == 0 {
		return 0, nil
	}
	slices.Sort(stale)
	stale = slices.Compact(stale)

	s.Configured = ""
	if err := s.announce(stale); err != nil {
		return 0, err
	}
	for _, name := range gone {
		if err := root.RemoveAll(name); err != nil {
			return 0, err
		}
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; dir = path.Dir(dir) {
			continue
		}
		delete(s.Files, name)
	}
	err = s.writeAll(ctx, root, c, want, stale)
	return len(stale) + len(gone), errors.Join(err, s.Save())
}

// announce saves the names of files before they are written, so that a killed run leaves none that we do not know of.
func (s *Slot) announce(names []string) error {
	// Without a state, the next run empties the tree.
	if _, err := os.Stat(s.In("state.json")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, name := range names {
		s.Files[name] = written{}
	}
	return s.Save()
}

func (c Content) wanted() map[string]wanted {
	want := make(map[string]wanted, len(c.Files))
	repairs := fmt.Sprintf(" %t %t", c.UnixLines, c.Scripts)
	for _, file := range c.Files {
		file.ID += repairs
		want[file.Path] = wanted{File: file, inSource: true}
	}
	for _, edit := range c.Edits {
		file := want[edit.Path]
		file.Path, file.ID, file.edit = edit.Path, file.ID+store.Key(edit.After), &edit
		want[edit.Path] = file
		if edit.After == nil {
			delete(want, edit.Path)
		}
	}
	return want
}

// stamp returns have with the file's present size and time.
func (s *Slot) stamp(name string, have written) written {
	have.Size, have.ModTime = -1, 0
	if info, err := os.Lstat(s.Tree + "/" + name); err == nil {
		have.Size, have.ModTime = info.Size(), info.ModTime().UnixNano()
	}
	return have
}

// NoteConfigured records a finished ./configure run, and which files it rewrote and added.
func (s *Slot) NoteConfigured(key string) error {
	for name, have := range s.Files {
		if now := s.stamp(name, have); now != have {
			now.ByConfigure = true
			s.Files[name] = now
		}
	}
	s.Configured, s.Generated = key, store.SealOf(s.Tree)
	maps.DeleteFunc(s.Generated, func(name string, _ [2]int64) bool {
		_, tracked := s.Files[name]
		// Bazel makes its links and its lock anew by itself.
		return tracked || strings.HasPrefix(name, "bazel-") || name == "MODULE.bazel.lock"
	})
	return s.Save()
}

// SourceDigest returns a digest of the source's files as they were before any edit.
func (s *Slot) SourceDigest() string {
	digests := map[string]string{}
	for name, file := range s.Files {
		if file.SHA256 != "" {
			digests[name] = file.SHA256
		}
	}
	return source.Digest(digests)
}
