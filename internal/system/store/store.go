// Package store is the cache folder: files kept by digest, folders made once, and the locks
// that let several runs share them. Whatever has its final name there is whole.
package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// layout is the version of the cache's format, and the folder that holds it.
const layout = "v1"

var digestForm = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Store is one cache folder.
type Store struct{ root string }

// Open returns the cache in dir, or in its default place if dir is empty. It writes nothing into it.
func Open(dir string) (s *Store, err error) {
	if dir == "" {
		if dir, err = defaultDir(); err != nil {
			return nil, err
		}
	}
	root, err := filepath.Abs(filepath.Join(dir, layout))
	if err != nil {
		return nil, err
	}
	s = &Store{realPath(root)}
	return s, s.refuseAnothersFolder()
}

// Path returns a path inside the cache.
func (s *Store) Path(elem ...string) string {
	return filepath.Join(append([]string{s.root}, elem...)...)
}

// TempDir makes a scratch folder on the cache's file system. The caller removes it.
func (s *Store) TempDir(purpose string) (string, error) {
	if err := os.MkdirAll(s.Path("tmp"), 0o755); err != nil {
		return "", err
	}
	dir := s.Path("tmp", purpose+"-"+Key(rand.Text()))
	return dir, os.Mkdir(dir, 0o700)
}

// IsDigest reports whether text is a SHA-256 digest in lower-case hex.
func IsDigest(text string) bool { return digestForm.MatchString(text) }

// Digest returns the SHA-256 digest of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// FileDigest returns the SHA-256 digest of a file.
func FileDigest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Key returns a short name that changes whenever one of these plain values does.
func Key(values ...any) string {
	data, err := json.Marshal(values)
	if err != nil {
		panic(err)
	}
	return Digest(data)[:16]
}

// FileDigests returns each file's digest by its path below dir, following links to files.
func FileDigests(dir string) (map[string]string, error) {
	digests := map[string]string{}
	return digests, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(filepath.Join(dir, path)); err == nil && statErr == nil && info.Mode().IsRegular() {
			digests[path], err = FileDigest(filepath.Join(dir, path))
		}
		return err
	})
}
