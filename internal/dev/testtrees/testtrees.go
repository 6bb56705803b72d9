// Package testtrees gives tests small trees that are shaped like TensorFlow's releases, as far as
// reading and planning look. They do not build; internal/tensorflow/sample does.
package testtrees

import (
	"bytes"
	"embed"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"
)

// Releases are those that have a tree, oldest first.
var Releases = []string{"0.8", "1.0", "1.15", "2.14", "2.19", "2.22"}

//go:embed trees/*.txtar
var archives embed.FS

// FS returns the tree of a release, which the test may change. Its scripts are executable.
func FS(t testing.TB, release string) fstest.MapFS {
	t.Helper()
	data, err := archives.ReadFile("trees/" + release + ".txtar")
	if err != nil {
		t.Fatalf("there is no test tree %q; the releases are %v", release, Releases)
	}
	archive, tree := txtar.Parse(data), fstest.MapFS{}
	for line := range strings.Lines(string(archive.Comment)) {
		if bases, found := strings.CutPrefix(line, "on top of:"); found {
			for base := range strings.FieldsSeq(bases) {
				maps.Copy(tree, FS(t, base))
			}
		}
	}
	for _, file := range archive.Files {
		mode := fs.FileMode(0o644)
		if bytes.HasPrefix(file.Data, []byte("#!")) {
			mode = 0o755
		}
		tree[file.Name] = &fstest.MapFile{Data: file.Data, Mode: mode}
	}
	return tree
}

// Dir writes the tree of a release into a folder that goes when the test ends.
func Dir(t testing.TB, release string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, FS(t, release)); err != nil {
		t.Fatal(err)
	}
	return dir
}
