package wheel

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"strings"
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
func (a *archive) compressAll(entries []entry, w *memberWriter) error {
	workers := min(runtime.GOMAXPROCS(0), maxCompressors)
	toCompress, toWrite := make(chan *chunk, 4*workers), make(chan *chunk, 4*workers)
	group, failed := errgroup.WithContext(context.Background())
	group.Go(func() error {
		defer close(toCompress)
		defer close(toWrite)
		for i := range entries {
			if err := a.split(&entries[i], func(c *chunk) error {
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

func (a *archive) split(e *entry, send func(*chunk) error) error {
	var source io.Reader = strings.NewReader(e.text)
	left := uint64(len(e.text))
	if e.text == "" {
		content, err := a.open(e.member)
		if err != nil {
			return a.damaged(e.member, err)
		}
		defer content.release()
		source, left = content, e.member.UncompressedSize64
	}
	var dictionary []byte
	for {
		c := &chunk{entry: e, dictionary: dictionary, plain: make([]byte, min(left, chunkSize)), last: left <= chunkSize, packed: make(chan []byte, 1)}
		if _, err := io.ReadFull(source, c.plain); err != nil {
			return a.damaged(e.member, err)
		}
		if err := send(c); err != nil || c.last {
			return err
		}
		left, dictionary = left-chunkSize, c.plain[chunkSize-dictionarySize:]
	}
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
