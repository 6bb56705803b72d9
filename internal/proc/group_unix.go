//go:build unix

package proc

import (
	"os"
	"syscall"
)

func askGroupToEnd(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
