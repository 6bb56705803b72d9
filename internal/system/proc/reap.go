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
	// One may start another while it is being found, and a killed one keeps its variables until it has stopped writing.
	for found, deadline := true, time.Now().Add(10*time.Second); found && time.Now().Before(deadline); {
		found = false
		all, _ := process.Processes()
		for _, p := range all {
			if int(p.Pid) != os.Getpid() && isOurs(p) {
				killTree(p)
				found = true
			}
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
