package host

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"strconv"
)

// ClosedDevices returns the GPU device files that exist but that this user may not open.
func ClosedDevices() []string {
	devices := []string{"/dev/nvidiactl", "/dev/kfd"}
	for _, gpu := range readTopology(os.DirFS("/")) {
		devices = append(devices, gpu.device)
	}
	return slices.DeleteFunc(devices, func(device string) bool {
		file, err := os.OpenFile(device, os.O_RDWR, 0)
		if err == nil {
			_ = file.Close()
		}
		return !errors.Is(err, fs.ErrPermission)
	})
}

// DeviceGroup names the group that owns a device file, or is "". Joined says that the user
// has been added to it, which counts only from their next login.
func DeviceGroup(device string) (name string, joined bool) {
	id, known := groupID(device)
	group, err := user.LookupGroupId(strconv.Itoa(id))
	if !known || err != nil {
		return "", false
	}
	if me, err := user.Current(); err == nil {
		ids, _ := me.GroupIds()
		joined = slices.Contains(ids, group.Gid)
	}
	return group.Name, joined
}
