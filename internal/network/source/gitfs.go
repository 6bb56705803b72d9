package source

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// gitFS reads a commit's files straight from the object store, so that a plan needs no checkout.
// Files that the repository lacks are left out. It is for one goroutine.
type gitFS struct {
	// mounts has the top tree under ".", and each submodule's under its path.
	mounts map[string]gitEntry
	trees  map[plumbing.Hash][]gitEntry
	// lacking has the names that are left out of each tree.
	lacking map[plumbing.Hash][]string
}

type gitEntry struct {
	object.TreeEntry
	repository *repository
}

func (e gitEntry) Name() string               { return e.TreeEntry.Name }
func (e gitEntry) IsDir() bool                { return e.Mode().IsDir() }
func (e gitEntry) Type() fs.FileMode          { return e.Mode().Type() }
func (e gitEntry) Info() (fs.FileInfo, error) { return e, nil }
func (e gitEntry) ModTime() time.Time         { return time.Time{} }
func (e gitEntry) Sys() any                   { return nil }

func (e gitEntry) Mode() fs.FileMode {
	mode, _ := e.TreeEntry.Mode.ToOSFileMode()
	return mode
}

func (e gitEntry) Size() int64 {
	size, _ := e.repository.Storer.EncodedObjectSize(e.Hash)
	return size
}

func (g *gitFS) children(dir gitEntry) ([]gitEntry, error) {
	if entries, known := g.trees[dir.Hash]; known || dir.TreeEntry.Mode != filemode.Dir {
		return entries, nil
	}
	tree, err := dir.repository.TreeObject(dir.Hash)
	if err != nil {
		return nil, err
	}
	var entries []gitEntry
	for _, entry := range tree.Entries {
		safe := fs.ValidPath(entry.Name) && entry.Name != "." && !strings.ContainsAny(entry.Name, `/\`) && !strings.EqualFold(entry.Name, ".git")
		if entry.Mode.IsFile() && dir.repository.lacks(entry.Hash) {
			g.lacking[dir.Hash] = append(g.lacking[dir.Hash], entry.Name)
		} else if safe {
			entries = append(entries, gitEntry{entry, dir.repository})
		}
	}
	slices.SortFunc(entries, func(a, b gitEntry) int { return strings.Compare(a.Name(), b.Name()) })
	g.trees[dir.Hash] = entries
	return entries, nil
}

// missing returns the paths of all the files that are left out.
func (g *gitFS) missing() (paths []string) {
	_ = fs.WalkDir(g, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		dir, _ := g.find(name)
		_, _ = g.children(dir)
		for _, file := range g.lacking[dir.Hash] {
			paths = append(paths, path.Join(name, file))
		}
		return nil
	})
	return paths
}

func (g *gitFS) find(name string) (gitEntry, error) {
	if mount, mounted := g.mounts[name]; mounted {
		return mount, nil
	}
	missing := &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	if !fs.ValidPath(name) {
		return gitEntry{}, missing
	}
	parent, err := g.follow(path.Dir(name))
	if err != nil {
		return gitEntry{}, missing
	}
	entries, err := g.children(parent)
	if err != nil {
		return gitEntry{}, err
	}
	i, found := slices.BinarySearchFunc(entries, path.Base(name), func(e gitEntry, base string) int { return strings.Compare(e.Name(), base) })
	if !found {
		return gitEntry{}, missing
	}
	return entries[i], nil
}

// follow is find, through one link that stays in its folder's parents.
func (g *gitFS) follow(name string) (gitEntry, error) {
	entry, err := g.find(name)
	if err != nil || entry.Type() != fs.ModeSymlink {
		return entry, err
	}
	target, err := entry.content()
	resolved := path.Join(path.Dir(name), string(target))
	if err != nil || strings.HasPrefix(resolved+"/", name+"/") {
		return gitEntry{}, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return g.find(resolved)
}

func (e gitEntry) open() (io.ReadCloser, error) {
	blob, err := e.repository.Storer.EncodedObject(plumbing.BlobObject, e.Hash)
	if err != nil {
		return nil, err
	}
	return blob.Reader()
}

func (e gitEntry) content() ([]byte, error) {
	reader, err := e.open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

func (g *gitFS) ReadFile(name string) ([]byte, error) {
	entry, err := g.follow(name)
	if err != nil {
		return nil, err
	}
	return entry.content()
}

func (g *gitFS) ReadLink(name string) (string, error) {
	entry, err := g.find(name)
	if err != nil {
		return "", err
	}
	target, err := entry.content()
	return string(target), err
}

func (g *gitFS) Lstat(name string) (fs.FileInfo, error) { return g.find(name) }

func (g *gitFS) Stat(name string) (fs.FileInfo, error) { return g.follow(name) }

func (g *gitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := g.follow(name)
	if err != nil {
		return nil, err
	}
	entries, err := g.children(dir)
	listed := make([]fs.DirEntry, len(entries))
	for i, entry := range entries {
		listed[i] = entry
	}
	return listed, err
}

func (g *gitFS) Open(name string) (fs.File, error) {
	entry, err := g.follow(name)
	if err != nil {
		return nil, err
	}
	if entry.IsDir() {
		entries, err := g.ReadDir(name)
		return &gitDir{gitFile{io.NopCloser(strings.NewReader("")), entry}, entries}, err
	}
	reader, err := entry.open()
	return gitFile{reader, entry}, err
}

type gitFile struct {
	io.ReadCloser
	entry gitEntry
}

func (f gitFile) Stat() (fs.FileInfo, error) { return f.entry, nil }

type gitDir struct {
	gitFile
	unread []fs.DirEntry
}

func (d *gitDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	read := d.unread[:n]
	d.unread = d.unread[n:]
	return read, nil
}
