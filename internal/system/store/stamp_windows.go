package store

import (
	"errors"
	"time"
)

func changeTime(string) (changed time.Time, inode uint64, err error) {
	return time.Time{}, 0, errors.ErrUnsupported
}
