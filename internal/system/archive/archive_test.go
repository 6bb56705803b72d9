//go:build unix

package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// tarOf takes members as "file", "link -> target" and "hard link => target".
func tarOf(t *testing.T, members ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	out := tar.NewWriter(&packed)
	for _, member := range members {
		header := &tar.Header{Name: member, Mode: 0o755}
		for arrow, kind := range map[string]byte{" -> ": tar.TypeSymlink, " => ": tar.TypeLink} {
			if name, target, isLink := strings.Cut(member, arrow); isLink {
				header.Name, header.Linkname, header.Typeflag = name, target, kind
			}
		}
		must(t, out.WriteHeader(header))
	}
	must(t, out.Close())
	return packed.Bytes()
}

// unpack returns a folder in which "out" is the archive's.
func unpack(t *testing.T, content []byte) (string, error) {
	t.Helper()
	file, around := filepath.Join(t.TempDir(), "download"), t.TempDir()
	must(t, os.WriteFile(file, content, 0o644))
	return around, archive.Unpack(t.Context(), file, filepath.Join(around, "out"))
}

func TestLinksAndExecuteBitsAreKept(t *testing.T) {
	plain := tarOf(t, "./cuda/lib/libcudnn.so -> libcudnn.so.5", "cuda/lib/libcudnn.so.5", "cuda/copy => cuda/lib/libcudnn.so.5", "cuda/later -> absent")
	var zipped, gzipped bytes.Buffer
	compressor := gzip.NewWriter(&gzipped)
	_, err := compressor.Write(plain)
	must(t, err, compressor.Close())
	zipper := zip.NewWriter(&zipped)
	must(t, zipper.AddFS(fstest.MapFS{"cuda/lib/libcudnn.so.5": {Mode: 0o755}}))
	header := &zip.FileHeader{Name: "cuda/lib/libcudnn.so"}
	header.SetMode(fs.ModeSymlink | 0o777)
	link, err := zipper.CreateHeader(header)
	must(t, err)
	_, err = link.Write([]byte("libcudnn.so.5"))
	must(t, err, zipper.Close())

	for name, content := range map[string][]byte{"tar": plain, "tar.gz": gzipped.Bytes(), "zip": zipped.Bytes()} {
		t.Run(name, func(t *testing.T) {
			around, err := unpack(t, content)
			must(t, err)
			library := filepath.Join(archive.Top(filepath.Join(around, "out")), "lib/libcudnn.so")
			target, linkErr := os.Readlink(library)
			info, statErr := os.Stat(library)
			must(t, linkErr, statErr)
			if target != "libcudnn.so.5" || info.Mode()&0o100 == 0 {
				t.Errorf("it leads to %q, of mode %v", target, info.Mode())
			}
		})
	}
}

func TestWhatLeadsOutsideIsRefused(t *testing.T) {
	absolute := filepath.Join(t.TempDir(), "escaped")
	for name, content := range map[string][]byte{
		"dots":                  tarOf(t, "a/../../escaped"),
		"absolute path":         tarOf(t, absolute),
		"absolute link":         tarOf(t, "link -> "+absolute),
		"link upwards":          tarOf(t, "a/link -> ../.."),
		"hard link upwards":     tarOf(t, "link => ../escaped"),
		"two links together":    tarOf(t, "a/up -> ..", "a/up/link -> .."),
		"written through links": tarOf(t, "a/up -> ..", "a/up/link -> ..", "link/escaped"),
		"hard link to a link":   tarOf(t, "a/up -> ..", "link => a/up"),
		"login page":            []byte("<html>Sign in</html>"),
		"empty file":            nil,
	} {
		t.Run(name, func(t *testing.T) {
			around, err := unpack(t, content)
			if !finding.From(err).Has(finding.ArchiveUnsafe) {
				t.Errorf("got %v", err)
			}
			for _, path := range []string{absolute, filepath.Join(around, "escaped"), filepath.Join(around, "out/link")} {
				if _, err := os.Lstat(path); err == nil {
					t.Errorf("%s was written", path)
				}
			}
		})
	}
}

func TestPackDependsOnContentAlone(t *testing.T) {
	pack := func(changed time.Time, mode fs.FileMode) []byte {
		var packed bytes.Buffer
		must(t, archive.Pack(&packed, fstest.MapFS{
			"bin/run":   {Data: bytes.Repeat([]byte("x"), 2000), Mode: mode, ModTime: changed},
			"link":      {Data: []byte("bin/run"), Mode: fs.ModeSymlink},
			"pipe":      {Mode: fs.ModeNamedPipe},
			".git/HEAD": {},
		}, "top"))
		return packed.Bytes()
	}
	packed := pack(time.Now(), 0o700)
	if !bytes.Equal(packed, pack(time.Unix(5, 0), 0o777)) {
		t.Error("a time or a group's permissions changed the bytes")
	}
	around, err := unpack(t, packed)
	must(t, err)
	content, err := os.ReadFile(filepath.Join(around, "out/top/link"))
	if entries, _ := os.ReadDir(filepath.Join(around, "out/top")); len(content) != 2000 || len(entries) != 2 {
		t.Errorf("unpacked %v; %d bytes through the link, %v", entries, len(content), err)
	}
	if _, err := unpack(t, packed[:1500]); err == nil {
		t.Error("an archive cut short was taken")
	}
}
