//go:build unix

package host_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/host"
)

func TestMeasureAsksNvidiaSMI(t *testing.T) {
	for name, c := range map[string]struct {
		script, driver, trouble string
		gpus                    []host.GPU
	}{
		"two cards": {
			script: `echo "NVIDIA GeForce RTX 4090, 550.54.14, 8.9"; echo "Tesla T4, 550.54.14, 7.5"`,
			driver: "550.54.14", gpus: []host.GPU{{"NVIDIA GeForce RTX 4090", "8.9"}, {"Tesla T4", "7.5"}},
		},
		"an old driver": {
			script: `case $1 in *compute_cap*) echo "not a valid field"; exit 2;; esac; echo "Tesla K80, 470.82"`,
			driver: "470.82", gpus: []host.GPU{{"Tesla K80", ""}},
		},
		"no driver": {script: `echo "cannot reach the driver"; exit 9`, trouble: "cannot reach the driver"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte("#!/bin/sh\n"+c.script), 0o755); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir)
			m := host.Measure(t.Context())
			if m.Driver != c.driver || !slices.Equal(m.GPUs, c.gpus) || !strings.HasPrefix(m.GPUTrouble, c.trouble) || m.Cores < 1 || m.MemoryMB < 1 {
				t.Errorf("got %+v", m)
			}
		})
	}
}

func TestDiskOfAFolderNotYetMade(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	if disk := host.DiskOf(dir); disk.Path != dir || disk.FreeMB < 1 || disk.Type == "" {
		t.Errorf("got %+v", disk)
	}
}

func TestLibrariesAreFoundOnTheLibraryPath(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "libours.so.1"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LD_LIBRARY_PATH", dir)
	if found := host.Libraries(t.Context()); !found("libours.so.1") || found("libours.so.2") {
		t.Error("want version 1 found, and not 2")
	}
}
