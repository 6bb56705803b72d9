package gpucode

import (
	"debug/elf"
	"fmt"
)

// gfxByMach holds the EF_AMDGPU_MACH values of LLVM's BinaryFormat/ELF.h.
var gfxByMach = map[uint32]string{
	0x20: "600", 0x21: "601", 0x22: "700", 0x23: "701", 0x24: "702", 0x25: "703", 0x26: "704",
	0x28: "801", 0x29: "802", 0x2a: "803", 0x2b: "810", 0x2c: "900", 0x2d: "902", 0x2e: "904",
	0x2f: "906", 0x30: "908", 0x31: "909", 0x32: "90c", 0x33: "1010", 0x34: "1011", 0x35: "1012",
	0x36: "1030", 0x37: "1031", 0x38: "1032", 0x39: "1033", 0x3a: "602", 0x3b: "705", 0x3c: "805",
	0x3d: "1035", 0x3e: "1034", 0x3f: "90a", 0x40: "940", 0x41: "1100", 0x42: "1013", 0x43: "1150",
	0x44: "1103", 0x45: "1036", 0x46: "1101", 0x47: "1102", 0x48: "1200", 0x49: "1250", 0x4a: "1151",
	0x4b: "941", 0x4c: "942", 0x4e: "1201", 0x4f: "950", 0x55: "1152", 0x58: "1153",
	0x51: "9-generic", 0x52: "10-1-generic", 0x53: "10-3-generic", 0x54: "11-generic",
	0x59: "12-generic", 0x5f: "9-4-generic",
}

// codeObject reads a cubin or an AMD code object that no container wraps.
func (s *scanner) codeObject() {
	head := s.peek(64)
	if len(head) < 64 || elf.Class(head[elf.EI_CLASS]) != elf.ELFCLASS64 || le.Uint16(head[52:]) != 64 {
		return
	}
	flags := le.Uint32(head[48:])
	switch elf.Machine(le.Uint16(head[18:])) {
	case elf.EM_AMDGPU:
		if gfx, ok := gfxByMach[flags&0xff]; ok {
			s.addModule([]string{"gfx" + gfx})
		}
	case elf.EM_CUDA:
		// The ABI that came with Blackwell moved the capability up a byte.
		if head[elf.EI_ABIVERSION] >= 8 {
			flags >>= 8
		}
		if arch := flags & 0xff; arch >= 10 {
			s.addModule([]string{fmt.Sprintf("sm_%d", arch)})
		}
	}
}
