//go:build linux

package toolchains

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// channelWithPython has the tool "tidy", whose module mamba compiles with the channel's Python, which is this script.
func channelWithPython(t *testing.T, script string) string {
	dir, packages := t.TempDir(), map[string]any{}
	check(t, os.Mkdir(filepath.Join(dir, "noarch"), 0o755))
	for name, files := range map[string][]string{"python": {"bin/python3.10"}, "tidy": {"site-packages/tidy.py", "bin/tidy"}} {
		record := map[string]any{"name": name, "version": "3.10.0", "build": "0", "build_number": 0, "depends": []string{}, "subdir": "noarch"}
		content := script
		if name == "tidy" {
			record["noarch"], record["depends"], content = "python", []string{"python"}, "#!/bin/sh\n"
		}
		root := t.TempDir()
		check(t, store.WriteJSON(filepath.Join(root, "info", "index.json"), record))
		check(t, store.WriteFile(filepath.Join(root, "info", "files"), []byte(strings.Join(files, "\n")+"\n"), 0o644))
		for _, file := range files {
			check(t, store.WriteFile(filepath.Join(root, file), []byte(content), 0o755))
		}
		packed := filepath.Join(dir, "noarch", name+"-3.10.0-0.tar.bz2")
		const pack = "import os, sys, tarfile\nwith tarfile.open(sys.argv[1], 'w:bz2') as out:\n  for name in os.listdir(sys.argv[2]): out.add(sys.argv[2] + '/' + name, name)"
		check(t, exec.Command("python3", "-c", pack, packed, root).Run())
		record["sha256"], _ = store.FileDigest(packed)
		packages[filepath.Base(packed)] = record
	}
	check(t, store.WriteJSON(filepath.Join(dir, "noarch", "repodata.json"), map[string]any{"packages": packages}))
	return fetch.FileURL(dir)
}

func TestAKilledClientsBytecodeCompilerIsEnded(t *testing.T) {
	clients := (&Finder{}).Find(t.Context(), Conda)
	if len(clients) == 0 {
		t.Fatal("this test needs micromamba, mamba or conda")
	}
	install := func(dir, channel string) {
		_, err := Installer{Dir: dir, Conda: clients[0].Path, Channel: channel}.Install(t.Context(), Request{Kind: "tidy"})
		check(t, err)
	}
	if dir := os.Getenv("KILLED_INSTALL_DIR"); dir != "" {
		install(dir, os.Getenv("KILLED_INSTALL_CHANNEL"))
		return
	}
	dir, pidFile := t.TempDir(), filepath.Join(t.TempDir(), "pid")
	channel := channelWithPython(t, "#!/bin/sh\nif [ -e "+pidFile+" ]; then exec /bin/cat > /dev/null; fi\necho $$ > "+pidFile+"\nwhile :; do /bin/sleep 1; done\n")
	killed := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	killed.Env = append(os.Environ(), "KILLED_INSTALL_DIR="+dir, "KILLED_INSTALL_CHANNEL="+channel)
	check(t, killed.Start())
	for deadline := time.Now().Add(time.Minute); readText(pidFile) == "" && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	check(t, killed.Process.Kill())
	_ = killed.Wait()
	pid, err := strconv.ParseInt(strings.TrimSpace(readText(pidFile)), 10, 32)
	check(t, err)

	install(dir, channel)
	// One that has ended has no command line, even while nobody has waited for it.
	if command, _ := (&process.Process{Pid: int32(pid)}).Cmdline(); command != "" {
		_ = syscall.Kill(int(pid), syscall.SIGKILL)
		t.Errorf("still at work in the tool's folder: %s", command)
	}
}
