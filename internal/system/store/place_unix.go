//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// lastingTemp is open to all users, and unlike /tmp is on disk and outlasts a restart.
const lastingTemp = "/var/tmp"

// realPath follows the links in a path whose end need not exist yet. Bazel follows them too,
// so under any other spelling we would not know our own folders in what it says and runs.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// plainDirFor makes a private folder to stand for one whose path is unsafe.
func plainDirFor(usual string) (string, error) {
	dir := filepath.Join(lastingTemp, "tfwheel-"+Key(os.Geteuid(), usual))
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		err = checkOwnFolder(dir)
	}
	if err != nil {
		return "", finding.Errorf(finding.PathUnsupported, "TensorFlow's scripts cannot take the path %s, and %s cannot serve in its place: %v", realPath(usual), dir, err).
			WithFix("Set TFWHEEL_CACHE to a folder whose path has plain ASCII letters and no spaces.")
	}
	return dir, nil
}

// checkOwnFolder matters because the cache holds programs that we run, and any user could have taken its name.
func checkOwnFolder(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || int(owner.Uid) != os.Geteuid() || !info.IsDir() {
		return errors.New("it is not a folder of this user's")
	}
	return nil
}
