package store

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestAFileIsSyncedBeforeItGetsItsNameAndItsFolderAfter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var synced []string
	fsync = func(file *os.File) error {
		own, _ := os.ReadFile(file.Name())
		final, _ := os.ReadFile(path)
		synced = append(synced, string(own)+"|"+string(final))
		return file.Sync()
	}
	defer func() { fsync = (*os.File).Sync }()
	if err := WriteFile(path, []byte("whole"), 0o644); err != nil || !slices.Equal(synced, []string{"whole|", "|whole"}) {
		t.Errorf("got %v, after the syncs %q", err, synced)
	}
}

func TestJSONMayHaveAByteOrderMark(t *testing.T) {
	for _, text := range []string{"\xef\xbb\xbf7", "\xff\xfe7\x00"} {
		path := filepath.Join(t.TempDir(), "lock.json")
		if err := WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		var number int
		if err := ReadJSON(path, &number); err != nil || number != 7 {
			t.Errorf("%q gives %d, %v", text, number, err)
		}
	}
}

func TestAnothersCondaIsNotTakenForOurs(t *testing.T) {
	dir := t.TempDir()
	if err := WriteFile(filepath.Join(dir, "v1/tools/conda/pkgs/mine"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); !finding.From(err).Has(finding.FileInTheWay) {
		t.Errorf("got %v", err)
	}
	if err := WriteFile(filepath.Join(dir, "v1/use.lock"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err != nil {
		t.Errorf("a cache that we have used gives %v", err)
	}
}
