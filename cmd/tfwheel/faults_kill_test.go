//go:build linux && faults

package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

var moments = flag.Int("moments", 50, "how many runs to stop")

// phase is a part of the work in which runs are stopped.
type phase struct {
	name string
	args []string
	// prepare gives it work to do, and begun says when it has started on that.
	prepare func()
	begun   func(printed string) bool
	// lasts is about how long it takes.
	lasts time.Duration
}

// transcript is what a running command has printed so far.
type transcript struct {
	sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.Lock()
	defer t.Unlock()
	return t.text.String()
}

var finishedStep = regexp.MustCompile(`(?m)^(?:ran|cached) +(toolchains|edit|configure|bazel|package) `)

func after(step string) func(string) bool {
	return regexp.MustCompile(`(?m)^(ran|cached) +` + step + ` `).MatchString
}

func TestFaultKills(t *testing.T) {
	owner := newPipelineUser(t, installsPython)
	first := owner.run(0, "build")
	phases := owner.phases(first)
	for moment := range *moments {
		p := phases[moment*len(phases) / *moments]
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGINT}[moment%2]
		share := owner.random.Float64()
		t.Run(fmt.Sprintf("%s at %.0f%% of %s", signal, 100*share, p.name), func(t *testing.T) {
			u := owner.in(t)
			printed := u.stopEarly(p, signal, share)
			if signal == syscall.SIGINT {
				u.wantNoProcess()
			}
			u.wantFinalNamesWhole(filepath.Join(u.dir, "dist"))
			kept, before := fileSizes(u.inCache("partial/????????????????")), owner.downloaded.Load()
			next := u.run(0, p.args...)
			for _, match := range finishedStep.FindAllStringSubmatch(printed, -1) {
				u.wantSteps(next, steps{match[1]: report.Cached})
			}
			// An archive has some blocks besides its ballast.
			if again := owner.downloaded.Load() - before; p.name == "download" && kept+again > ballastBytes+1<<17 {
				t.Errorf("%d bytes had come, and %d came again", kept, again)
			}
			u.wantNoProcess()
			u.wantFinalNamesWhole(filepath.Join(u.dir, "dist"))
			if left := u.inCache("tmp/*"); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

// stopEarly signals a run after a share of the phase, or of less and less of it while the run ends before that.
func (u *user) stopEarly(p phase, signal syscall.Signal, share float64) (printed string) {
	for ; share > 1e-4; share /= 2 {
		p.prepare()
		var out transcript
		cmd := u.command(p.args...)
		cmd.Stderr = &out
		u.must(cmd.Start())
		ended := make(chan struct{})
		go func() { _ = cmd.Wait(); close(ended) }()
		pause := func(d time.Duration) (running bool) {
			select {
			case <-ended:
				return false
			case <-time.After(d):
				return true
			}
		}
		for !p.begun(out.String()) && pause(2*time.Millisecond) {
			continue
		}
		pause(time.Duration(share * float64(p.lasts)))
		_ = cmd.Process.Signal(signal)
		<-ended
		// A signal that comes before the program's first line ends it with -1 as well.
		switch status := cmd.ProcessState.ExitCode(); {
		case status == -1 || status == exitInterrupted && signal == syscall.SIGINT:
			return out.String()
		case status != 0:
			u.Fatalf("exit status %d\n%s", status, &out)
		}
	}
	u.Fatal("every run ended before its signal")
	return ""
}

func (u pipelineUser) phases(first output) []phase {
	took := map[string]time.Duration{}
	for _, step := range first.Steps {
		took[step.Name] = time.Duration(step.Seconds * float64(time.Second))
	}
	target, whole := []string{"build", "--target", trainer}, []string{"build"}
	var downloadedBefore int64
	return []phase{
		{
			name: "clone", args: target, lasts: took["source"], prepare: func() { u.removeFromCache("git") },
			begun: func(printed string) bool { return strings.Contains(printed, "fetching") },
		},
		{
			name: "download", args: target, lasts: time.Second,
			prepare: func() { u.pinNewDownload(); downloadedBefore = u.downloaded.Load() },
			begun:   func(string) bool { return u.downloaded.Load() > downloadedBefore },
		},
		// Most of the first install went into reading the channel's index.
		{name: "install", args: target, lasts: took["toolchains"] / 2, begun: after("source"), prepare: func() { u.removeFromCache("tools/python-*", "envs") }},
		{name: "build", args: target, lasts: took["bazel"] / 2, begun: after("toolchains"), prepare: u.changeEverySource},
		{
			name: "packaging", args: whole, lasts: took["package"] * 2, begun: after("bazel"),
			prepare: func() { u.removeFromCache("slots/*/wheel") },
		},
		{
			name: "indexing", args: []string{"index", "dist"}, lasts: 200 * time.Millisecond, prepare: func() { u.publishAgain(first.Wheels[0].Path) },
			begun: func(string) bool {
				return fileSizes([]string{filepath.Join(u.dir, "dist", "p0-1-py3-none-any.whl.metadata")}) > 0
			},
		},
	}
}

func (u pipelineUser) changeEverySource() {
	for _, name := range []string{"core/matmul.h", "core/gpu.h"} {
		name = filepath.Join("served/project/tensorflow", name)
		u.write(name, u.read(filepath.Join(u.dir, name))+fmt.Sprintf("// %d\n", u.random.Uint64()))
	}
	u.commit()
}

// publishAgain fills the out folder with copies of a wheel, of which the index knows nothing yet.
func (u *user) publishAgain(built string) {
	for i := range 300 {
		path := filepath.Join(u.dir, "dist", fmt.Sprintf("p%d-1-py3-none-any.whl", i))
		u.must(store.Write(path, 0o644, store.From(built)))
		_ = os.Remove(path + ".metadata")
	}
}
