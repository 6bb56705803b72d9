package proc

import "syscall"

// ownGroup starts a session, which also takes away the terminal that a child might prompt on.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}
