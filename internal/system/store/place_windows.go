package store

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// realPath changes nothing, since following links would also spell out a short name.
func realPath(path string) string { return path }

// plainDirFor returns the same folder by its short name, which has no spaces. A disk may have none, and then the plan refuses the path.
func plainDirFor(usual string) (string, error) {
	long, err := windows.UTF16PtrFromString(filepath.Dir(usual))
	if err != nil {
		return "", err
	}
	short := make([]uint16, windows.MAX_LONG_PATH)
	if length, _ := windows.GetShortPathName(long, &short[0], uint32(len(short))); length == 0 {
		return usual, nil
	}
	return filepath.Join(windows.UTF16ToString(short), filepath.Base(usual)), nil
}
