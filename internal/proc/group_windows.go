package proc

import (
	"os"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func askGroupToEnd(leader *os.Process) error {
	killTree(&process.Process{Pid: int32(leader.Pid)})
	return nil
}

// killGroup has nothing to go by: Windows forgets a tree once its root has ended.
func killGroup(*os.Process) {}
