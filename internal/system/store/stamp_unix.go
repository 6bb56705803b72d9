//go:build unix

package store

import (
	"time"

	"golang.org/x/sys/unix"
)

func changeTime(path string) (changed time.Time, inode uint64, err error) {
	var status unix.Stat_t
	err = unix.Lstat(path, &status)
	return time.Unix(status.Ctim.Unix()), status.Ino, err
}
