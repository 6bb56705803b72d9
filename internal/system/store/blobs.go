package store

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"time"
)

// BlobPath returns where the file with this digest is kept.
func (s *Store) BlobPath(digest string) string { return s.Path("blobs", digest) }

// Has reports whether the file with this digest is kept and undamaged. A damaged one is dropped.
func (s *Store) Has(digest string) bool {
	if !IsDigest(digest) {
		return false
	}
	actual, err := FileDigest(s.BlobPath(digest))
	if err == nil && actual != digest {
		_ = os.Remove(s.BlobPath(digest))
	}
	// The file's time is that of its last use, which pruning goes by.
	_ = os.Chtimes(s.BlobPath(digest), time.Time{}, time.Now())
	return err == nil && actual == digest
}

// Adopt moves a file of the cache's file system, whose digest the caller has computed, into the store.
func (s *Store) Adopt(path, digest string) error {
	if err := os.MkdirAll(s.Path("blobs"), 0o755); err != nil {
		return err
	}
	return os.Rename(path, s.BlobPath(digest))
}

// Add keeps what write writes and returns its digest.
func (s *Store) Add(write func(io.Writer) error) (string, error) {
	dir, err := s.TempDir("blob")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path, hash := filepath.Join(dir, "blob"), sha256.New()
	if err := Write(path, 0o644, func(w io.Writer) error { return write(io.MultiWriter(w, hash)) }); err != nil {
		return "", err
	}
	digest := hex.EncodeToString(hash.Sum(nil))
	return digest, s.Adopt(path, digest)
}

// AddFile keeps a copy of a file and returns its digest.
func (s *Store) AddFile(path string) (string, error) { return s.Add(From(path)) }

// Remember notes the digest that an address last gave.
func (s *Store) Remember(address, digest string) error {
	return WriteFile(s.Path("addresses", Key(address)), []byte(digest), 0o644)
}

// Recall returns the digest that an address last gave, or "".
func (s *Store) Recall(address string) string {
	digest, _ := os.ReadFile(s.Path("addresses", Key(address)))
	return string(digest)
}

// Forget drops what Remember noted.
func (s *Store) Forget(address string) { _ = os.Remove(s.Path("addresses", Key(address))) }
