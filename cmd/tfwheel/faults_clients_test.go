//go:build linux && faults

package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/toolchains"
)

// withOnlyClient gives the user all the programs on PATH, but of conda's clients just this one.
func (u *user) withOnlyClient(client toolchains.Request) {
	bin := filepath.Join(filepath.Dir(u.cache), "only-"+store.Key(client))
	u.must(os.Mkdir(bin, 0o755))
	u.must(os.Symlink(testtools.Install(u, client).Path, filepath.Join(bin, string(client.Kind))))
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		programs, _ := os.ReadDir(dir)
		for _, program := range programs {
			if !slices.Contains([]string{"micromamba", "mamba", "conda"}, program.Name()) {
				_ = os.Symlink(filepath.Join(dir, program.Name()), filepath.Join(bin, program.Name()))
			}
		}
	}
	u.env = append(u.env, "PATH="+bin, "MAMBA_EXE=", "CONDA_EXE=")
}

func TestFaultLockedWithEachCondaClient(t *testing.T) {
	owner := newPipelineUser(t, installsPython)
	first := owner.run(0, "build").Wheels[0]
	locked, err := lock.Read(first.Lock)
	owner.must(err)
	if python, _ := locked.Tool(toolchains.Python); len(python.Packages) == 0 {
		t.Fatal("the lock has no conda packages")
	}
	// Of these, mamba 2.5 records no digest for a package that it is given by address.
	for _, client := range []toolchains.Request{{Kind: "mamba", Version: "1.5"}, {Kind: "mamba", Version: "2.5"}, {Kind: "mamba"}, {Kind: "conda"}} {
		name := string(client.Kind) + client.Version
		t.Run(name, func(t *testing.T) {
			u := owner.in(t)
			u.withOnlyClient(client)
			u.removeFromCache("tools/python-*", "tools/conda", "envs")
			again := u.run(0, "build", "--lock", first.Lock, "--out", name).Wheels[0]
			if u.read(again.Lock) != u.read(first.Lock) {
				t.Errorf("the lock is\n%s\nand was\n%s", u.read(again.Lock), u.read(first.Lock))
			}
			u.wantChecks(u.run(0, "install", again.Path, "--manager", "conda", "--env", name+"-env"), verify.Passed, "matmul")
		})
	}
}
