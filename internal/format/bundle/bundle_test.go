package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t testing.TB) *store.Store { return must(store.Open(t.TempDir())) }

func put(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := store.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// sample has an empty file, one of a whole block, and two names for one digest.
func sample(t *testing.T) (Manifest, *store.Store) {
	s := newStore(t)
	m := Manifest{Format: Format, Recipe: json.RawMessage(`{}`), Locks: []*lock.Lock{{Format: lock.Format}}, Pages: []lock.Download{{URL: "https://example.com/simple/"}}}
	for _, file := range [][2]string{{"source", "the tree"}, {"empty", ""}, {"block", strings.Repeat("x", blockSize)}, {"https://example.com/a.zip", "the tree"}} {
		digest := store.Digest([]byte(file[1]))
		put(t, s.BlobPath(digest), []byte(file[1]))
		m.Files = append(m.Files, File{Name: file[0], SHA256: digest})
	}
	return m, s
}

func written(t *testing.T) (string, Manifest) {
	t.Helper()
	m, s := sample(t)
	path := filepath.Join(t.TempDir(), "build.bundle")
	if err := Write(t.Context(), path, m, s); err != nil {
		t.Fatal(err)
	}
	return path, m
}

func requireInvalid(t *testing.T, path, cause string) {
	t.Helper()
	_, err := Check(t.Context(), path)
	if f := finding.From(err); len(f) != 1 || f[0].ID != finding.BundleInvalid || f[0].Fix == "" || !strings.Contains(f[0].Message, cause) {
		t.Fatalf("want %s with %q, got %+v", finding.BundleInvalid, cause, f)
	}
}

func TestWhatIsWrittenIsImported(t *testing.T) {
	path, want := written(t)
	if want.Files[0].Size != 8 {
		t.Errorf("the size is not filled in: %+v", want.Files[0])
	}
	s := newStore(t)
	for _, got := range []*Manifest{must(Check(t.Context(), path)), must(Import(t.Context(), path, s))} {
		if !reflect.DeepEqual(*got, want) {
			t.Errorf("got  %+v\nwant %+v", *got, want)
		}
	}
	for _, file := range want.Files {
		if !s.Has(file.SHA256) {
			t.Errorf("%s is not in the store", file.Name)
		}
	}
}

func TestTarListsItWithEachDigestOnce(t *testing.T) {
	path, m := written(t)
	listed := strings.Fields(string(must(exec.Command("tar", "tf", path).Output())))
	want := []string{manifestName, digestName, blobFolder + m.Files[0].SHA256, blobFolder + m.Files[1].SHA256, blobFolder + m.Files[2].SHA256}
	if !slices.Equal(listed, want) {
		t.Errorf("tar lists %q", listed)
	}
}

func TestEveryFlippedByteAndEveryCutIsFound(t *testing.T) {
	path, _ := written(t)
	whole := must(os.ReadFile(path))
	file := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer func() { _ = file.Close() }()
	for i, original := range whole {
		must(file.WriteAt([]byte{original ^ 1<<(i%8)}, int64(i)))
		requireInvalid(t, path, "")
		must(file.WriteAt([]byte{original}, int64(i)))
	}
	must(Check(t.Context(), path))
	for size := range slices.Backward(whole) {
		if err := file.Truncate(int64(size)); err != nil {
			t.Fatal(err)
		}
		requireInvalid(t, path, "cut off")
	}
}

func TestAdditionsAreFound(t *testing.T) {
	path, _ := written(t)
	requireInvalid(t, put(t, path+".longer", append(must(os.ReadFile(path)), 0)), "goes on after its end")
	extra := put(t, filepath.Join(t.TempDir(), "notes.txt"), []byte("hello"))
	must(exec.Command("tar", "rf", path, "-C", filepath.Dir(extra), "notes.txt").Output())
	requireInvalid(t, path, `"notes.txt"`)
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	dir := t.TempDir()
	requireInvalid(t, filepath.Join(dir, "absent"), "cannot read")
	requireInvalid(t, dir, "is no bundle")
	requireInvalid(t, put(t, filepath.Join(dir, "login.html"), bytes.Repeat([]byte("<p>Sign in</p>"), 99)), "is no bundle")
	for manifest, cause := range map[string]string{
		`{"files": "in another form", "format": 2}`:                       "has format 2",
		`{"name": "another program's"}`:                                   "not a bundle's",
		`{"format": 1, "files": [{"name": "a", "sha256": "not-digest"}]}`: "wrong digest",
	} {
		var file bytes.Buffer
		w := writer{&file, make([]byte, blockSize)}
		if err := errors.Join(w.text(t.Context(), manifestName, []byte(manifest)), w.text(t.Context(), digestName, digestLine([]byte(manifest)))); err != nil {
			t.Fatal(err)
		}
		requireInvalid(t, put(t, filepath.Join(dir, "other"), append(file.Bytes(), make([]byte, trailerSize)...)), cause)
	}
}

func TestImportKeepsNoUncheckedBlob(t *testing.T) {
	path, m := written(t)
	put(t, path, bytes.Replace(must(os.ReadFile(path)), []byte("xxxx"), []byte("xyxx"), 1))
	s := newStore(t)
	if _, err := Import(t.Context(), path, s); !finding.From(err).Has(finding.BundleInvalid) || !strings.Contains(err.Error(), "damaged in block") {
		t.Fatalf("got %v", err)
	}
	blobs, scratch := must(os.ReadDir(s.Path("blobs"))), must(os.ReadDir(s.Path("tmp")))
	if len(blobs) != 2 || !s.Has(m.Files[0].SHA256) || !s.Has(m.Files[1].SHA256) || len(scratch) != 0 {
		t.Errorf("the store holds %v and %v", blobs, scratch)
	}
}

func TestAFailedWriteLeavesTheEarlierFile(t *testing.T) {
	m, s := sample(t)
	path, _ := written(t)
	earlier := string(must(os.ReadFile(path)))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(cancelled, path, m, s); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled write gives %v", err)
	}
	put(t, s.BlobPath(m.Files[2].SHA256), []byte("damaged"))
	// The first write drops the damaged blob, which the second then lacks.
	for _, id := range []finding.ID{finding.ChecksumMismatch, finding.BundleInvalid} {
		if err := Write(t.Context(), path, m, s); !finding.From(err).Has(id) {
			t.Errorf("want %s, got %v", id, err)
		}
	}
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 1 || string(must(os.ReadFile(path))) != earlier {
		t.Errorf("the folder holds %v", left)
	}
}

func TestOnlyABundleIsWrittenOver(t *testing.T) {
	m, s := sample(t)
	path := put(t, filepath.Join(t.TempDir(), "backup.tar"), []byte("the user's"))
	if err := Write(t.Context(), path, m, s); !finding.From(err).Has(finding.FileInTheWay) || string(must(os.ReadFile(path))) != "the user's" {
		t.Errorf("got %v", err)
	}
}

func TestOneHeaderBlockHoldsAnySize(t *testing.T) {
	if block := must(header(blobFolder+store.Digest(nil), 20<<30)); len(block) != blockSize {
		t.Errorf("the header has %d bytes", len(block))
	}
}
