// Package fetch makes every download, so that mirrors, the proxy, retries and digests are written once.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/store"
)

const attempts = 4

// Client downloads into a store.
type Client struct {
	Network
	// Remake, if set, may write to path what an unreachable address would have given. It is told whether a digest will check that.
	Remake func(ctx context.Context, address, path string, checked bool) error
	// Backoff is the pause before the first retry. Each further one doubles it.
	Backoff time.Duration

	store     *store.Store
	transport func() (*http.Transport, error)
	// unreachable holds the hosts that took no connection, so that each costs one wait.
	unreachable sync.Map
}

// New returns a client for a site.
func New(s *store.Store, n Network) *Client {
	return &Client{Network: n, Backoff: 500 * time.Millisecond, store: s, transport: sync.OnceValues(n.transport)}
}

// Transport returns a new transport with the site's proxy and authorities.
func (c *Client) Transport() (*http.Transport, error) { return c.Network.transport() }

// Request is one file, which may have several addresses.
type Request struct {
	// Name is the repository that the file is for, if any.
	Name string
	URLs []string
	// SHA256 is the pinned digest. Without one, the first answer is trusted and remembered.
	SHA256 string
	// Changing marks an index page or the like, which is fetched anew whenever a server can be reached.
	Changing bool
	// PinnedElsewhere says that whoever asks holds the digest, as Bazel does for what the tree itself does not declare.
	PinnedElsewhere bool
}

// File is a download in the store.
type File struct {
	Path, SHA256 string
	// From is the address that answered, after redirects. It is empty if the store had the file.
	// It may hold a signature, so it is not for logs.
	From string
	// Stale is why no server gave a changing file, where the last copy stands in for it.
	Stale error
}

// Places returns where a download is looked for, in order.
func (c *Client) Places(name string, addresses ...string) []string {
	places := c.Mirrors.For(name, addresses...)
	if len(places) == 0 || !c.MirrorsOnly {
		places = append(places, addresses...)
	}
	return slices.DeleteFunc(places, func(place string) bool {
		_, isLocal := LocalPath(place)
		return c.Offline && !isLocal
	})
}

// Get returns the file from the store, or else from the first place that has it.
func (c *Client) Get(ctx context.Context, r Request) (File, error) {
	if len(r.URLs) == 0 {
		return File{}, fmt.Errorf("the download %q has no address", r.Name)
	}
	r.SHA256 = strings.ToLower(r.SHA256)
	partial := c.store.Path("partial", store.Key(r.URLs[0], r.SHA256))
	unlock, err := store.Lock(ctx, partial, nil)
	if err != nil {
		return File{}, err
	}
	defer unlock()
	digest := r.SHA256
	if digest == "" && (!r.Changing || c.Offline) {
		digest = c.store.Recall(r.URLs[0])
	}
	if c.store.Has(digest) {
		return File{Path: c.store.BlobPath(digest), SHA256: digest}, nil
	}

	failure := &Error{Name: r.Name, URL: redact.URL(r.URLs[0]), Offline: c.Offline}
	failure.MirrorsOnly = c.MirrorsOnly && len(c.Mirrors.For(r.Name, r.URLs...)) > 0
	for _, place := range c.Places(r.Name, r.URLs...) {
		file, err := c.fromPlace(ctx, r, place, partial)
		if err == nil || ctx.Err() != nil || isLocalTrouble(err) {
			return file, err
		}
		failure.Tries = append(failure.Tries, fmt.Errorf("%s: %w", redact.URL(place), err))
	}
	if last := c.store.Recall(r.URLs[0]); r.Changing && !failure.Absent() && c.store.Has(last) {
		return File{Path: c.store.BlobPath(last), SHA256: last, Stale: failure}, nil
	}
	return c.remake(ctx, r, failure)
}

// remake is the last way to a file. It adds its tries to the failure of the others.
func (c *Client) remake(ctx context.Context, r Request, failure *Error) (File, error) {
	if c.Remake == nil || r.SHA256 == "" && !r.PinnedElsewhere {
		return File{}, failure
	}
	scratch, err := c.store.TempDir("remake")
	if err != nil {
		return File{}, err
	}
	defer os.RemoveAll(scratch)
	for _, address := range r.URLs {
		var file File
		remade := filepath.Join(scratch, "archive")
		err := c.Remake(ctx, address, remade, r.SHA256 != "")
		if err == nil {
			file, err = c.keep(r, remade)
		}
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			failure.Tries = append(failure.Tries, fmt.Errorf("made again from git: %w", err))
		}
	}
	return File{}, failure
}

func (c *Client) fromPlace(ctx context.Context, r Request, place, partial string) (File, error) {
	// Only a digest can tell whether bytes from an earlier run or another place belong to this file.
	if r.SHA256 == "" {
		_ = os.Remove(partial)
	}
	t := &transfer{client: c, place: place, path: partial, pinned: r.SHA256 != ""}
	var most int64
	for attempt := 0; ; attempt++ {
		_, statErr := os.Stat(partial)
		resumed := statErr == nil
		err := t.run(ctx)
		if err == nil {
			var file File
			if file, err = c.keep(r, partial); err == nil || !resumed {
				file.From = t.answered
				return file, err
			}
		} else if !worthRetrying(err) {
			return File{}, err
		}
		// A connection that keeps dropping is worth its retries as long as each gets further.
		if info, statErr := os.Stat(partial); statErr == nil && info.Size() > most {
			most, attempt = info.Size(), 0
		}
		if attempt+1 == attempts {
			c.noteUnreachable(place, err)
			return File{}, err
		}
		select {
		case <-ctx.Done():
			return File{}, ctx.Err()
		case <-time.After(c.Backoff << attempt):
		}
	}
}

// keep moves a finished download into the store, or removes it if it is the wrong one.
func (c *Client) keep(r Request, path string) (File, error) {
	defer func() { _ = os.Remove(path) }()
	digest, err := store.FileDigest(path)
	if err != nil {
		return File{}, err
	}
	if digest != r.SHA256 {
		if page := !r.Changing && isWebPage(path); page || r.SHA256 != "" {
			return File{}, &digestError{want: r.SHA256, got: digest, webPage: page}
		}
	}
	if err := c.store.Adopt(path, digest); err != nil {
		return File{}, err
	}
	return File{Path: c.store.BlobPath(digest), SHA256: digest}, c.store.Remember(r.URLs[0], digest)
}
