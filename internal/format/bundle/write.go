package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/tfwheel/tfwheel/internal/system/owned"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Write writes the bundle of a manifest whose files are in the store, and fills in their sizes.
// The file appears whole or not at all.
func Write(ctx context.Context, path string, m Manifest, s *store.Store) error {
	m.Format = Format
	for i, file := range m.Files {
		info, err := os.Stat(s.BlobPath(file.SHA256))
		if err != nil || !store.IsDigest(file.SHA256) {
			return finding.Errorf(finding.BundleInvalid, "cannot bundle %s: the cache has no file with the digest %q", file.Name, file.SHA256).
				WithFix("Run `tfwheel bundle create` again, and leave the cache alone meanwhile.")
		}
		m.Files[i].Size = info.Size()
	}
	manifest, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	if len(manifest) > maxManifest {
		return finding.Errorf(finding.BundleInvalid, "the manifest is over %d MB", maxManifest>>20).WithFix("Bundle fewer builds in one file.")
	}
	return owned.WriteNamed(path, isBundle, func(out io.Writer) error {
		w := writer{out, make([]byte, bufferSize)}
		if err := w.text(ctx, manifestName, manifest); err != nil {
			return err
		}
		if err := w.text(ctx, digestName, digestLine(manifest)); err != nil {
			return err
		}
		for _, file := range m.blobs() {
			if err := w.blob(ctx, file, s); err != nil {
				return err
			}
		}
		_, err := out.Write(make([]byte, trailerSize))
		return err
	})
}

// CheckPlace fails if [Write] would find another's file at path.
func CheckPlace(path string) error { return owned.CheckNamed(path, isBundle) }

// isBundle holds for one that is cut off or damaged after its manifest too.
func isBundle(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = reader{file, path, make([]byte, bufferSize)}.manifestText()
	return err == nil
}

type writer struct {
	out    io.Writer
	buffer []byte
}

func (w writer) text(ctx context.Context, name string, content []byte) error {
	_, err := w.member(ctx, name, int64(len(content)), bytes.NewReader(content))
	return err
}

func (w writer) blob(ctx context.Context, file File, s *store.Store) error {
	content, err := os.Open(s.BlobPath(file.SHA256))
	if err != nil {
		return err
	}
	digest, err := w.member(ctx, blobFolder+file.SHA256, file.Size, content)
	_ = content.Close()
	if err != nil {
		return fmt.Errorf("bundling %s: %w", file.Name, err)
	}
	if digest != file.SHA256 {
		_ = os.Remove(s.BlobPath(file.SHA256))
		return finding.Errorf(finding.ChecksumMismatch, "the cache's copy of %s is damaged: its digest is %s, not %s", file.Name, digest, file.SHA256).
			WithFix("That copy is dropped; run `tfwheel bundle create` again.")
	}
	return nil
}

func (w writer) member(ctx context.Context, name string, size int64, content io.Reader) (digest string, err error) {
	block, err := header(name, size)
	if err == nil {
		_, err = w.out.Write(block)
	}
	if err == nil {
		digest, err = copyHashed(ctx, w.out, content, size, w.buffer)
	}
	if err == nil {
		_, err = w.out.Write(padding(size))
	}
	return digest, err
}
