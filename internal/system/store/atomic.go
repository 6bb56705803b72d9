package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// PartialPattern names, for os.CreateTemp and os.MkdirTemp, what is still being written.
const PartialPattern = ".tfwheel-partial-*"

// maxJSON is some twenty times the record of TensorFlow's work tree, which is the largest that we write.
const maxJSON = 256 << 20

// Write gives path the content that write writes, whole or not at all, even if the power fails.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), PartialPattern)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := write(buffered); err != nil {
		_ = file.Close()
		return err
	}
	if err := errors.Join(buffered.Flush(), os.Chmod(file.Name(), mode), syncContent(file), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	SyncDir(filepath.Dir(path))
	return nil
}

// fsync is a variable because nothing but a power cut shows whether it was called.
var fsync = (*os.File).Sync

func syncContent(file *os.File) error {
	err := fsync(file)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		// Some network and FUSE file systems cannot sync.
		return nil
	}
	return err
}

// SyncDir writes a folder's list of names to disk, where the system can do that. Windows cannot.
func SyncDir(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = fsync(folder)
		_ = folder.Close()
	}
}

// From returns a function for [Write] that copies a file.
func From(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		_, err = io.Copy(w, file)
		return err
	}
}

// WriteFile is [Write] for bytes at hand.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return Write(path, mode, Bytes(data))
}

// Bytes returns a function for [Write] that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteJSON is [Write] for a value, indented.
func WriteJSON(path string, value any) error { return Write(path, 0o644, JSON(value)) }

// JSON returns a function for [Write] that writes a value, indented.
func JSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
}

// ReadJSON reads what WriteJSON wrote.
func ReadJSON(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// An editor or PowerShell may have saved it with a byte order mark.
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	return json.NewDecoder(io.LimitReader(text, maxJSON)).Decode(value)
}

// RemovePartial removes what killed runs began to [Write] in dir. Another run may be writing there, but not for an hour.
func RemovePartial(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), PartialPattern)
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(dir, name))
		}
	}
}

// Remove is os.RemoveAll for a folder that may hold Bazel's output, which is read-only.
func Remove(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o755)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
