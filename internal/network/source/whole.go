package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

// WholeDir returns where [Cache.Whole] keeps a repository.
func (c Cache) WholeDir(address string) string {
	return c.Store.Path("git", "whole-"+store.Key(Identity(address)))
}

// Whole returns a bare copy of a repository with all its history, from which Bazel can clone,
// and the commit that pin names in it. A copy that has a pinned hash already is not fetched into.
func (c Cache) Whole(ctx context.Context, name, address, pin string) (dir, commit string, err error) {
	dir = c.WholeDir(address)
	unlock, err := lockRepository(ctx, dir)
	if err != nil {
		return "", "", err
	}
	defer unlock()
	have := func() bool {
		_, found, err := commitIn(dir, cmp.Or(pin, "HEAD"))
		if err == nil && pin != "" {
			commit = found.Hash.String()
		}
		return err == nil
	}
	if (hashForm.MatchString(pin) || c.Fetch.Offline) && have() {
		return dir, commit, nil
	}
	search := c.Fetch.Search(c.places(name, address), func(ctx context.Context, place string) error {
		from := remote{Cache: c, address: place, dir: dir}
		err := from.fetch(ctx, 0, allRefs...)
		if pin != "" && ctx.Err() == nil && !fetch.IsOutage(err) && (err != nil || !have() && len(pin) == 40) {
			err = from.fetchAlone(ctx, pin, err)
		}
		if err == nil {
			err = pointHeadAtABranch(dir)
		}
		if err == nil && !have() {
			err = fmt.Errorf("it has no %s", pin)
		}
		return err
	})
	if search.Once(ctx) || have() || search.Persist(ctx) {
		return dir, commit, nil
	}
	return "", "", &fetch.Error{Name: name, URL: redact.URL(address), Offline: c.Fetch.Offline, Tries: search.Failures()}
}

// fetchAlone brings a commit that no branch leads to, or one whose history could not be fetched, for the reason given.
// A mirror may lack a file of another commit, so in that case the history is left out.
func (r remote) fetchAlone(ctx context.Context, pin string, historyFailure error) error {
	depth := 0
	if historyFailure != nil {
		depth = 1
	}
	refspec := "+" + pin + ":refs/heads/pinned-" + pin
	if !hashForm.MatchString(pin) {
		refspec = "+refs/tags/" + pin + ":refs/tags/" + pin
	} else if _, commit, err := commitIn(r.address, pin); err == nil {
		// Only a repository on this machine can say what a short hash stands for.
		refspec = "+" + commit.Hash.String() + ":refs/heads/pinned-" + pin
	}
	if err := r.fetch(ctx, depth, refspec); err != nil {
		return cmp.Or(historyFailure, err)
	}
	return nil
}

// pointHeadAtABranch gives a clone something to check out where there is no master.
func pointHeadAtABranch(dir string) error {
	repo, err := openRepository(dir)
	if err != nil {
		return err
	}
	if _, err := repo.Head(); err == nil {
		return nil
	}
	branches, err := repo.Branches()
	if err != nil {
		return err
	}
	first, err := branches.Next()
	if err != nil {
		return nil
	}
	return repo.Storer.SetReference(plumbing.NewSymbolicReference(plumbing.HEAD, first.Name()))
}

// Adopt puts a repository that [Cache.Whole] once gave, packed as an archive, into the cache.
func (c Cache) Adopt(ctx context.Context, address, packed string) error {
	dir := c.WholeDir(address)
	unlock, err := store.Lock(ctx, dir, nil)
	if err != nil {
		return err
	}
	defer unlock()
	store.Unfinish(dir)
	// An archive has no empty folders, and git wants these.
	err = errors.Join(os.RemoveAll(dir), archive.Unpack(ctx, packed, dir), os.MkdirAll(filepath.Join(dir, "refs"), 0o755), os.MkdirAll(filepath.Join(dir, "objects"), 0o755))
	if err != nil {
		return err
	}
	return store.Finish(dir)
}
