package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// markSuffix ends the name of the file that lies beside a finished folder, and holds its [Seal].
const markSuffix = ".done"

// Seal has the size and time of each file in a folder, by its path there. It shows what was deleted or
// overwritten since, in a fraction of the time that digests would take.
type Seal map[string][2]int64

func stamp(info fs.FileInfo) [2]int64 {
	if !info.Mode().IsRegular() {
		// Restoring a cache from an archive gives links new times.
		return [2]int64{-1, 0}
	}
	return [2]int64{info.Size(), info.ModTime().Unix()}
}

// SealOf records the files and links in dir, less the bytecode that Python rewrites at will.
func SealOf(dir string) Seal {
	seal := Seal{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(name) != ".pyc" {
			if info, err := entry.Info(); err == nil {
				seal[name] = stamp(info)
			}
		}
		return nil
	})
	return seal
}

// Broken returns the sealed files that are gone or changed. Files that were added do not count.
func (s Seal) Broken(dir string) (names []string) {
	for name, was := range s {
		if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || stamp(info) != was {
			names = append(names, name)
		}
	}
	return names
}

// Finish seals dir as it is now.
func Finish(dir string) error { return WriteJSON(dir+markSuffix, SealOf(dir)) }

// Unfinish makes dir count as absent.
func Unfinish(dir string) { _ = os.Remove(dir + markSuffix) }

// Made reports whether dir was finished.
func Made(dir string) bool {
	_, markErr := os.Stat(dir + markSuffix)
	_, dirErr := os.Stat(dir)
	return markErr == nil && dirErr == nil
}

// Intact reports whether dir was finished, and has lost nothing since.
func Intact(dir string) bool {
	var seal Seal
	return Made(dir) && ReadJSON(dir+markSuffix, &seal) == nil && len(seal.Broken(dir)) == 0
}

// Once has fill create dir, unless it is intact. It fills in place,
// because conda prefixes and virtual environments cannot be moved.
func Once(ctx context.Context, dir string, fill func() error) error {
	unlock, err := Lock(ctx, dir, nil)
	if err != nil {
		return err
	}
	defer unlock()
	if Intact(dir) {
		Touch(dir)
		return nil
	}
	if err := errors.Join(os.RemoveAll(dir+markSuffix), Remove(dir)); err != nil {
		return err
	}
	if err := fill(); err != nil {
		_ = Remove(dir)
		return err
	}
	return Finish(dir)
}
