package source

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe's writer run further ahead, so that its two ends wake each other less often. A refusal costs only time.
func widen(pipe *os.File) { _, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<20) }
