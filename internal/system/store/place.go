package store

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// UnsafeInPath is what TensorFlow's scripts, which leave paths unquoted and pass them through sed and perl, cannot take.
var UnsafeInPath = regexp.MustCompile(`[^\w/\\:.+=~<>-]`)

// defaultDir returns the cache's place in the user's cache folder, or another if no tree would build there.
func defaultDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", finding.Errorf(finding.PathUnsupported, "there is no place for the cache: %v", err).
			WithFix("Set TFWHEEL_CACHE to a folder.")
	}
	usual := filepath.Join(base, "tfwheel")
	if !UnsafeInPath.MatchString(realPath(usual)) {
		return usual, nil
	}
	return plainDirFor(usual)
}
