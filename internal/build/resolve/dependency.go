package resolve

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/workspace"
)

// dependencyReader returns the function by which a plan reads a dependency's files.
// A plan is made several times in one run, and a download that failed is tried only once for all of them.
func (r *Resolver) dependencyReader(ctx context.Context) func(workspace.Dependency, []string) (fs.FS, error) {
	failed := map[string]error{}
	return func(d workspace.Dependency, paths []string) (files fs.FS, err error) {
		if failed[d.Name] == nil {
			files, failed[d.Name] = r.readDependency(ctx, d, paths)
		}
		return files, failed[d.Name]
	}
}

// readDependency returns at least these of a dependency's files, as they are before any patch.
func (r *Resolver) readDependency(ctx context.Context, d workspace.Dependency, paths []string) (fs.FS, error) {
	if d.Git {
		snapshot, err := r.session.Sources.Open(ctx, d.URLs[0], d.Commit)
		if err != nil {
			return nil, err
		}
		return snapshot.FS, nil
	}
	members := map[string]bool{}
	for _, name := range paths {
		members[path.Join(d.StripPrefix, name)] = true
	}
	dirFor := func(digest string) string { return r.Store.Path("unpacked", "part-"+store.Key(digest, members)) }
	dir := dirFor(d.SHA256)
	if d.SHA256 == "" || !store.Intact(dir) {
		file, err := r.session.Sources.Fetch.Get(ctx, fetch.Request{Name: d.Name, URLs: d.URLs, SHA256: d.SHA256})
		if err != nil {
			return nil, err
		}
		dir = dirFor(file.SHA256)
		err = store.Once(ctx, dir, func() error {
			return archive.UnpackOnly(ctx, file.Path, dir, func(name string) bool { return members[name] })
		})
		if err != nil {
			return nil, err
		}
	}
	store.Touch(dir)
	return os.DirFS(filepath.Join(dir, d.StripPrefix)), nil
}
