// Package owned replaces and removes files in the user's folders, and only those that we can show to be ours.
//
// The caller knows how its own files look, and says so with a [Proof]. Any other file in the way is a finding.
package owned

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Proof reports whether we wrote the plain file at a path.
type Proof func(path string) bool

// headBytes is enough to hold the start by which any of our files is known.
const headBytes = 4096

// Head returns the start of a file, or nothing if it cannot be read.
func Head(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headBytes))
	return head
}

// StartsWith is the proof for a file that always starts with the same text.
func StartsWith(text string) Proof {
	return func(path string) bool { return bytes.HasPrefix(Head(path), []byte(text)) }
}

// Is reports whether there is a file of ours at path. We make no links there, so a link is the user's.
func Is(path string, isOurs Proof) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && isOurs(path)
}

// Check fails if something that is not ours is at path.
func Check(path string, isOurs Proof) error {
	if _, err := os.Lstat(path); err != nil || Is(path, isOurs) {
		return nil
	}
	return inTheWay(path)
}

func inTheWay(path string) error {
	return finding.Errorf(finding.FileInTheWay, "%s is in the way, and is not as tfwheel wrote it", path).
		WithFix("Move it, or name another place to write to. It has not been touched.")
}

// Write writes a file whole, unless something that is not ours has its name.
func Write(path string, isOurs Proof, write func(io.Writer) error) error {
	if err := Check(path, isOurs); err != nil {
		return err
	}
	return store.Write(path, 0o644, write)
}

// Remove removes the file at path if it is ours.
func Remove(path string, isOurs Proof) error {
	if !Is(path, isOurs) {
		return nil
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
