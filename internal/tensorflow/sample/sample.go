// Package sample holds a small project that is laid out like TensorFlow and builds in seconds.
// It has an interactive ./configure, one download, a crosstool, a kernel for CUDA and HIP, and a pip package.
package sample

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/tfwheel/tfwheel/internal/system/archive"
)

// library is the project's one download. Its WORKSPACE pins the digest of the tar made here.
const library = "stride-1.0"

//go:embed all:project stride-1.0 tfwheel.toml
var embedded embed.FS

type file struct {
	path    string
	content []byte
}

// files panics on an error, which only a binary built from a damaged checkout can give.
var files = sync.OnceValue(func() []file {
	var all []file
	err := fs.WalkDir(embedded, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == library:
			var tar bytes.Buffer
			folder, _ := fs.Sub(embedded, library)
			if err := archive.Pack(&tar, folder, library); err != nil {
				return err
			}
			all = append(all, file{"mirror/" + library + ".tar", tar.Bytes()})
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := embedded.ReadFile(path)
		all = append(all, file{path, content})
		return err
	})
	if err != nil {
		panic(err)
	}
	return all
})

// Write writes the tree to dir/project, its download to dir/mirror, and the recipe dir/tfwheel.toml.
func Write(dir string) error {
	for _, f := range files() {
		// Embedding drops execute bits.
		mode := fs.FileMode(0o644)
		if bytes.HasPrefix(f.content, []byte("#!")) {
			mode = 0o755
		}
		path := filepath.Join(dir, filepath.FromSlash(f.path))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return fmt.Errorf("writing the sample: %w", err)
		}
		if err := os.WriteFile(path, f.content, mode); err != nil {
			return fmt.Errorf("writing the sample: %w", err)
		}
	}
	return nil
}

// Digest returns the SHA-256, in hex, of the names and bytes of all that [Write] writes.
func Digest() string {
	sum := sha256.New()
	for _, f := range files() {
		sum.Write(fmt.Appendf(nil, "%s\x00%d\x00", f.path, len(f.content)))
		sum.Write(f.content)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
