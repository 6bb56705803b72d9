package native

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"path"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

var elfArchs = map[elf.Machine]string{
	elf.EM_X86_64: "amd64", elf.EM_386: "386", elf.EM_AARCH64: "arm64", elf.EM_ARM: "arm",
	elf.EM_PPC64: "ppc64le", elf.EM_S390: "s390x", elf.EM_RISCV: "riscv64", elf.EM_LOONGARCH: "loong64",
}

// readELF follows the program headers, as the loader does, so stripped sections don't matter.
func readELF(f *file) (*Binary, error) {
	header, err := f.elfHeader()
	if err != nil {
		return nil, err
	}
	kind, machine := elf.Type(header.Type), elf.Machine(header.Machine)
	if kind != elf.ET_DYN && kind != elf.ET_EXEC || machine == elf.EM_CUDA || machine == elf.EM_AMDGPU {
		return nil, nil
	}
	b := &Binary{Format: "elf", Archs: []string{archName(elfArchs, machine)}, Links: []string{}}
	if machine == elf.EM_PPC64 && f.order == binary.BigEndian {
		b.Archs[0] = "ppc64"
	}
	wide := elf.Class(header.Ident[elf.EI_CLASS]) == elf.ELFCLASS64
	loads, dynamic, err := f.elfSegments(header, wide)
	if err != nil || dynamic.size == 0 {
		return b, err
	}
	tags, err := f.elfDynamic(dynamic, wide)
	if err != nil || len(tags[elf.DT_STRTAB]) == 0 {
		return b, err
	}
	names, err := offsetOf(tags[elf.DT_STRTAB][0], loads)
	if err != nil {
		return nil, err
	}
	for _, at := range tags[elf.DT_NEEDED] {
		name, err := f.name(names + at)
		if err != nil {
			return nil, err
		}
		b.Links = append(b.Links, path.Base(name))
	}
	for _, at := range tags[elf.DT_SONAME] {
		if b.SOName, err = f.name(names + at); err != nil {
			return nil, err
		}
	}
	if len(tags[elf.DT_VERNEED]) == 0 {
		return b, nil
	}
	needs, err := offsetOf(tags[elf.DT_VERNEED][0], loads)
	if err != nil {
		return nil, err
	}
	return b, f.elfVersions(b, needs, names)
}

// elfHeader widens a 32-bit header, so that one path reads both.
func (f *file) elfHeader() (header elf.Header64, err error) {
	if err := f.decode(0, &header.Ident); err != nil {
		return header, err
	}
	if elf.Data(header.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		f.order = binary.BigEndian
	}
	switch elf.Class(header.Ident[elf.EI_CLASS]) {
	case elf.ELFCLASS64:
		err = f.decode(0, &header)
	case elf.ELFCLASS32:
		var h elf.Header32
		err = f.decode(0, &h)
		header = elf.Header64{Ident: h.Ident, Type: h.Type, Machine: h.Machine, Phoff: uint64(h.Phoff), Phentsize: h.Phentsize, Phnum: h.Phnum}
	default:
		err = errors.New("its ELF class is neither 32 nor 64 bits")
	}
	return header, err
}

func (f *file) elfSegments(header elf.Header64, wide bool) (loads []segment, dynamic segment, err error) {
	for i := range uint64(header.Phnum) {
		at := header.Phoff + i*uint64(header.Phentsize)
		var p elf.Prog64
		if wide {
			err = f.decode(at, &p)
		} else {
			var narrow elf.Prog32
			err = f.decode(at, &narrow)
			p = elf.Prog64{Type: narrow.Type, Off: uint64(narrow.Off), Vaddr: uint64(narrow.Vaddr), Filesz: uint64(narrow.Filesz)}
		}
		if err != nil {
			return nil, dynamic, err
		}
		switch s := (segment{p.Vaddr, p.Off, p.Filesz}); elf.ProgType(p.Type) {
		case elf.PT_LOAD:
			if s.size > 0 && (s.offset > f.size || s.size > f.size-s.offset) {
				return nil, dynamic, errors.New("a segment runs past the end of the file")
			}
			loads = append(loads, s)
		case elf.PT_DYNAMIC:
			dynamic = s
		}
	}
	return loads, dynamic, nil
}

func (f *file) elfDynamic(dynamic segment, wide bool) (map[elf.DynTag][]uint64, error) {
	word, size := func(b []byte) uint64 { return uint64(f.order.Uint32(b)) }, 4
	if wide {
		word, size = f.order.Uint64, 8
	}
	data, err := f.bytes(dynamic.offset, min(dynamic.size, 16*maxEntries))
	tags := map[elf.DynTag][]uint64{}
	for ; len(data) >= 2*size && word(data) != 0; data = data[2*size:] {
		tag := elf.DynTag(word(data))
		tags[tag] = append(tags[tag], word(data[size:]))
	}
	return tags, err
}

// elfVersions walks the chain of libraries, and each one's chain of symbol versions.
func (f *file) elfVersions(b *Binary, at, names uint64) error {
	for {
		var library struct {
			Version, Count    uint16
			File, First, Next uint32
		}
		if err := f.decode(at, &library); err != nil {
			return err
		}
		versionAt := at + uint64(library.First)
		for range library.Count {
			var need struct{ Hash, Flags, Name, Next uint32 }
			if err := f.decode(versionAt, &need); err != nil {
				return err
			}
			name, err := f.name(names + uint64(need.Name))
			if err != nil {
				return err
			}
			b.needSymbolVersion(name)
			versionAt += uint64(need.Next)
		}
		if library.Next == 0 {
			return nil
		}
		at += uint64(library.Next)
	}
}

func (b *Binary) needSymbolVersion(name string) {
	if name == "GLIBC_ABI_DT_RELR" { // Packed relocations came with this release.
		name = "GLIBC_2.36"
	}
	family, number, _ := strings.Cut(name, "_")
	if number == "" || strings.Trim(number, "0123456789.") != "" {
		return
	}
	switch family {
	case "GLIBC":
		b.Glibc = Newer(b.Glibc, number)
	case "GLIBCXX":
		b.Libstdcxx = Newer(b.Libstdcxx, number)
	}
}

// Newer returns the later of two dotted versions, either of which may be "".
func Newer(a, b string) string {
	if a == "" || b != "" && version.Compare(b, a) > 0 {
		return b
	}
	return a
}
