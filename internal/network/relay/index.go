package relay

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/html"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// learnDigests notes the digests that an index page gives its files. pip would refuse other bytes,
// so they must not be kept as the answer for that address.
func (r *Relay) learnDigests(address, pagePath string) {
	page, err := os.ReadFile(pagePath)
	base, parseErr := url.Parse(address)
	if err != nil || parseErr != nil {
		return
	}
	anchors, ownBase := linksOf(page)
	if moved, err := base.Parse(ownBase); err == nil {
		base = moved
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, anchor := range anchors {
		file, err := base.Parse(anchor["href"])
		if err != nil {
			continue
		}
		key := r.fileKey(file.String())
		metadata := cmp.Or(anchor["data-core-metadata"], anchor["data-dist-info-metadata"])
		for suffix, hash := range map[string]string{"": file.Fragment, ".metadata": metadata} {
			if digest, ok := strings.CutPrefix(hash, "sha256="); ok && store.IsDigest(digest) {
				r.listed[key+suffix] = digest
			}
		}
	}
}

// linksOf returns the attributes of a page's anchors, and the address of its first base element.
func linksOf(page []byte) (anchors []map[string]string, base string) {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if len(token.Attr) == 0 {
			continue
		}
		attributes := map[string]string{}
		for _, attribute := range token.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		switch token.Data {
		case "a":
			anchors = append(anchors, attributes)
		case "base":
			base = cmp.Or(base, attributes["href"])
		}
	}
	return anchors, base
}

// fileKey is the same for each way in which a client may spell a file's address.
func (r *Relay) fileKey(address string) string {
	parsed, err := url.Parse(r.sources.Fetch.Mirrors.Origin(address))
	if err != nil {
		return address
	}
	return parsed.Host + parsed.Path
}

// listedDigest returns the digest that an index page has given a file, or nothing.
func (r *Relay) listedDigest(address string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listed[r.fileKey(address)]
}
