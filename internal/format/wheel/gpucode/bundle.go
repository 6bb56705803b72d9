package gpucode

import (
	"bytes"
	"io"
	"regexp"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// HIP keeps AMD code objects in clang's offload bundles, which start with a table of targets.
const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	bundleTableSize = 16 << 10
)

var bundleTarget = regexp.MustCompile(`amdgcn-amd-amdhsa-+(gfx[0-9a-f]+(?:(?:-\d+)?-generic)?)`)

func (s *scanner) bundle() {
	targets, size := bundleTable(s.peek(bundleTableSize))
	if len(targets) > 0 && s.skip(size) {
		s.addModule(targets)
	}
}

// bundleTable returns a bundle's AMD targets and its whole size, or nothing if data is no bundle.
func bundleTable(data []byte) (targets []string, size uint64) {
	data, ok := bytes.CutPrefix(data, []byte(bundleMagic))
	if !ok || len(data) < 8 || le.Uint64(data) > maxTargets {
		return nil, 0
	}
	count, data := le.Uint64(data), data[8:]
	for range count {
		if len(data) < 24 {
			return nil, 0
		}
		offset, length, idSize := le.Uint64(data), le.Uint64(data[8:]), le.Uint64(data[16:])
		data = data[24:]
		if idSize > uint64(len(data)) || offset > 1<<40 || length > 1<<40 {
			return nil, 0
		}
		if match := bundleTarget.FindSubmatch(data[:idSize]); match != nil && length > 0 {
			targets = append(targets, string(match[1]))
		}
		size, data = max(size, offset+length), data[idSize:]
	}
	return targets, size
}

// compressedBundle inflates only as far as the table of targets.
func (s *scanner) compressedBundle() {
	head := s.peek(32)
	if len(head) < 32 {
		return
	}
	var headerSize int
	var size uint64
	switch le.Uint16(head[4:]) {
	case 1: // The first version does not state its size.
		headerSize = 20
	case 2:
		headerSize, size = 24, uint64(le.Uint32(head[8:]))
	case 3:
		headerSize, size = 32, le.Uint64(head[8:])
	default:
		return
	}
	method := le.Uint16(head[6:])
	// A zstd block is at most 128 KiB, and the table is in the first.
	table := inflateStart(method, s.peek(160 << 10)[headerSize:])
	if targets, _ := bundleTable(table); len(targets) > 0 {
		s.addModule(targets)
		s.skip(size)
	}
}

func inflateStart(method uint16, packed []byte) []byte {
	var plain io.Reader
	switch method {
	case 0:
		r, err := zlib.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil
		}
		plain = r
	case 1:
		r, err := zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil
		}
		defer r.Close()
		plain = r
	default:
		return nil
	}
	table := make([]byte, bundleTableSize)
	n, _ := io.ReadFull(plain, table) // The input is cut short on purpose.
	return table[:n]
}
