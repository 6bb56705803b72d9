package bundle

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

const (
	copyAgain   = "Copy the bundle again from where it was made, or make another with `tfwheel bundle create`."
	nameABundle = "Name the file that `tfwheel bundle create` wrote, neither compressed nor packed again; if this is that file, copy it again."
)

// Check reads a whole bundle and returns its manifest if every byte is as it was written.
func Check(ctx context.Context, path string) (*Manifest, error) {
	return read(ctx, path, func(_ File, copyTo func(io.Writer) error) error { return copyTo(io.Discard) })
}

// Import is [Check] that also puts each file into the store, once it has proved to be the right one.
func Import(ctx context.Context, path string, s *store.Store) (*Manifest, error) {
	scratch, err := s.TempDir("bundle")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return read(ctx, path, func(file File, copyTo func(io.Writer) error) error {
		checked := filepath.Join(scratch, file.SHA256)
		if err := store.Write(checked, 0o644, copyTo); err != nil {
			return err
		}
		return s.Adopt(checked, file.SHA256)
	})
}

// read hands each blob to take, whose copyTo fails if the bytes are not the right ones.
func read(ctx context.Context, path string, take func(file File, copyTo func(io.Writer) error) error) (*Manifest, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, finding.Errorf(finding.BundleInvalid, "cannot read the bundle: %v", err).WithFix("Name the file that `tfwheel bundle create` wrote.")
	}
	defer func() { _ = in.Close() }()
	r := reader{in, path, make([]byte, bufferSize)}
	m, err := r.manifest()
	if err != nil {
		return nil, err
	}
	for _, file := range m.blobs() {
		if err := take(file, func(w io.Writer) error { return r.blob(ctx, file, w) }); err != nil {
			return nil, err
		}
	}
	if err := r.end(); err != nil {
		return nil, err
	}
	return m, nil
}

type reader struct {
	in     io.Reader
	path   string
	buffer []byte
}

func (r reader) invalid(fix, format string, args ...any) error {
	return finding.Errorf(finding.BundleInvalid, "%s %s", r.path, fmt.Sprintf(format, args...)).WithFix("%s", fix)
}

// cutOff turns an early end of the file into its finding.
func (r reader) cutOff(err error, place string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return r.invalid(copyAgain, "is cut off in %s", place)
	}
	return err
}

func (r reader) expect(wanted []byte, place string) error {
	found := r.buffer[:len(wanted)]
	if _, err := io.ReadFull(r.in, found); err != nil {
		return r.cutOff(err, place)
	}
	if !bytes.Equal(found, wanted) {
		return r.invalid(copyAgain, "is damaged or changed in %s", place)
	}
	return nil
}

func (r reader) manifestText() ([]byte, error) {
	block := make([]byte, blockSize)
	if _, err := io.ReadFull(r.in, block); err != nil {
		return nil, r.invalid(nameABundle, "is no bundle, or is cut off at its start: %v", err)
	}
	first, err := tar.NewReader(bytes.NewReader(block)).Next()
	if err != nil || first.Size > maxManifest {
		return nil, r.invalid(nameABundle, "is no bundle, or is damaged at its start")
	}
	if wanted, _ := header(manifestName, first.Size); !bytes.Equal(block, wanted) {
		return nil, r.invalid(nameABundle, "does not start with a bundle's %s", manifestName)
	}
	text := make([]byte, first.Size)
	if _, err := io.ReadFull(r.in, text); err != nil {
		return nil, r.cutOff(err, "its manifest")
	}
	line := digestLine(text)
	size := int64(len(line))
	second, err := header(digestName, size)
	if err != nil {
		return nil, err
	}
	return text, r.expect(slices.Concat(padding(first.Size), second, line, padding(size)), "its manifest")
}

func (r reader) manifest() (*Manifest, error) {
	text, err := r.manifestText()
	if err != nil {
		return nil, err
	}
	// A later format may not decode, and its number is the thing to report.
	m := &Manifest{}
	err = json.Unmarshal(text, m)
	if m.Format > Format {
		return nil, r.invalid("Use the tfwheel that made it, or a later one.", "has format %d, and this tfwheel reads format %d", m.Format, Format)
	}
	if err != nil || m.Format != Format {
		return nil, r.invalid(nameABundle, "has a %s that is not a bundle's", manifestName)
	}
	sizes := map[string]int64{}
	for _, file := range m.Files {
		if size, seen := sizes[file.SHA256]; !store.IsDigest(file.SHA256) || file.Size < 0 || seen && size != file.Size {
			return nil, r.invalid(copyAgain, "lists %s with a wrong digest or size", file.Name)
		}
		sizes[file.SHA256] = file.Size
	}
	return m, nil
}

func (r reader) blob(ctx context.Context, file File, to io.Writer) error {
	block, err := header(blobFolder+file.SHA256, file.Size)
	if err != nil {
		return err
	}
	if err := r.expect(block, "the header of "+file.Name); err != nil {
		return err
	}
	digest, err := copyHashed(ctx, to, r.in, file.Size, r.buffer)
	if err != nil {
		return r.cutOff(err, file.Name)
	}
	if digest != file.SHA256 {
		return r.invalid(copyAgain, "is damaged in %s, whose digest is %s and not %s", file.Name, digest, file.SHA256)
	}
	return r.expect(padding(file.Size), "the padding of "+file.Name)
}

func (r reader) end() error {
	// One byte more than the trailer shows whether anything follows it.
	rest, err := io.ReadAll(io.LimitReader(r.in, trailerSize+1))
	if err != nil {
		return err
	}
	if extra, err := tar.NewReader(bytes.NewReader(rest)).Next(); err == nil {
		return r.invalid(copyAgain, "holds %q, which its manifest does not list", extra.Name)
	}
	switch {
	case len(rest) < trailerSize:
		return r.cutOff(io.EOF, "its trailer")
	case len(rest) > trailerSize:
		return r.invalid(copyAgain, "goes on after its end")
	case !bytes.Equal(rest, make([]byte, trailerSize)):
		return r.invalid(copyAgain, "is damaged in its trailer")
	}
	return nil
}
