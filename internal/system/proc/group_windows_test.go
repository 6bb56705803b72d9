package proc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

const role = "PROC_TEST_ROLE"

// TestMain lets this program stand for each process of a tree.
func TestMain(m *testing.M) {
	switch os.Getenv(role) {
	case "":
		m.Run()
		return
	case "supervisor":
		cmd := as("root")
		cmd.Line = func(line string) { fmt.Println(line) }
		_ = cmd.Run(context.Background())
	case "root":
		// Its child ends at once, so that no walk down from here finds the grandchild.
		out, _ := direct("quitter").Output()
		fmt.Print(string(out))
	case "quitter":
		orphan := direct("sleeper")
		if orphan.Start() == nil {
			fmt.Println(orphan.Process.Pid)
		}
		return
	}
	time.Sleep(time.Minute)
}

func as(name string) proc.Cmd {
	self, _ := os.Executable()
	return proc.Cmd{Args: []string{self}, Env: proc.BaseEnv().With(proc.Env{role: name})}
}

func direct(name string) *exec.Cmd {
	cmd := exec.Command(as(name).Args[0])
	cmd.Env = as(name).Env.List()
	return cmd
}

// watch opens a running process, and returns the check that it has ended.
func watch(t *testing.T, line string) (wantEnded func()) {
	pid, _ := strconv.Atoi(line)
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if event, _ := windows.WaitForSingleObject(process, 0); err != nil || event == windows.WAIT_OBJECT_0 {
		t.Errorf("process %q is not running: %v", line, err)
	}
	return func() {
		if event, _ := windows.WaitForSingleObject(process, 10_000); event != windows.WAIT_OBJECT_0 {
			t.Errorf("process %d is still running", pid)
		}
	}
}

func TestCancellingEndsAnOrphanedGrandchild(t *testing.T) {
	reason := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	cmd, wantEnded := as("root"), func() { t.Error("no grandchild was started") }
	cmd.Line = func(line string) {
		wantEnded = watch(t, line)
		cancel(reason)
	}
	if err := cmd.Run(ctx); !errors.Is(err, reason) {
		t.Errorf("got %v", err)
	}
	wantEnded()
}

func TestBeingKilledEndsTheTree(t *testing.T) {
	supervisor := direct("supervisor")
	out, err := supervisor.StdoutPipe()
	if err = errors.Join(err, supervisor.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(out)
	lines.Scan()
	wantEnded := watch(t, lines.Text())
	_ = supervisor.Process.Kill()
	wantEnded()
}
