package store

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Kinds are the cache's folders whose entries can each be made again.
var Kinds = []string{"slots", "tools", "envs", "views", "unpacked", "git", "blobs", "partial", "bazel", "tmp"}

var (
	// keyedName has a [Key], one of Bazel's MD5 sums, or a digest.
	keyedName = regexp.MustCompile(`(^|-)([0-9a-f]{16}|[0-9a-f]{32}|[0-9a-f]{64})($|[-.])`)
	// numberedScratch is how the first release named its scratch folders.
	numberedScratch = regexp.MustCompile(`^(blob|bundle|git|install|probe|reach|relay|remake|verify)-\d{9,10}$`)
	// unkeyedEntries are the few that have plain names.
	unkeyedEntries = []string{"tools/conda", "bazel/install", "bazel/cache"}
)

// IsEntry reports whether a name in one of the [Kinds] is one that we give. The cache's folder may hold the user's files too.
func IsEntry(kind, name string) bool {
	return keyedName.MatchString(name) || slices.Contains(unkeyedEntries, kind+"/"+name) || kind == "tmp" && numberedScratch.MatchString(name)
}

// Holds reports whether a path is one of the cache's entries, or lies in one.
func (s *Store) Holds(path string) bool {
	inside, isInside := strings.CutPrefix(path, s.root+string(filepath.Separator))
	parts := strings.Split(inside, string(filepath.Separator))
	return isInside && len(parts) >= 2 && IsEntry(parts[0], parts[1])
}

// refuseAnothersFolder fails if one of our plain names is taken in a folder that shows no other trace of us.
func (s *Store) refuseAnothersFolder() error {
	if _, err := os.Stat(s.Path("use.lock")); err == nil {
		return nil
	}
	taken := ""
	for _, kind := range Kinds {
		entries, _ := os.ReadDir(s.Path(kind))
		for _, entry := range entries {
			if keyedName.MatchString(entry.Name()) {
				return nil
			}
			if IsEntry(kind, entry.Name()) {
				taken = s.Path(kind, entry.Name())
			}
		}
	}
	if taken == "" {
		return nil
	}
	return finding.Errorf(finding.FileInTheWay, "the cache needs the name %s, and tfwheel did not make what is there", taken).
		WithFix("Set TFWHEEL_CACHE to a folder of its own.")
}
