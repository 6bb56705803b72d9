//go:build linux && faults

package main

import (
	"bufio"
	"bytes"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFaultTerminalClosedUnderTheProgressBar(t *testing.T) {
	u := newUser(t)
	window, terminal := u.openTerminal()
	cmd := exec.CommandContext(t.Context(), "env", "--default-signal=HUP", "TERM=xterm", "tfwheel", "build", "--sample")
	cmd.Dir, cmd.Env = u.dir, u.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	u.must(cmd.Start())
	u.must(terminal.Close())
	screen := bufio.NewScanner(window)
	for !bytes.Contains(screen.Bytes(), []byte("known actions")) {
		if !screen.Scan() {
			t.Fatalf("no bar was shown: %v", cmd.Wait())
		}
	}
	u.must(window.Close())
	u.must(cmd.Wait())
	if wheels, _ := filepath.Glob(filepath.Join(u.dir, "dist", "*.whl")); len(wheels) != 1 {
		t.Errorf("the wheels are %v", wheels)
	}
}
