package fetch

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Mirror is another place for the same bytes: for all addresses under Prefix, or for the repository Name.
type Mirror struct {
	Prefix, Name string
	// URL stands for Prefix, or is the repository's whole address. It may be HTTP, a folder, S3 or GCS.
	URL string
}

// Mirrors are tried in order.
type Mirrors []Mirror

// For returns where the mirrors have a download.
func (ms Mirrors) For(name string, addresses ...string) []string {
	var places []string
	for _, m := range ms {
		if m.Name != "" && m.Name == name {
			places = append(places, m.URL)
		}
		for _, address := range addresses {
			if rest, under := strings.CutPrefix(address, m.Prefix); under && m.Prefix != "" {
				places = append(places, m.join(rest))
			}
		}
	}
	return slices.Compact(places)
}

// join keeps a mirror's own query, which holds S3's region and endpoint settings, at the end.
func (m Mirror) join(rest string) string {
	base, query, hasQuery := strings.Cut(m.URL, "?")
	if strings.HasSuffix(m.Prefix, "/") != strings.HasSuffix(base, "/") {
		base = strings.TrimSuffix(base, "/")
		if strings.HasSuffix(m.Prefix, "/") {
			base += "/"
		}
	}
	if hasQuery || filepath.IsAbs(base) {
		rest, _, _ = strings.Cut(rest, "#")
	}
	if hasQuery {
		return base + rest + "?" + query
	}
	return base + rest
}

// Plain returns the mirrors that Bazel can be told of: HTTP, with no credentials in the address.
func (ms Mirrors) Plain() Mirrors {
	return slices.DeleteFunc(slices.Clone(ms), func(m Mirror) bool {
		parsed, err := url.Parse(m.URL)
		return err != nil || !IsHTTP(m.URL) || parsed.User != nil || parsed.RawQuery != ""
	})
}

// Origin undoes For: it returns the address that a plain mirror's address stands for.
func (ms Mirrors) Origin(address string) string {
	for _, m := range ms.Plain() {
		if rest, under := strings.CutPrefix(address, m.join("")); under && m.Prefix != "" && !strings.HasPrefix(m.Prefix, m.join("")) {
			return m.Prefix + rest
		}
	}
	return address
}

// IsHTTP reports whether address is an http or https one.
func IsHTTP(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// LocalPath returns the path that a file address or an absolute path names.
func LocalPath(address string) (path string, isLocal bool) {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		if len(parsed.Path) > 2 && parsed.Path[2] == ':' {
			return filepath.FromSlash(parsed.Path[1:]), true
		}
		return filepath.FromSlash(parsed.Path), true
	}
	return address, filepath.IsAbs(address)
}

// FileURL returns the file address of an absolute path.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
