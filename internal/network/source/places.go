package source

import (
	"context"
	"strings"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

// places returns where a repository may be, with the ".git" that a mirror folder may have or lack.
func (c Cache) places(name, address string) []string {
	places := c.Fetch.Places(name, address)
	for i, place := range places {
		if path, isLocal := fetch.LocalPath(place); isLocal {
			bare := strings.TrimSuffix(path, ".git")
			places[i] = path
			for _, spelling := range []string{bare + ".git", bare} {
				if !isRepository(places[i]) && isRepository(spelling) {
					places[i] = spelling
				}
			}
		}
	}
	return places
}

// Reach returns the first place that answers for a git repository.
func (c Cache) Reach(ctx context.Context, name, address string) (string, error) {
	var reached string
	search := c.Fetch.Search(c.places(name, address), func(ctx context.Context, place string) error {
		reached = place
		_, err := remote{Cache: c, address: place}.list(ctx)
		return err
	})
	if search.Once(ctx) {
		return reached, nil
	}
	return "", &fetch.Error{Name: name, URL: redact.URL(address), Offline: c.Fetch.Offline, Tries: search.Failures()}
}
