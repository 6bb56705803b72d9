package host

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// limitTo lowers cores and memory to the limits of our control group and of those above it,
// in both versions of the kernel's interface.
func (m *Machine) limitTo(root fs.FS) {
	membership, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(membership)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			m.limitToGroup(root, path.Join("sys/fs/cgroup", fields[1], group))
			if group == "/" {
				break
			}
		}
	}
}

func (m *Machine) limitToGroup(root fs.FS, dir string) {
	// An absent file, "max" and -1 all mean no limit.
	number := func(file string, field int) int64 {
		text, _ := fs.ReadFile(root, path.Join(dir, file))
		var n int64
		if fields := strings.Fields(string(text)); field < len(fields) {
			n, _ = strconv.ParseInt(fields[field], 10, 64)
		}
		return max(n, 0)
	}
	if bytes := max(number("memory.max", 0), number("memory.limit_in_bytes", 0)); bytes > 0 {
		m.MemoryMB = int(min(int64(m.MemoryMB), bytes>>20))
	}
	quota := max(number("cpu.max", 0), number("cpu.cfs_quota_us", 0))
	period := max(number("cpu.max", 1), number("cpu.cfs_period_us", 0))
	if quota > 0 && period > 0 {
		m.Cores = min(m.Cores, int((quota+period-1)/period))
	}
}
