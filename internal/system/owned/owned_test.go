//go:build unix

package owned

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

var ours = StartsWith("ours")

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		must(t, store.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		got[entry.Name()] = string(Head(filepath.Join(dir, entry.Name())))
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestANamedFileIsReplacedOnlyIfItIsOursOrEmpty(t *testing.T) {
	dir := folderWith(t, map[string]string{"old": "ours 1", "empty": "", "thesis": "mine"})
	must(t, os.Symlink("old", filepath.Join(dir, "link")), os.Symlink("later", filepath.Join(dir, "dangling")))
	for _, name := range []string{"link", "dangling", "empty"} {
		must(t, WriteNamed(filepath.Join(dir, name), ours, text("ours 2")))
	}
	for _, name := range []string{"thesis", "."} {
		if err := WriteNamed(filepath.Join(dir, name), ours, text("ours 2")); !finding.From(err).Has(finding.FileInTheWay) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	wantFiles(t, dir, map[string]string{"old": "ours 2", "link": "ours 2", "later": "ours 2", "dangling": "ours 2", "empty": "ours 2", "thesis": "mine"})
	if info, err := os.Stat(filepath.Join(dir, "old")); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file lost its mode: %v, %v", info, err)
	}
}

func TestANamedPipeIsWrittenTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err, WriteNamed(path, ours, text("ours")))
	defer reader.Close()
	got, err := io.ReadAll(reader)
	if info, _ := os.Lstat(path); string(got) != "ours" || info.Mode().Type() != fs.ModeNamedPipe {
		t.Errorf("read %q (%v) from %v", got, err, info.Mode())
	}
}

func TestFilesChangeTogetherOrNotAtAll(t *testing.T) {
	before := map[string]string{"lock": "ours 1", "wheel": "ours 1", "notes": "mine"}
	dir := folderWith(t, before)
	lock := File{"lock", text("ours 2")}
	full := File{"wheel", func(io.Writer) error { return syscall.ENOSPC }}
	if err := WriteTogether(dir, ours, []File{lock, full}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("on a full disk: %v", err)
	}
	if err := WriteTogether(dir, ours, []File{lock, {"notes", text("ours 2")}}); !finding.From(err).Has(finding.FileInTheWay) {
		t.Errorf("with the user's file in the way: %v", err)
	}
	wantFiles(t, dir, before)
	must(t, WriteTogether(dir, ours, []File{lock, {"wheel", text("ours 2")}}))
	wantFiles(t, dir, map[string]string{"lock": "ours 2", "wheel": "ours 2", "notes": "mine"})
}

func TestAWriteThatWasKilledBetweenTwoFilesIsFinished(t *testing.T) {
	dir := folderWith(t, map[string]string{"lock": "ours 2", "wheel": "ours 1", ".tfwheel-ready-1/wheel": "ours 2"})
	must(t, Finish(dir))
	wantFiles(t, dir, map[string]string{"lock": "ours 2", "wheel": "ours 2"})
}
