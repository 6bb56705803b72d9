package patches_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/tfwheel/tfwheel/patches"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so -rapid.seed still tries other cases.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// treeOf takes paths and contents by turns.
func treeOf(pairs ...string) fstest.MapFS {
	tree := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		tree[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return tree
}

func TestGNUPatchAppliesEveryDiff(t *testing.T) {
	for name, edit := range map[string]patches.Edit{
		"plain":           {Path: "a/b.txt", Before: []byte("1\n2\n3\n"), After: []byte("1\ntwo\n3\n")},
		"CRLF":            {Path: "b.txt", Before: []byte("1\r\n2\r\n"), After: []byte("1\r\ntwo\r\n3\r\n")},
		"CRLF to LF":      {Path: "b.txt", Before: []byte("1\r\n2\r\n"), After: []byte("1\n2\n")},
		"no last newline": {Path: "b.txt", Before: []byte("1\n2"), After: []byte("one\n2")},
		"newline gained":  {Path: "b.txt", Before: []byte("1\r\n2"), After: []byte("1\r\n2\r\n")},
		"space in path":   {Path: "a b/c d.txt", Before: []byte("1\n"), After: []byte("2\n")},
		"not UTF-8":       {Path: "b.txt", Before: []byte("\xe9\n2\n"), After: []byte("\xe9\n\xff\n")},
		"far apart":       {Path: "b.txt", Before: []byte("a\n" + strings.Repeat("-\n", 20) + "b\n"), After: []byte("A\nA\n" + strings.Repeat("-\n", 20) + "B\n")},
		"created":         {Path: "new/b.txt", After: []byte("1\n")},
		"deleted":         {Path: "b.txt", Before: []byte("1\n")},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if edit.Before != nil {
				if err := os.CopyFS(dir, treeOf(edit.Path, string(edit.Before))); err != nil {
					t.Fatal(err)
				}
			}
			patch := exec.CommandContext(t.Context(), "patch", "-p1", "--fuzz=0")
			patch.Dir, patch.Stdin = dir, strings.NewReader(edit.Diff())
			if out, err := patch.CombinedOutput(); err != nil || strings.Contains(string(out), "offset") {
				t.Fatalf("%v: %s\n%s", err, out, edit.Diff())
			}
			got, err := os.ReadFile(filepath.Join(dir, edit.Path))
			if string(got) != string(edit.After) || (err != nil) != (edit.After == nil) {
				t.Errorf("got %q, %v; want %q", got, err, edit.After)
			}
		})
	}
}

func TestUnifiedUndoesDiff(t *testing.T) {
	text := rapid.StringMatching(`([a-d]\n){1,30}[a-d]?`)
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")+"end"
		diff := patches.Edit{Path: "f", Before: []byte(before), After: []byte(after)}.Diff()
		edits, err := patches.Unified(treeOf("f", before), "p", diff)
		if err != nil || len(edits) != 1 || string(edits[0].After) != after {
			t.Fatalf("%v, %q from\n%s", err, edits, diff)
		}
	})
}

func TestOverlayGivesOneEditForEachChangedFile(t *testing.T) {
	overlay := patches.NewOverlay(treeOf("changed", "0", "restored", "0", "deleted", "0"))
	for _, step := range []struct {
		path, reason string
		content      []byte
	}{
		{"changed", "first", []byte("1")}, {"changed", "second", []byte("2")},
		{"restored", "there", []byte("1")}, {"restored", "back", []byte("0")},
		{"deleted", "unwanted", nil},
	} {
		edit, err := patches.Write(overlay, step.path, step.reason, step.content)
		if err != nil {
			t.Fatal(err)
		}
		overlay.Apply(edit)
	}
	edits := overlay.Edits()
	if len(edits) != 2 || string(edits[0].Before) != "0" || string(edits[0].After) != "2" || edits[0].Reason != "first; second" {
		t.Errorf("edits: %q", edits)
	}
	if _, err := fs.ReadFile(overlay, "deleted"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a deleted file: %v", err)
	}
}
