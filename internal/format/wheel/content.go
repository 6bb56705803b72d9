package wheel

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sort"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	// A member has about this many checkpoints at most, of 32 KiB each.
	maxCheckpoints    = 256
	minCheckpointGap  = 1 << 20
	blockSize         = 64 << 10
	maxCachedBlocks   = 64
	rereadAllowance   = 64 << 20
	inflateBufferSize = 64 << 10
)

// content is one member's bytes. It is read through once, which checks its size and
// CRC and leaves checkpoints in the deflate stream; ReadAt then resumes from those,
// so that a gigabyte library's headers can be followed with no copy in memory or on disk.
type content struct {
	member      *zip.File
	packed      *io.SectionReader
	plain       io.Reader
	buffer      *bufio.Reader
	done        uint64
	crc         uint32
	checkpoints []flate.InflateCheckpoint
	blocks      map[int64][]byte
	reread      uint64
}

var inflateBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, inflateBufferSize) }}

func (a *archive) open(member *zip.File) (*content, error) {
	start, err := member.DataOffset()
	if err != nil {
		return nil, err
	}
	c := &content{member: member, packed: io.NewSectionReader(a.file, start, int64(member.CompressedSize64))}
	c.buffer = inflateBuffers.Get().(*bufio.Reader)
	c.buffer.Reset(c.packed)
	switch {
	case member.Method == zip.Store:
		c.plain = c.buffer
	case member.UncompressedSize64 < minCheckpointGap:
		c.plain = flate.NewReader(c.buffer)
	default:
		c.plain = flate.NewReaderOpts(c.buffer, flate.WithEobCallback(c.keepCheckpoint))
	}
	return c, nil
}

func (c *content) release() { inflateBuffers.Put(c.buffer) }

func (c *content) keepCheckpoint(at flate.InflateCheckpoint) {
	gap := max(minCheckpointGap, int64(c.member.UncompressedSize64/maxCheckpoints))
	if !at.Final && at.UncompressedOffset >= int64(len(c.checkpoints)+1)*gap {
		at.Window = bytes.Clone(at.Window)
		c.checkpoints = append(c.checkpoints, at)
	}
}

func (c *content) Read(p []byte) (int, error) {
	n, err := c.plain.Read(p)
	c.done += uint64(n)
	c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
	switch {
	case c.done > c.member.UncompressedSize64:
		return 0, errors.New("it unpacks to more than its stated size")
	case errors.Is(err, io.EOF) && (c.done != c.member.UncompressedSize64 || c.crc != c.member.CRC32):
		return n, errors.New("its size or CRC is not the stated one")
	}
	return n, err
}

// ReadAt may be called only once Read has reached the end.
func (c *content) ReadAt(p []byte, offset int64) (int, error) {
	if c.member.Method == zip.Store {
		return c.packed.ReadAt(p, offset)
	}
	for done := 0; done < len(p); {
		at := offset + int64(done)
		if uint64(at) >= c.member.UncompressedSize64 {
			return done, io.EOF
		}
		block, err := c.block(at - at%blockSize)
		if err != nil {
			return done, err
		}
		done += copy(p[done:], block[at%blockSize:])
	}
	return len(p), nil
}

func (c *content) block(start int64) ([]byte, error) {
	if block, ok := c.blocks[start]; ok {
		return block, nil
	}
	var from flate.InflateCheckpoint
	if i := sort.Search(len(c.checkpoints), func(i int) bool { return c.checkpoints[i].UncompressedOffset > start }); i > 0 {
		from = c.checkpoints[i-1]
	}
	block := make([]byte, min(blockSize, c.member.UncompressedSize64-uint64(start)))
	c.reread += uint64(start-from.UncompressedOffset) + blockSize
	if c.reread > rereadAllowance+16*c.member.UncompressedSize64 {
		return nil, errors.New("its headers are scattered as no linker leaves them")
	}
	c.buffer.Reset(io.NewSectionReader(c.packed, from.CompressedOffset, c.packed.Size()-from.CompressedOffset))
	plain := flate.NewReaderOpts(c.buffer, flate.WithResumeFrom(from))
	if _, err := io.CopyN(io.Discard, plain, start-from.UncompressedOffset); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(plain, block); err != nil {
		return nil, err
	}
	if c.blocks == nil || len(c.blocks) >= maxCachedBlocks {
		c.blocks = map[int64][]byte{}
	}
	c.blocks[start] = block
	return block, nil
}
