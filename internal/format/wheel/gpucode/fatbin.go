package gpucode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

var le = binary.LittleEndian

// A CUDA fat binary is a 16-byte header and a run of entries. An entry's header is
// never compressed, whatever its payload is, and names the target.
const (
	fatHeaderSize   = 16
	entryHeaderSize = 48
	kindPTX         = 1
	kindCubin       = 2
	flagArchOnly    = 1 << 20 // sm_90a
	flagFamily      = 1 << 21 // sm_100f
	maxTargets      = 256
)

func (s *scanner) fatBinary() {
	head := s.peek(fatHeaderSize + entryHeaderSize)
	if len(head) < fatHeaderSize+entryHeaderSize || le.Uint16(head[4:]) != 1 || le.Uint16(head[6:]) != fatHeaderSize {
		return
	}
	left := le.Uint64(head[8:])
	s.skip(fatHeaderSize)
	var targets []string
	for left >= entryHeaderSize {
		entry := s.peek(entryHeaderSize)
		if len(entry) < entryHeaderSize {
			break
		}
		headerSize, payloadSize := uint64(le.Uint32(entry[4:])), le.Uint64(entry[8:])
		if headerSize < entryHeaderSize || headerSize > left || payloadSize > left-headerSize {
			break
		}
		target := entryTarget(entry)
		if !s.skip(headerSize + payloadSize) {
			s.fail(errors.New("a CUDA fat binary runs past the end of the file"))
			return
		}
		if target != "" && len(targets) < maxTargets && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
		left -= headerSize + payloadSize
	}
	s.addModule(targets)
}

// entryTarget is "" for an entry that no driver runs, such as link-time IR.
func entryTarget(entry []byte) string {
	arch, flags := le.Uint32(entry[28:]), le.Uint64(entry[40:])
	if arch < 10 || arch > 999 {
		return ""
	}
	suffix := ""
	if flags&flagArchOnly != 0 {
		suffix = "a"
	} else if flags&flagFamily != 0 {
		suffix = "f"
	}
	switch le.Uint16(entry) {
	case kindPTX:
		return fmt.Sprintf("compute_%d%s", arch, suffix)
	case kindCubin:
		return fmt.Sprintf("sm_%d%s", arch, suffix)
	}
	return ""
}
