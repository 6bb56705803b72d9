package sample_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tfwheel/tfwheel/configure"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/workspace"
)

func written(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for range 2 {
		if err := sample.Write(dir); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheMirrorHoldsThePinnedDownload(t *testing.T) {
	dir := written(t)
	w, err := workspace.Read(os.DirFS(filepath.Join(dir, "project")))
	if err != nil || w.Name != "" || len(w.Dependencies) != 1 || len(w.Unresolved) != 0 {
		t.Fatalf("want an unnamed workspace with one download, got %+v, %v", w, err)
	}
	tar, err := os.ReadFile(filepath.Join(dir, "mirror", filepath.Base(w.Dependencies[0].URLs[0])))
	if err != nil {
		t.Fatal(err)
	}
	if digest := fmt.Sprintf("%x", sha256.Sum256(tar)); digest != w.Dependencies[0].SHA256 {
		t.Errorf("project/WORKSPACE must pin %s", digest)
	}
}

func TestScriptsAreExecutable(t *testing.T) {
	dir := written(t)
	for path, script := range map[string]bool{
		"configure": true, "tensorflow/tools/pip_package/build_pip_package.sh": true, ".bazelrc": false,
	} {
		info, err := os.Stat(filepath.Join(dir, "project", path))
		if err != nil {
			t.Fatal(err)
		}
		if want := script && runtime.GOOS != "windows"; (info.Mode()&0o100 != 0) != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestEveryQuestionHasAnAnswer(t *testing.T) {
	script, err := configure.Read(os.DirFS(filepath.Join(written(t), "project")))
	if err != nil {
		t.Fatal(err)
	}
	answers, open := script.Answer(configure.Settings{CUDA: &configure.CUDA{Version: "12.4"}})
	if len(script.Questions) != 11 || len(answers) != 9 || len(open) != 0 {
		t.Errorf("questions %v, answers %v, open %v", script.Questions, answers, open)
	}
}
