package cache

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"time"
)

// actionFile matches Bazel's names: a digest, or a UUID for a file that is being written.
var actionFile = regexp.MustCompile(`^((ac_|cas_)?[0-9a-f]{32,128}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

// actionsByDay makes an entry of each day's files in Bazel's disk cache, which nightly builds add to without end.
// Bazel takes a result that has lost one of its files for a miss.
func actionsByDay(dir string) []Entry {
	entries, places := []Entry{}, map[string]int{}
	_ = filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || !actionFile.MatchString(file.Name()) {
			return nil
		}
		info, err := file.Info()
		if err != nil {
			return nil
		}
		day := info.ModTime().UTC().Format(time.DateOnly)
		if _, seen := places[day]; !seen {
			places[day], entries = len(entries), append(entries, Entry{Kind: "actions", Path: dir})
		}
		e := &entries[places[day]]
		e.files = append(e.files, path)
		e.Bytes += info.Size()
		if info.ModTime().After(e.Used) {
			e.Used = info.ModTime()
		}
		return nil
	})
	return entries
}
