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

// FileStamp returns a value that changes whenever a file does. It goes by the change time, which no program can set,
// and is "" where that is not known, or too recent to tell.
func FileStamp(path string) string {
	changed, inode, err := changeTime(path)
	if err != nil || time.Since(changed) < settleTime {
		return ""
	}
	return fmt.Sprint(changed.UnixNano(), inode)
}

// Stamp is [FileStamp] for all that a folder holds.
func Stamp(dir string) string {
	hash := sha256.New()
	// The separator makes the walk follow a link to the folder.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		stamp := FileStamp(path)
		if stamp == "" {
			return fs.ErrInvalid
		}
		_, err = fmt.Fprintln(hash, path, stamp)
		return err
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
