package source

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// File is one file or link of a snapshot.
type File struct {
	Path string
	Mode fs.FileMode
	// ID changes whenever the content or the mode does.
	ID string
	// SHA256 is the digest of the content or of a link's target. It is empty for a file in a repository.
	SHA256 string
	// blob is where a repository keeps it.
	blob *gitEntry
}

// IsExecutable reports whether the file has the one permission that git keeps.
func (f File) IsExecutable() bool { return f.Mode.IsRegular() && f.Mode&0o100 != 0 }

// Files lists the snapshot's files, less git's own, Bazel's links, and the files and folders in skip.
func (s *Snapshot) Files(skip ...string) ([]File, error) {
	var skipped []fs.FileInfo
	for _, path := range skip {
		if info, err := os.Stat(path); err == nil {
			skipped = append(skipped, info)
		}
	}
	var files []File
	err := fs.WalkDir(s.FS, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if stored, inGit := entry.(gitEntry); inGit {
			if !entry.IsDir() {
				files = append(files, File{Path: path, Mode: stored.Mode(), ID: stored.Hash.String() + stored.Mode().String(), blob: &stored})
			}
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		isLink := entry.Type() == fs.ModeSymlink
		isSkipped := slices.ContainsFunc(skipped, func(other fs.FileInfo) bool { return os.SameFile(other, info) })
		isLeftOut := isSkipped || entry.Name() == ".git" || isLink && strings.HasPrefix(path, "bazel-")
		if isLeftOut && entry.IsDir() {
			return fs.SkipDir
		}
		if !isLeftOut && (isLink || entry.Type().IsRegular()) {
			files = append(files, File{Path: path, Mode: info.Mode()})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, s.addDigests(files)
}

// knownDigest holds for as long as its file has this [store.FileStamp].
type knownDigest struct{ Stamp, SHA256 string }

// addDigests names a folder's files by their content, since a file can change and keep its size and time.
func (s *Snapshot) addDigests(files []File) error {
	var known map[string]knownDigest
	// What is not known is read.
	_ = store.ReadJSON(s.digestsFile, &known)
	current := map[string]knownDigest{}
	for i, file := range files {
		if file.blob != nil {
			continue
		}
		digest := known[file.Path]
		stamp := ""
		if s.digestsFile != "" {
			stamp = store.FileStamp(filepath.Join(s.Dir, file.Path))
		}
		if stamp == "" || stamp != digest.Stamp {
			content, err := readPlain(s.FS, file)
			if err != nil {
				return err
			}
			digest = knownDigest{stamp, store.Digest(content)}
		}
		if stamp != "" {
			current[file.Path] = digest
		}
		files[i].SHA256 = digest.SHA256
		files[i].ID = fmt.Sprint(digest.SHA256, file.Mode.Type(), file.IsExecutable())
	}
	if maps.Equal(known, current) {
		return nil
	}
	return store.Write(s.digestsFile, 0o644, func(w io.Writer) error { return json.NewEncoder(w).Encode(current) })
}

// Digest returns one digest for the files' own, which are given by path. Locks record it.
func Digest(digests map[string]string) string {
	hash := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(digests)) {
		_, _ = fmt.Fprintf(hash, "%s  %s\n", digests[path], path)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
