package proc

import (
	"os"
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

// Reap ends every process that has name=value in its environment, and their descendants.
// It finds what left its process group, or outlived a run that was killed.
func Reap(name, value string) {
	all, _ := process.Processes()
	for _, p := range all {
		if env, err := p.Environ(); err == nil && int(p.Pid) != os.Getpid() && slices.Contains(env, name+"="+value) {
			killTree(p)
		}
	}
}

func killTree(root *process.Process) {
	children, _ := root.Children()
	_ = root.Kill()
	for _, child := range children {
		killTree(child)
	}
}
