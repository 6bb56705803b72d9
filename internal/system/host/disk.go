package host

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v4/disk"
)

// Disk is the file system that holds a folder.
type Disk struct {
	Path   string `json:"path"`
	FreeMB int    `json:"free_mb"`
	// Type is such as "ext2/ext3" or "nfs", and empty if nothing could be learnt.
	Type string `json:"type"`
}

// DiskOf measures the file system on which dir is, or would be made.
func DiskOf(dir string) Disk {
	existing := dir
	for _, err := os.Stat(existing); err != nil && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	usage, err := disk.Usage(existing)
	if err != nil {
		return Disk{Path: dir}
	}
	if usage.Fstype == "" {
		usage.Fstype = "other"
	}
	return Disk{Path: dir, FreeMB: int(usage.Free >> 20), Type: usage.Fstype}
}

// Networked reports whether the file system is on another machine.
func (d Disk) Networked() bool {
	return slices.Contains([]string{"nfs", "nfs4", "cifs", "smb", "smb2", "smbfs", "afs"}, d.Type)
}
