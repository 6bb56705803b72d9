package wheel

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// The limits on what is read. TensorFlow's wheels unpack to under 5 times their size.
const (
	maxUnpacked  = 64 << 30
	maxRatio     = 100
	ratioFreeTo  = 256 << 20
	maxTextBytes = 64 << 20
)

// archive is an open wheel whose names and sizes are known to be sane.
type archive struct {
	file     *os.File
	members  []*zip.File // files only, in the order of the archive
	byName   map[string]*zip.File
	distInfo string // the .dist-info folder, with no slash
}

func openArchive(path string) (*archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, finding.Errorf(finding.WheelInvalid, "cannot read the wheel: %v", err).
			WithFix("Give the path of a .whl file that you can read.")
	}
	a := &archive{file: file, byName: map[string]*zip.File{}}
	if err := a.list(); err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *archive) close() { _ = a.file.Close() }

func (a *archive) list() error {
	stat, err := a.file.Stat()
	if err != nil {
		return err
	}
	if !stat.Mode().IsRegular() {
		return a.invalid("it is not a file").WithFix("Give the path of a .whl file.")
	}
	finder := &startFinder{ReaderAt: a.file}
	reader, err := zip.NewReader(finder, stat.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		start := make([]byte, 4)
		_, _ = a.file.ReadAt(start, 0)
		if string(start) == "PK\x03\x04" {
			return a.invalid("it is cut off or damaged: it starts as a zip file, but its %d bytes end with no readable table of contents", stat.Size())
		}
		return a.invalid("it is not a zip file")
	}
	for _, member := range reader.File {
		if strings.HasSuffix(member.Name, "/") {
			continue
		}
		if err := a.add(member); err != nil {
			return err
		}
	}
	if err := a.checkSizes(uint64(stat.Size())); err != nil {
		return err
	}
	if a.distInfo == "" {
		return a.invalid("it has no .dist-info/WHEEL, so it is some other zip file").WithFix("Give the path of a .whl file.")
	}
	return a.checkLocalHeaders(finder)
}

func (a *archive) add(member *zip.File) error {
	name := member.Name
	if !fs.ValidPath(name) || strings.Contains(name, `\`) || strings.IndexByte(name, ':') == 1 {
		return a.unsafe("its member %q could land outside the install folder", name)
	}
	if a.byName[name] != nil {
		return a.unsafe("it holds %q twice, and installers disagree on which one counts", name)
	}
	if member.Method != zip.Store && member.Method != zip.Deflate || member.Flags&1 != 0 {
		return a.invalid("%q is encrypted, or compressed otherwise than with deflate", name)
	}
	if folder, file, _ := strings.Cut(name, "/"); file == "WHEEL" && strings.HasSuffix(folder, ".dist-info") {
		if a.distInfo != "" {
			return a.invalid("it has both %q and %q", a.distInfo, folder)
		}
		a.distInfo = folder
	}
	a.members, a.byName[name] = append(a.members, member), member
	return nil
}

// checkSizes can trust the stated sizes, because reading stops at them.
func (a *archive) checkSizes(fileSize uint64) error {
	var packed, unpacked uint64
	for _, member := range a.members {
		packed += min(member.CompressedSize64, fileSize+1)
		unpacked += min(member.UncompressedSize64, maxUnpacked+1)
	}
	switch {
	case packed > fileSize:
		return a.unsafe("its members claim more bytes than the file has, as in a zip bomb whose members overlap")
	case unpacked > maxUnpacked:
		return a.unsafe("it unpacks to more than %d GiB, as a zip bomb does", maxUnpacked>>30)
	case unpacked > ratioFreeTo && unpacked/maxRatio > fileSize:
		return a.unsafe("its %d bytes unpack to %d MiB, as a zip bomb's do", fileSize, unpacked>>20)
	}
	return nil
}

// text returns a small member's content.
func (a *archive) text(name string) (string, error) {
	member := a.byName[name]
	if member == nil {
		return "", a.invalid("it has no %s", name)
	}
	if member.UncompressedSize64 > maxTextBytes {
		return "", a.unsafe("its %s is over %d MiB", name, maxTextBytes>>20)
	}
	content, err := a.open(member)
	if err != nil {
		return "", a.damaged(member, err)
	}
	defer content.release()
	var text strings.Builder
	if _, err := io.Copy(&text, content); err != nil {
		return "", a.damaged(member, err)
	}
	return text.String(), nil
}

func (a *archive) invalid(format string, args ...any) finding.Finding {
	return finding.Errorf(finding.WheelInvalid, "%s is not a usable wheel: %s", filepath.Base(a.file.Name()), fmt.Sprintf(format, args...)).
		WithFix("Download or build it again, and compare its SHA-256 with the publisher's.")
}

func (a *archive) damaged(member *zip.File, err error) error {
	return a.invalid("%q is damaged: %v", member.Name, err)
}

func (a *archive) unsafe(format string, args ...any) error {
	return finding.Errorf(finding.ArchiveUnsafe, "%s is refused: %s", filepath.Base(a.file.Name()), fmt.Sprintf(format, args...)).
		WithFix("Do not install it; get the wheel from its publisher or build it again.")
}
