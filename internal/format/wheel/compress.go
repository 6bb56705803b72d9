package wheel

import (
	"bytes"
	"context"
	"io"
	"path"
	"runtime"
	"sync"

	"github.com/klauspost/compress/flate"
	"golang.org/x/sync/errgroup"
)

// A member is deflated in chunks of a fixed size, each primed with the end of the one before.
// Joined, they are one ordinary stream, whose bytes don't depend on the number of cores.
const (
	chunkSize        = 1 << 20
	dictionarySize   = 32 << 10
	compressionLevel = 7
	maxCompressors   = 32
)

type chunk struct {
	entry      *entry
	dictionary []byte
	plain      []byte
	last       bool
	packed     chan []byte
}

// compressAll reads the entries in order, deflates their chunks on every core, and writes them in order.
// It adds the binaries that it meets to info.
func (a *archive) compressAll(entries []entry, info *Info, w *memberWriter) error {
	workers := min(runtime.GOMAXPROCS(0), maxCompressors)
	toCompress, toWrite := make(chan *chunk, 4*workers), make(chan *chunk, 4*workers)
	group, failed := errgroup.WithContext(context.Background())
	group.Go(func() error {
		defer close(toCompress)
		defer close(toWrite)
		for i := range entries {
			if err := a.split(&entries[i], info, func(c *chunk) error {
				c.packed = make(chan []byte, 1)
				select {
				case toWrite <- c:
					toCompress <- c
					return nil
				case <-failed.Done():
					return failed.Err()
				}
			}); err != nil {
				return err
			}
		}
		return nil
	})
	for range workers {
		group.Go(func() error {
			for c := range toCompress {
				c.packed <- c.deflate()
			}
			return nil
		})
	}
	group.Go(func() error {
		for c := range toWrite {
			if err := w.write(c, <-c.packed); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (a *archive) split(e *entry, info *Info, send func(*chunk) error) error {
	if e.edit != nil {
		h, err := a.headers(path.Base(e.member.Name))
		if err != nil {
			return err
		}
		e.edit(&h)
		return send(&chunk{entry: e, plain: []byte(h.String()), last: true})
	}
	content, err := a.open(e.member)
	if err != nil {
		return a.damaged(e.member, err)
	}
	defer content.release()
	var start, dictionary []byte
	for left := e.member.UncompressedSize64; ; left -= chunkSize {
		c := &chunk{entry: e, dictionary: dictionary, plain: make([]byte, min(left, chunkSize)), last: left <= chunkSize}
		if _, err = io.ReadFull(content, c.plain); err == nil && c.last {
			_, err = io.Copy(io.Discard, content) // The CRC is checked at the end.
		}
		if err != nil {
			return a.damaged(e.member, err)
		}
		if start == nil {
			start = c.plain
		}
		if err := send(c); err != nil {
			return err
		}
		if c.last {
			break
		}
		dictionary = c.plain[chunkSize-dictionarySize:]
	}
	if isStray(e.member.Name) {
		return nil
	}
	b, err := a.readBinary(content, start)
	info.addBinary(e.name, b, nil)
	return err
}

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, compressionLevel) // Only a wrong level fails.
	return w
}}

// deflate writes to memory, which cannot fail.
func (c *chunk) deflate() []byte {
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	packed := bytes.NewBuffer(make([]byte, 0, len(c.plain)/2))
	w.ResetDict(packed, c.dictionary)
	_, _ = w.Write(c.plain)
	if c.last {
		_ = w.Close()
	} else {
		_ = w.Flush()
	}
	return packed.Bytes()
}
