package owned

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// CheckNamed fails if [WriteNamed] would refuse the path, so that a command can say so before its work.
func CheckNamed(path string, isOurs Proof) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir(), info.Mode().Type() == fs.ModeDevice:
		// The second is a disk.
		return inTheWay(path)
	case isStream(info), info.Size() == 0, isOurs(path):
		return nil
	}
	return inTheWay(path)
}

// WriteNamed writes the file that a flag names. A link is followed, and a device or a pipe is written to.
// A plain file is replaced only if it is empty or ours, and keeps its mode.
func WriteNamed(path string, isOurs Proof, write func(io.Writer) error) error {
	if err := CheckNamed(path, isOurs); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return store.Write(linkTarget(path), 0o644, write)
	}
	if !isStream(info) {
		return store.Write(linkTarget(path), info.Mode().Perm(), write)
	}
	if own := ownOutput(info); own != nil {
		return write(own)
	}
	stream, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(stream), stream.Close())
}

func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() || ownOutput(info) != nil }

// ownOutput tells /dev/stdout from a plain file, where the shell has sent our output to one.
func ownOutput(info fs.FileInfo) *os.File {
	for _, output := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := output.Stat(); err == nil && os.SameFile(info, own) {
			return output
		}
	}
	return nil
}

// linkTarget is filepath.EvalSymlinks for a link whose target need not exist yet.
func linkTarget(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}
