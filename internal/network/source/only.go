package source

import (
	"io/fs"
	"path"
	"slices"
)

// Only returns the snapshot as a tree whose listings have just these of its files.
func (s *Snapshot) Only(files []File) fs.FS {
	listed := map[string]bool{}
	for _, file := range files {
		for name := file.Path; name != "." && !listed[name]; name = path.Dir(name) {
			listed[name] = true
		}
	}
	return onlyFS{s.FS.(fs.ReadLinkFS), listed}
}

type onlyFS struct {
	fs.ReadLinkFS
	listed map[string]bool
}

func (o onlyFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.ReadLinkFS, dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !o.listed[path.Join(dir, entry.Name())] }), err
}
