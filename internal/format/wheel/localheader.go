package wheel

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	localHeaderBytes = 30
	nameLengthAt     = 26
)

// startFinder notes where archive/zip reads, which is the only way in which that package tells where a member's header lies.
type startFinder struct {
	io.ReaderAt
	// last is nil once the members have been listed, since they are then read by several goroutines.
	last *int64
}

func (f *startFinder) ReadAt(p []byte, offset int64) (int, error) {
	if f.last != nil {
		*f.last = offset
	}
	return f.ReaderAt.ReadAt(p, offset)
}

// checkLocalHeaders wants each member to have the same name before its bytes as in the table of contents.
// Go's reader does not look, and Python's refuses the member.
func (a *archive) checkLocalHeaders(finder *startFinder) error {
	var start int64
	finder.last = &start
	defer func() { finder.last = nil }()
	for _, member := range a.members {
		_, err := member.DataOffset()
		if err == nil {
			err = checkLocalName(a.file, start, member)
		}
		if err != nil {
			return a.damaged(member, err)
		}
	}
	return nil
}

func checkLocalName(file io.ReaderAt, start int64, member *zip.File) error {
	header := make([]byte, localHeaderBytes+len(member.Name))
	if _, err := file.ReadAt(header, start); err != nil {
		return err
	}
	if int(binary.LittleEndian.Uint16(header[nameLengthAt:])) != len(member.Name) {
		return errors.New("its own header gives a name of another length")
	}
	if name := string(header[localHeaderBytes:]); name != member.Name {
		return fmt.Errorf("its own header calls it %q", name)
	}
	return nil
}
