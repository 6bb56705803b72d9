package pipeline

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/bundle"
	"github.com/tfwheel/tfwheel/internal/cache"
	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/source"
	"github.com/tfwheel/tfwheel/internal/store"
)

// bundled is what a bundle gives a session besides the files in the store.
type bundled struct {
	locks  []*lock.Lock
	source *source.Snapshot
	conda  string
}

// OpenBundle brings a bundle into the cache, and starts an offline session that is held to its locks.
// The flags and the site's settings apply as they would to a recipe file, but for the source.
func OpenBundle(ctx context.Context, s *store.Store, path string, flags recipe.CommandLine, o Options, observer Observer) (*Session, error) {
	cache.Sweep(s)
	release, err := s.Use(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	observer.Say("reading " + path)
	m, err := bundle.Import(ctx, path, s)
	if err != nil {
		return nil, err
	}
	r := &recipe.Recipe{}
	if err := json.Unmarshal(m.Recipe, r); err != nil || len(m.Locks) == 0 {
		return nil, finding.Errorf(finding.BundleInvalid, "%s holds no recipe and lock", path).WithFix("Create it again with `tfwheel bundle create`.")
	}
	u := unbundler{sources: source.Cache{Store: s}, recipe: r, bundled: bundled{locks: m.Locks}}
	r.Patches = nil
	for _, file := range m.Files {
		if err := u.place(ctx, file); err != nil {
			return nil, err
		}
	}
	if u.source == nil {
		return nil, finding.Errorf(finding.BundleInvalid, "%s holds no source", path).WithFix("Create it again with `tfwheel bundle create`.")
	}
	if r.Dir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if len(flags.Targets) == 0 {
		flags.Targets = r.Targets
	}
	index := r.Network.PipIndex
	if err := r.Finish(flags); err != nil {
		return nil, err
	}
	// The bundle has its files under the addresses of the site that made it.
	r.Mirrors, r.Network = nil, recipe.Network{PipIndex: index}
	o.Offline = true
	session, err := Open(ctx, s, r, o, observer)
	if err == nil {
		session.bundled = &u.bundled
	}
	return session, err
}

type unbundler struct {
	sources source.Cache
	recipe  *recipe.Recipe
	bundled
}

// place puts one file where the session looks for it.
func (u *unbundler) place(ctx context.Context, file bundle.File) error {
	s, r := u.sources.Store, u.recipe
	blob := s.BlobPath(file.SHA256)
	copied := func(name string) (string, error) {
		dir := s.Path("unpacked", "file-"+store.Key(file.SHA256, name))
		path := filepath.Join(dir, filepath.Base(name))
		return path, store.Once(ctx, dir, func() error { return store.Write(path, 0o755, store.From(blob)) })
	}
	var err error
	switch name := file.Name; {
	case name == sourceFile:
		var dir string
		dir, _, err = u.sources.Unpack(ctx, blob, "")
		from := u.locks[0].Source
		u.source = &source.Snapshot{FS: os.DirFS(dir), Commit: from.Commit, Time: time.Unix(from.Time, 0), Submodules: from.Submodules}
		if r.Source.URL == "" {
			r.Source.URL = dir
		}
	case name == bazelFile:
		r.Bazel.Path, err = copied(name)
	case name == condaFile:
		u.conda, err = copied(name)
	case strings.HasPrefix(name, cudnnFile):
		for _, cuda := range r.CUDATables() {
			if cuda.CuDNNArchive == name {
				cuda.CuDNNArchive = blob
			}
		}
	case strings.HasPrefix(name, patchFile):
		var path string
		path, err = copied(name)
		r.Patches = append(r.Patches, path)
	case strings.HasPrefix(name, overridePatchFile):
		for _, o := range r.Overrides {
			if i := slices.Index(o.Patches, strings.TrimPrefix(name, overridePatchFile)); i >= 0 {
				o.Patches[i], err = copied(name)
			}
		}
	case strings.HasPrefix(name, gitFile):
		err = u.placeRepository(ctx, strings.TrimPrefix(name, gitFile), blob)
	default:
		err = s.Remember(name, file.SHA256)
	}
	return err
}

func (u *unbundler) placeRepository(ctx context.Context, address, blob string) error {
	for i, o := range u.recipe.Overrides {
		if _, isLocal := fetch.LocalPath(o.URL); isLocal && o.URL == address {
			u.recipe.Overrides[i].URL = fetch.FileURL(u.sources.WholeDir(address))
		}
	}
	return u.sources.Adopt(ctx, address, blob)
}
