//go:build unix

package proc_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

func shell(script string) proc.Cmd { return proc.Cmd{Args: []string{"sh", "-c", script}} }

func running(pid int) bool {
	status, err := (&process.Process{Pid: int32(pid)}).Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}

func wantEnded(t *testing.T, pid int) {
	t.Helper()
	if pid <= 0 {
		t.Fatal("the child gave no process id")
	}
	for deadline := time.Now().Add(5 * time.Second); running(pid); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("process %d is still running", pid)
		}
	}
}

func TestAFailureKeepsItsLastLinesWithoutSecrets(t *testing.T) {
	err := shell("seq 100; printf 'https://me:hunter2@h' >&2; exit 3").Run(t.Context())
	failure, ok := errors.AsType[*proc.Error](err)
	if !ok || len(failure.Tail) != 25 || !strings.HasSuffix(err.Error(), "100\nhttps://***@h") {
		t.Fatalf("got %v", err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
		t.Errorf("the exit status is lost: %v", failure.Cause)
	}
}

func TestOnlyAllowedVariablesAreInherited(t *testing.T) {
	t.Setenv("PRIVATE", "hunter2")
	if got, err := shell(`echo "$PRIVATE$HOME|$LC_ALL"; echo noise >&2`).Text(t.Context()); err != nil || got != "|C" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAProgramIsFoundOnTheChildsPath(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "true"), []byte("#!/bin/sh\necho ours"), 0o755); err != nil {
		t.Fatal(err)
	}
	got, err := proc.Cmd{Args: []string{"true"}, Env: proc.BaseEnv().Prepend("PATH", dir)}.Text(t.Context())
	if err != nil || got != "ours" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCancellingEndsGrandchildren(t *testing.T) {
	for name, script := range map[string]string{
		"obliging": "sleep 60 & echo $!; wait",
		"stubborn": `sh -c 'trap "" TERM; echo $$; exec sleep 60 >/dev/null 2>&1' & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			reason := errors.New("interrupted")
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			cmd, grandchild := shell(script), 0
			cmd.Line = func(line string) {
				grandchild, _ = strconv.Atoi(line)
				time.AfterFunc(100*time.Millisecond, func() { cancel(reason) })
			}
			if err := cmd.Run(ctx); !errors.Is(err, reason) {
				t.Errorf("got %v", err)
			}
			wantEnded(t, grandchild)
		})
	}
}

func TestAFinishedProgramLeavesNoChild(t *testing.T) {
	out, err := shell("sleep 60 >/dev/null 2>&1 & echo $!").Text(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	child, _ := strconv.Atoi(out)
	wantEnded(t, child)
}

func TestReapEndsOnlyWhatCarriesTheMark(t *testing.T) {
	// The folder's name is unique, so no process but ours can match.
	mark := t.TempDir()
	start := func(value string) int {
		cmd := exec.CommandContext(t.Context(), "sleep", "60")
		cmd.Env, cmd.SysProcAttr = []string{"PROC_TEST_MARK=" + value}, &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		return cmd.Process.Pid
	}
	marked, other := start(mark), start(mark+"-other")
	// The kernel shows a new program's environment a moment after it starts.
	time.Sleep(100 * time.Millisecond)
	proc.Reap("PROC_TEST_MARK", mark)
	wantEnded(t, marked)
	if !running(other) {
		t.Error("a process with another mark was ended")
	}
}

func TestReapReturnsOnceTheLocksAreFree(t *testing.T) {
	mark := t.TempDir()
	lock, err := os.Create(filepath.Join(mark, "lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	// Like Bazel's server, it has much memory to give back before its files are closed.
	const holder = "import fcntl, sys, time; f = open(sys.argv[1]); fcntl.flock(f, fcntl.LOCK_EX); heap = b'x' * 2**29; print(flush=True); time.sleep(60)"
	cmd := exec.CommandContext(t.Context(), "python3", "-c", holder, lock.Name())
	cmd.Env = append(os.Environ(), "PROC_TEST_MARK="+mark)
	ready, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	proc.Reap("PROC_TEST_MARK", mark)
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		t.Errorf("the lock is still held: %v", err)
	}
}

func TestReapEndsWhatStartsMeanwhile(t *testing.T) {
	mark := t.TempDir()
	const starter = `for i in $(seq 300); do (sleep 20 & echo $! >> "$PROC_TEST_MARK/started"); done`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", starter)
	cmd.Env = append(os.Environ(), "PROC_TEST_MARK="+mark)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	started := func() []string {
		text, _ := os.ReadFile(mark + "/started")
		return strings.Fields(string(text))
	}
	for len(started()) < 20 {
		time.Sleep(time.Millisecond)
	}
	proc.Reap("PROC_TEST_MARK", mark)
	_ = cmd.Wait()
	for _, word := range started() {
		pid, _ := strconv.Atoi(word)
		wantEnded(t, pid)
	}
}
