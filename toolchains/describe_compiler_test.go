//go:build linux

package toolchains_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tfwheel/tfwheel/toolchains"
)

func TestALinkToCcacheStandsForTheCompilerBehindIt(t *testing.T) {
	gcc, err := exec.LookPath("gcc")
	dir := t.TempDir()
	link := filepath.Join(dir, "gcc")
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "ccache"), []byte("#!/bin/sh\nexit 1\n"), 0o755), os.Symlink("ccache", link)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+filepath.Dir(gcc))
	tool, err := toolchains.At(t.Context(), toolchains.GCC, link)
	if err != nil || tool.Path != gcc || tool.Libstdcxx == "" || tool.Assembler == "" {
		t.Errorf("got %+v, %v", tool, err)
	}
	if _, err := toolchains.Macros(t.Context(), gcc, "-march=skylak"); err == nil {
		t.Error("GCC is said to know a processor that does not exist")
	}
}
