package bundler

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/build/session"
	"github.com/tfwheel/tfwheel/internal/format/bundle"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/cache"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Open brings a bundle into the cache, and starts an offline session that is held to its locks.
// The flags and the site's settings apply as they would to a recipe file, but for the source.
func Open(ctx context.Context, s *store.Store, path string, flags recipe.CommandLine, o session.Options, observer session.Observer) (*session.Session, error) {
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
	stored := withSecrets(m.Recipe)
	if names := hiddenNames(stored); len(names) > 0 {
		observer.Say("the bundle does not hold the values of " + strings.Join(names, ", ") + "; export those variables")
	}
	if err := json.Unmarshal(stored, r); err != nil || len(m.Locks) == 0 {
		return nil, finding.Errorf(finding.BundleInvalid, "%s holds no recipe and lock", path).WithFix("Create it again with `tfwheel bundle create`.")
	}
	u := unbundler{sources: source.Cache{Store: s}, recipe: r, Bundle: session.Bundle{Locks: m.Locks}}
	r.Patches = nil
	for _, file := range m.Files {
		if err := u.place(ctx, file); err != nil {
			return nil, err
		}
	}
	if u.Source == nil {
		return nil, finding.Errorf(finding.BundleInvalid, "%s holds no source", path).WithFix("Create it again with `tfwheel bundle create`.")
	}
	if r.Dir, err = recipeDir(ctx, s, m.Files); err != nil {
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
	r.Mirrors = nil
	r.Network = recipe.Network{PipIndex: index}
	o.Offline = true
	opened, err := session.Open(ctx, s, r, o, observer)
	if err == nil {
		opened.Bundle = &u.Bundle
	}
	return opened, err
}

// recipeDir returns a folder with the files of the recipe's commands, or the current one if the bundle has none.
func recipeDir(ctx context.Context, s *store.Store, files []bundle.File) (string, error) {
	digests := map[string]string{}
	for _, file := range files {
		if name, found := strings.CutPrefix(file.Name, checkFile); found && filepath.IsLocal(name) {
			digests[name] = file.SHA256
		}
	}
	if len(digests) == 0 {
		return os.Getwd()
	}
	dir := s.Path("unpacked", "checks-"+store.Key(digests))
	return dir, store.Once(ctx, dir, func() (err error) {
		for name, digest := range digests {
			err = errors.Join(err, store.Write(filepath.Join(dir, name), 0o755, store.From(s.BlobPath(digest))))
		}
		return err
	})
}

type unbundler struct {
	sources source.Cache
	recipe  *recipe.Recipe
	session.Bundle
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
		from := u.Locks[0].Source
		u.Source = u.sources.Folder(dir)
		u.Source.Commit = from.Commit
		u.Source.Time = time.Unix(from.Time, 0)
		u.Source.Submodules = from.Submodules
		if r.Source.URL == "" {
			r.Source.URL = dir
		}
	case strings.HasPrefix(name, checkFile):
	case name == bazelFile:
		r.Bazel.Path, err = copied(name)
	case name == condaFile:
		u.Conda, err = copied(name)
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
