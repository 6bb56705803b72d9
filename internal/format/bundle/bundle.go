// Package bundle is the file that holds all that an offline build needs.
//
// A bundle is a plain tar: manifest.json, manifest.sha256, then blobs/DIGEST for each digest in the
// manifest's order. The manifest decides every other byte of the file, so a reader compares headers,
// padding and trailer with what a writer would write, and hashes the rest. Every later format keeps
// the first two members.
package bundle

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"

	"github.com/tfwheel/tfwheel/internal/format/lock"
)

// Format is the version of the file that this release writes and reads.
const Format = 1

const (
	manifestName = "manifest.json"
	digestName   = "manifest.sha256"
	blobFolder   = "blobs/"

	blockSize   = 512
	trailerSize = 2 * blockSize
	bufferSize  = 128 << 10
	// maxManifest is some hundred times the manifest of a real build.
	maxManifest = 32 << 20
)

// Manifest says what a bundle holds.
type Manifest struct {
	Format int             `json:"format"`
	Recipe json.RawMessage `json:"recipe"`
	// Locks has one lock for each wheel.
	Locks []*lock.Lock `json:"locks"`
	// Pages are the package indexes that the builds read.
	Pages []lock.Download `json:"pages"`
	Files []File          `json:"files"`
}

// File is one file of a bundle. Several may share a digest, whose bytes are stored once.
type File struct {
	// Name says what the file is for, such as "source" or an address.
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// blobs returns the first file of each digest.
func (m *Manifest) blobs() []File {
	var blobs []File
	seen := map[string]bool{}
	for _, file := range m.Files {
		if !seen[file.SHA256] {
			blobs, seen[file.SHA256] = append(blobs, file), true
		}
	}
	return blobs
}

// header returns a member's one header block. GNU's form holds sizes over 8 GB without a second block.
func header(name string, size int64) ([]byte, error) {
	var block bytes.Buffer
	err := tar.NewWriter(&block).WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644, Typeflag: tar.TypeReg, Format: tar.FormatGNU})
	return block.Bytes(), err
}

func padding(size int64) []byte { return make([]byte, -size&(blockSize-1)) }

// digestLine is the manifest's digest as `sha256sum -c` reads it.
func digestLine(manifest []byte) []byte {
	sum := sha256.Sum256(manifest)
	return []byte(hex.EncodeToString(sum[:]) + "  " + manifestName + "\n")
}

// copyHashed copies size bytes and returns their digest. Too few give io.ErrUnexpectedEOF or io.EOF.
func copyHashed(ctx context.Context, to io.Writer, from io.Reader, size int64, buffer []byte) (string, error) {
	hash := sha256.New()
	for size > 0 {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		part := buffer[:min(size, int64(len(buffer)))]
		if _, err := io.ReadFull(from, part); err != nil {
			return "", err
		}
		hash.Write(part)
		if _, err := to.Write(part); err != nil {
			return "", err
		}
		size -= int64(len(part))
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
