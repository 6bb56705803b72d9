//go:build unix

package host

import "syscall"

func groupID(path string) (id int, known bool) {
	var info syscall.Stat_t
	err := syscall.Stat(path, &info)
	return int(info.Gid), err == nil
}
