package fetch

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
)

// Remade is what [Client.Reach] returns for an archive that no place has, and that was made again with its pinned digest.
const Remade = "git archive, with the pinned digest"

// Reach returns the first place that has a download, without bringing the file from a web server.
func (c *Client) Reach(ctx context.Context, r Request) (string, error) {
	var reached string
	search := c.Search(c.Places(r.Name, r.URLs...), func(ctx context.Context, place string) error {
		reached = place
		return c.probe(ctx, r, place)
	})
	if search.Once(ctx) {
		return reached, nil
	}
	failure := &Error{Name: r.Name, URL: r.URLs[0], Offline: c.Offline, Tries: search.Failures()}
	if _, err := c.remake(ctx, r, failure); err != nil {
		return "", err
	}
	return Remade, nil
}

func (c *Client) probe(ctx context.Context, r Request, place string) error {
	if local, isLocal := LocalPath(place); isLocal {
		_, err := os.Stat(local)
		return err
	}
	if IsHTTP(place) {
		// Signed addresses and some proxies refuse HEAD.
		_, err := (&transfer{client: c, place: place}).ask(ctx, http.MethodGet)
		return err
	}
	// The getters of S3 and GCS cannot just ask, so the file is brought. It stays in the store.
	dir, err := c.store.TempDir("reach")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	_, err = c.fromPlace(ctx, r, place, filepath.Join(dir, "file"))
	return err
}
