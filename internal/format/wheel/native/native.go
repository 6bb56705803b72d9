// Package native reads what an ELF, Mach-O or PE file asks of the loader.
//
// The standard debug packages load whole symbol and string tables, which run to
// hundreds of megabytes in TensorFlow, so this one borrows their structures and
// reads only the few bytes that it needs.
package native

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Binary is one library or program.
type Binary struct {
	Format string `json:"format"` // elf, mach-o or pe
	// Archs are in Go's spelling; a universal Mach-O file has several.
	Archs  []string `json:"archs"`
	SOName string   `json:"soname,omitempty"`
	// Links are the file names of the libraries that it links, without folders.
	Links []string `json:"links"`
	// Delayed are linked too, but the binary starts without them.
	Delayed   []string `json:"delayed,omitempty"`
	Glibc     string   `json:"glibc,omitempty"`
	Libstdcxx string   `json:"libstdcxx,omitempty"` // the newest GLIBCXX version, such as 3.4.19
	MacOS     string   `json:"macos,omitempty"`
}

var systemOfFormat = map[string]string{"elf": "linux", "mach-o": "darwin", "pe": "windows"}

// OS is the system that loads the binary, in Go's spelling.
func (b *Binary) OS() string {
	return systemOfFormat[b.Format]
}

// MagicSize is how many leading bytes [Recognise] wants.
const MagicSize = 64

// Recognise reports whether a file that starts so may be a native binary.
func Recognise(start []byte) bool { return parserFor(start) != nil }

func parserFor(start []byte) func(*file) (*Binary, error) {
	if len(start) < 4 {
		return nil
	}
	switch string(start[:4]) {
	case "\x7fELF":
		return readELF
	case "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe":
		return readThinMachO
	case "\xca\xfe\xba\xbe":
		// A Java class starts the same, and goes on with a version of 45 or more.
		if len(start) >= 8 && binary.BigEndian.Uint32(start[4:]) < 45 {
			return readUniversal
		}
	}
	if len(start) >= MagicSize && string(start[:2]) == "MZ" {
		return readPE
	}
	return nil
}

// Read returns nil for a file that no host's loader takes, such as data, an object file or a cubin.
func Read(r io.ReaderAt, size int64) (*Binary, error) {
	f := &file{r: r, size: uint64(size), order: binary.LittleEndian}
	start, err := f.bytes(0, min(MagicSize, f.size))
	if err != nil {
		return nil, err
	}
	if parse := parserFor(start); parse != nil {
		return parse(f)
	}
	return nil, nil
}

// maxEntries bounds each table, and maxReads all of them together.
const (
	maxEntries = 4096
	maxReads   = 4 * maxEntries
	maxName    = 1024
)

var errTooMany = errors.New("its tables have more entries than any real binary's")

// file checks every read against the size, so that no header can ask for more.
type file struct {
	r     io.ReaderAt
	size  uint64
	order binary.ByteOrder
	reads int
}

func (f *file) bytes(offset, n uint64) ([]byte, error) {
	if offset > f.size || n > f.size-offset {
		return nil, fmt.Errorf("a header points to byte %d, past the end of its %d bytes", max(offset, offset+n), f.size)
	}
	f.reads++
	if f.reads > maxReads {
		return nil, errTooMany
	}
	data := make([]byte, n)
	if got, err := f.r.ReadAt(data, int64(offset)); got < len(data) {
		return nil, err
	}
	return data, nil
}

func (f *file) decode(offset uint64, into any) error {
	data, err := f.bytes(offset, uint64(binary.Size(into)))
	if err == nil {
		_, err = binary.Decode(data, f.order, into)
	}
	return err
}

func (f *file) name(offset uint64) (string, error) {
	data, err := f.bytes(offset, min(maxName, f.size-min(offset, f.size)))
	if err != nil {
		return "", err
	}
	name, _, ended := bytes.Cut(data, []byte{0})
	if !ended {
		return "", fmt.Errorf("the name at byte %d has no end", offset)
	}
	return string(name), nil
}

// segment is a part of the file that the loader maps to an address.
type segment struct{ address, offset, size uint64 }

func offsetOf(address uint64, segments []segment) (uint64, error) {
	for _, s := range segments {
		if address >= s.address && address-s.address < s.size {
			return address - s.address + s.offset, nil
		}
	}
	return 0, fmt.Errorf("no part of the file holds address %#x", address)
}

func archName[M comparable](names map[M]string, machine M) string {
	if name, ok := names[machine]; ok {
		return name
	}
	return fmt.Sprint(machine)
}
