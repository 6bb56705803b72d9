//go:build unix

package install

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func takeParentsOwner(path string) {
	var parent unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(filepath.Dir(path), &parent) == nil {
		_ = os.Lchown(path, int(parent.Uid), int(parent.Gid))
	}
}
