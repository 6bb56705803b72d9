package owned

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// readyPattern names a folder whose files are all whole, and are being moved into the folder above it.
const readyPattern = ".tfwheel-ready-*"

// File is one of several that change together.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// WriteTogether writes all the files into dir, or changes none. They are written aside first, and then get their
// names in the order of those names. If a kill comes between two of them, [Finish] does the rest.
func WriteTogether(dir string, isOurs Proof, files []File) error {
	if err := errors.Join(os.MkdirAll(dir, 0o755), Finish(dir)); err != nil {
		return err
	}
	for _, file := range files {
		if err := Check(filepath.Join(dir, file.Name), isOurs); err != nil {
			return err
		}
	}
	aside, err := os.MkdirTemp(dir, store.PartialPattern)
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	for _, file := range files {
		if err := store.Write(filepath.Join(aside, file.Name), 0o644, file.Write); err != nil {
			return err
		}
	}
	ready := filepath.Join(dir, strings.Replace(filepath.Base(aside), "partial", "ready", 1))
	if err := os.Rename(aside, ready); err != nil {
		return err
	}
	store.SyncDir(dir)
	return moveUp(ready)
}

// Finish completes each [WriteTogether] in dir that was cut short after all its files were whole.
func Finish(dir string) error {
	names, _ := fs.Glob(os.DirFS(dir), readyPattern)
	for _, name := range names {
		// Another user's run finishes its own.
		if err := moveUp(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// moveUp may run beside another run's, so a file that has gone already is no failure.
func moveUp(ready string) error {
	dir := filepath.Dir(ready)
	entries, _ := os.ReadDir(ready)
	for _, entry := range entries {
		err := os.Rename(filepath.Join(ready, entry.Name()), filepath.Join(dir, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	store.SyncDir(dir)
	_ = os.Remove(ready)
	return nil
}
