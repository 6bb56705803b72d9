package lock

import (
	"cmp"
	"slices"
)

// Traffic is what a build's programs fetched.
type Traffic struct {
	Downloads    []Download   `json:"downloads"`
	Repositories []Repository `json:"repositories"`
	// Pages are package indexes. They change by the day, so bundles hold them and locks do not.
	Pages []Download `json:"pages,omitempty"`
}

// Download is one file, under the address that the tree or the index gave, whichever mirror served it.
type Download struct {
	Name   string `json:"name,omitempty"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Repository is one git repository. Commit is what the tree's tag or short hash stood for;
// it is empty for a dependency's submodule, which its parent's commit pins.
type Repository struct {
	Name   string `json:"name,omitempty"`
	URL    string `json:"url"`
	Commit string `json:"commit"`
}

// Plus returns both traffics in a fixed order. Where they name the same thing, the later one counts.
func (t Traffic) Plus(later Traffic) Traffic {
	byURL := func(d Download) string { return d.URL }
	return Traffic{
		Downloads:    merged(t.Downloads, later.Downloads, byURL),
		Pages:        merged(t.Pages, later.Pages, byURL),
		Repositories: merged(t.Repositories, later.Repositories, func(r Repository) string { return r.URL + " " + r.Name }),
	}
}

func merged[T any](earlier, later []T, key func(T) string) []T {
	all := append(append([]T{}, later...), earlier...)
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return slices.CompactFunc(all, func(a, b T) bool { return key(a) == key(b) })
}

// Digest returns the digest of the download at an address, or "".
func (t Traffic) Digest(address string) string {
	if i := slices.IndexFunc(t.Downloads, func(d Download) bool { return d.URL == address }); i >= 0 {
		return t.Downloads[i].SHA256
	}
	return ""
}

// Has reports whether a file or a git repository was fetched from an address.
func (t Traffic) Has(address string) bool {
	return t.Digest(address) != "" || slices.ContainsFunc(t.Repositories, func(r Repository) bool { return r.URL == address })
}
