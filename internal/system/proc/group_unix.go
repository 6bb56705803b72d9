//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// runInGroup runs the command as the leader of a process group, which ends with it.
func runInGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err := cmd.Run()
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	return err
}
