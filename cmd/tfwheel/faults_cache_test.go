//go:build linux && faults

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/format/report"
)

func TestFaultDamagedCache(t *testing.T) {
	owner := newPipelineUser(t, installsPython)
	want := owner.run(0, "build").Wheels[0].SHA256
	overwrite := func(path string, size int64) error {
		if err := os.Chmod(path, 0o755); err != nil {
			return err
		}
		return os.WriteFile(path, []byte(strings.Repeat("\xa5", int(size))), 0o755)
	}
	// The slot's own records are spared in one round, since they then vouch for what is gone.
	for _, round := range []struct {
		name   string
		spare  []string
		damage func(path string, size int64) error
	}{
		{"half deleted", nil, func(path string, _ int64) error { return os.Remove(path) }},
		{"half deleted, but for the records", []string{".done", ".json", ".marker"}, func(path string, _ int64) error { return os.Remove(path) }},
		{"half emptied", []string{".done"}, func(path string, _ int64) error { return overwrite(path, 0) }},
		{"half overwritten", []string{".done", "state.json"}, overwrite},
	} {
		t.Run(round.name, func(t *testing.T) {
			u := owner.in(t)
			// A seal has times to the second.
			time.Sleep(time.Second)
			damaged := 0
			u.must(filepath.WalkDir(u.cache, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return os.Chmod(path, 0o755)
				}
				for _, suffix := range round.spare {
					if strings.HasSuffix(path, suffix) {
						return nil
					}
				}
				info, err := entry.Info()
				if err != nil || owner.random.IntN(2) == 0 || !entry.Type().IsRegular() {
					return err
				}
				damaged++
				return round.damage(path, info.Size())
			}))
			if got := u.run(0, "build").Wheels[0].SHA256; got != want || damaged < 1000 {
				t.Errorf("with %d files damaged, the wheel has the digest %s, and not %s", damaged, got, want)
			}
		})
	}
	owner.wantSteps(owner.run(0, "build"), steps{"toolchains": report.Cached, "configure": report.Cached, "bazel": report.Cached, "package": report.Cached})
}

func TestFaultFourBuildsAndAPrune(t *testing.T) {
	owner := newPipelineUser(t, "")
	recipe := owner.read(filepath.Join(owner.dir, "tfwheel.toml"))
	// Two want the same slot.
	digests := make([]string, 4)
	building := make(chan struct{})
	pruned := make(chan int)
	go func() {
		for runs := 0; ; runs++ {
			select {
			case <-building:
				pruned <- runs
				return
			case <-time.After(time.Second / 2):
				if out, err := owner.command("cache", "prune", "--max-size", "0").CombinedOutput(); err != nil {
					t.Errorf("prune: %v\n%s", err, out)
				}
			}
		}
	}()
	done := make(chan struct{})
	for i, cpu := range []string{"", "", "x86-64-v2", "native"} {
		go func() {
			defer func() { done <- struct{}{} }()
			t.Run(fmt.Sprint("build ", i), func(t *testing.T) {
				u := owner.in(t)
				own := u.write(fmt.Sprint(i, ".toml"), fmt.Sprintf("compiler.cpu = %q\n%s", cpu, recipe))
				digests[i] = u.run(0, "build", own, "--out", fmt.Sprint("dist/", i)).Wheels[0].SHA256
			})
		}()
	}
	for range digests {
		<-done
	}
	close(building)
	if runs := <-pruned; runs < 5 || digests[0] != digests[1] {
		t.Errorf("beside %d prunes, the wheels are %v", runs, digests)
	}
	owner.wantFinalNamesWhole(filepath.Join(owner.dir, "dist"))
	owner.wantNoProcess()
}
