package explain

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// A longer line is read in pieces, which overlap so that no message is lost between two.
const (
	pieceSize    = 64 << 10
	pieceOverlap = 1 << 10
)

var packedFormats = map[string]string{
	"\x1f\x8b": "gzip", "PK\x03\x04": "zip", "\xfd7zXZ": "xz", "\x28\xb5\x2f\xfd": "zstd", "BZh91AY": "bzip2",
}

// eachLine passes on each line with its number, without colour codes. The bytes are reused.
func eachLine(r io.Reader, visit func(number int, line []byte)) error {
	in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), pieceSize)
	var carried, plain []byte
	for number := 1; ; {
		piece, err := in.ReadSlice('\n')
		if number == 1 && len(carried) == 0 {
			if err := refusePacked(piece); err != nil {
				return err
			}
		}
		if len(carried) > 0 {
			carried = append(carried, piece...)
			piece = carried
		}
		line := piece
		if bytes.IndexByte(line, escape) >= 0 {
			plain = appendPlain(plain[:0], line)
			line = plain
		}
		visit(number, bytes.TrimRight(line, "\r\n"))
		switch {
		case err == nil:
			number, carried = number+1, carried[:0]
		case errors.Is(err, bufio.ErrBufferFull):
			carried = append(carried[:0], piece[len(piece)-pieceOverlap:]...)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}

func refusePacked(start []byte) error {
	for magic, format := range packedFormats {
		if bytes.HasPrefix(start, []byte(magic)) {
			return finding.Errorf(finding.Usage, "the log is a %s file, not text", format).
				WithFix("Unpack it first, or pipe the unpacked text to `tfwheel explain -`.")
		}
	}
	return nil
}

const escape = 0x1b

// appendPlain drops terminal control sequences: an escape, a bracket, parameters and a final letter.
func appendPlain(plain, line []byte) []byte {
	for {
		before, after, found := bytes.Cut(line, []byte{escape})
		plain = append(plain, before...)
		if !found {
			return plain
		}
		if len(after) > 0 && (after[0] == '[' || after[0] == '(') {
			end := 1
			for end < len(after) && after[end] >= ' ' && after[end] < '@' {
				end++
			}
			after = after[min(end+1, len(after)):]
		}
		line = after
	}
}
