package host

import (
	"testing"
	"testing/fstest"
)

func TestCgroupLimits(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		membership      string
		files           files
		cores, memoryMB int
	}{
		"none":         {"", nil, 16, 64000},
		"v2 unlimited": {"0::/\n", files{"cpu.max": "max 100000\n", "memory.max": "max\n"}, 16, 64000},
		"v2 container": {"0::/\n", files{"cpu.max": "250000 100000\n", "memory.max": "4294967296\n"}, 3, 4096},
		"v2 parent":    {"0::/job/step\n", files{"job/memory.max": "1073741824\n", "job/step/memory.max": "8589934592\n"}, 16, 1024},
		"v1": {"5:cpu,cpuacct:/job\n4:memory:/job\n", files{
			"cpu,cpuacct/job/cpu.cfs_quota_us": "50000\n", "cpu,cpuacct/job/cpu.cfs_period_us": "100000\n", "memory/job/memory.limit_in_bytes": "2147483648\n",
		}, 1, 2048},
		"v1 mounted at its own group": {"4:memory:/docker/abc\n", files{"memory/memory.limit_in_bytes": "2147483648\n"}, 16, 2048},
		"v1 unlimited": {"5:cpu:/\n4:memory:/\n", files{
			"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n", "memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, 16, 64000},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.membership)}}
		for path, text := range c.files {
			root["sys/fs/cgroup/"+path] = &fstest.MapFile{Data: []byte(text)}
		}
		m := Machine{Cores: 16, MemoryMB: 64000}
		m.limitTo(root)
		if m.Cores != c.cores || m.MemoryMB != c.memoryMB {
			t.Errorf("%s: %d cores and %d MB", name, m.Cores, m.MemoryMB)
		}
	}
}
