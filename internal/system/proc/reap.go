package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Reap ends every process whose variable of this name holds dir or a path inside it, and their descendants.
// It finds what left its process group, or outlived a run that was killed.
func Reap(name, dir string) {
	ReapWhere(name, func(value string) bool { return isInside(value, dir) })
}

// ReapWhere is [Reap] for the values that isOurs accepts.
func ReapWhere(name string, isOurs func(value string) bool) {
	reap(func(p *process.Process) bool {
		env, _ := p.Environ()
		return slices.ContainsFunc(env, func(pair string) bool {
			value, named := strings.CutPrefix(pair, name+"=")
			return named && isOurs(value)
		})
	})
}

// ReapScripts ends every process that has an argument with this prefix, and their descendants.
// It finds the interpreters that were started with an empty environment.
func ReapScripts(prefix string) {
	reap(func(p *process.Process) bool {
		args, _ := p.CmdlineSlice()
		return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
	})
}

func isInside(path, dir string) bool {
	return strings.HasPrefix(path+string(filepath.Separator), dir+string(filepath.Separator))
}

func reap(isOurs func(*process.Process) bool) {
	deadline := time.Now().Add(10 * time.Second)
	// One may start another while it is being found.
	for time.Now().Before(deadline) {
		var killed []*process.Process
		all, _ := process.Processes()
		for _, p := range all {
			if int(p.Pid) != os.Getpid() && isOurs(p) {
				killed = append(killed, killTree(p)...)
			}
		}
		if len(killed) == 0 {
			return
		}
		// A dying process loses its variables first, and its open files and locks later.
		for slices.ContainsFunc(killed, isAlive) && time.Now().Before(deadline) {
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func killTree(root *process.Process) (killed []*process.Process) {
	children, _ := root.Children()
	_ = root.Kill()
	for _, child := range children {
		killed = append(killed, killTree(child)...)
	}
	return append(killed, root)
}

func isAlive(p *process.Process) bool {
	status, err := p.Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}
