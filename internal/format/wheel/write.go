package wheel

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strconv"
	"time"
)

// memberWriter joins chunks into zip members, and keeps their RECORD.
type memberWriter struct {
	zip      *zip.Writer
	time     time.Time
	record   [][]string
	spoolDir string
	// spool holds a large member until its size is known. The size can then precede
	// the data, and the wheel needs no data descriptors, which some indexes refuse.
	spool *os.File
	// These describe the member in hand.
	digest        digest
	crc           uint32
	size, spooled int64
}

// writeTemporary returns the temporary file's name on failure too, if there is one.
func writeTemporary(dir, recordName string, when time.Time, fill func(*memberWriter) error) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, ".repack-*.part")
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(file, chunkSize)
	w := &memberWriter{zip: zip.NewWriter(buffered), spoolDir: dir, time: when}
	defer w.removeSpool()
	if err = fill(w); err == nil {
		err = w.finish(recordName)
	}
	if err == nil {
		err = cmp.Or(buffered.Flush(), file.Chmod(0o644), file.Sync())
	}
	return file.Name(), errors.Join(err, file.Close())
}

func (w *memberWriter) write(c *chunk, packed []byte) (err error) {
	if c.dictionary == nil {
		w.digest, w.crc, w.size, w.spooled = newDigest(""), 0, 0, 0
	}
	_, _ = w.digest.Write(c.plain)
	w.crc = crc32.Update(w.crc, crc32.IEEETable, c.plain)
	w.size += int64(len(c.plain))
	if !c.last {
		if w.spool == nil {
			if w.spool, err = os.CreateTemp(w.spoolDir, ".repack-*.part"); err != nil {
				return err
			}
		}
		_, err = w.spool.WriteAt(packed, w.spooled)
		w.spooled += int64(len(packed))
		return err
	}
	w.record = append(w.record, []string{c.entry.name, w.digest.String(), strconv.FormatInt(w.size, 10)})
	out, err := w.zip.CreateRaw(w.header(c.entry, w.spooled+int64(len(packed))))
	if err == nil && w.spooled > 0 {
		_, err = io.Copy(out, io.NewSectionReader(w.spool, 0, w.spooled))
	}
	if err == nil {
		_, err = out.Write(packed)
	}
	return err
}

func (w *memberWriter) header(e *entry, packedSize int64) *zip.FileHeader {
	const utf8Name, deflateVersion = 0x800, 20
	h := &zip.FileHeader{
		Name: e.name, Method: zip.Deflate, Flags: utf8Name, CreatorVersion: deflateVersion, ReaderVersion: deflateVersion,
		CRC32: w.crc, UncompressedSize64: uint64(w.size), CompressedSize64: uint64(packedSize),
	}
	mode := fs.FileMode(0o644)
	if e.member != nil && e.member.Mode()&0o111 != 0 {
		mode = 0o755
	}
	h.SetMode(mode)
	when := w.time.UTC()
	if when.Year() < 1980 {
		when = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	h.SetModTime(when) //nolint:staticcheck // CreateRaw writes only the fields that this sets.
	return h
}

// finish writes RECORD and the table of contents.
func (w *memberWriter) finish(recordName string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(append(w.record, []string{recordName, "", ""})); err != nil {
		return err
	}
	c := &chunk{entry: &entry{name: recordName}, plain: text.Bytes(), last: true}
	if err := w.write(c, c.deflate()); err != nil {
		return err
	}
	return w.zip.Close()
}

func (w *memberWriter) removeSpool() {
	if w.spool != nil {
		_ = w.spool.Close()
		_ = os.Remove(w.spool.Name())
	}
}
