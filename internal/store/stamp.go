package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"
)

// settleTime is longer than the coarsest tick of a file system's clock. Two writes within one tick look like one.
const settleTime = 2 * time.Second

// Stamp returns a value that changes whenever anything in a folder does, without reading its files. It goes by each
// file's change time, which no program can set. It is "" where that is not known, or too recent to tell.
func Stamp(dir string) string {
	hash := sha256.New()
	settled := time.Now().Add(-settleTime)
	// The separator makes the walk follow a link to the folder.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		changed, inode, err := changeTime(path)
		if err != nil || changed.After(settled) {
			return fs.ErrInvalid
		}
		_, err = fmt.Fprintln(hash, path, changed.UnixNano(), inode)
		return err
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
