package native

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"testing"
)

func pack(order binary.ByteOrder, values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, order, value)
	}
	return data
}

// samples are the forms that the compilers in the wheel package's tests do not make.
func samples() map[string][]byte {
	le := binary.LittleEndian
	const dynamic, needs, names = 52 + 2*32, 52 + 2*32 + 32, 52 + 2*32 + 32 + 32
	bigEndian32 := pack(binary.BigEndian,
		elf.Header32{Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 2}, Type: 3, Machine: uint16(elf.EM_ARM), Phoff: 52, Phentsize: 32, Phnum: 2},
		elf.Prog32{Type: uint32(elf.PT_LOAD), Vaddr: 0x1000, Filesz: names + 24}, elf.Prog32{Type: uint32(elf.PT_DYNAMIC), Off: dynamic, Filesz: 32},
		[]elf.Dyn32{{Tag: int32(elf.DT_NEEDED)}, {Tag: int32(elf.DT_STRTAB), Val: 0x1000 + names}, {Tag: int32(elf.DT_VERNEED), Val: 0x1000 + needs}, {}},
		[]uint16{1, 1}, []uint32{0, 16, 0}, []uint32{0, 0, 10, 0}, []byte("libc.so.6\x00GLIBC_2.28\x00\x00\x00\x00"))
	weakDylib := pack(le, macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuAmd64, Type: macho.TypeDylib, Ncmd: 2}, uint32(0),
		[]uint32{loadMinimumMacOS, 16, 10<<16 | 14<<8, 0}, []uint32{loadWeak, 48, 24, 0, 0, 0}, []byte("@rpath/libcuda.dylib\x00\x00\x00\x00"))
	const section = 64 + 24 + 224 + 40
	optional := pe.OptionalHeader32{Magic: 0x10b, NumberOfRvaAndSizes: 16}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress = 0x1000
	delayed32 := pack(le, []byte("MZ"), [58]byte{}, uint32(64), []byte("PE\x00\x00"),
		pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_I386, NumberOfSections: 1, SizeOfOptionalHeader: 224}, optional,
		pe.SectionHeader32{VirtualAddress: 0x1000, PointerToRawData: section, SizeOfRawData: 75},
		[16]uint32{1, 0x1000 + 64}, []byte("nvcuda.dll\x00"))
	return map[string][]byte{
		"&{elf [arm]  [libc.so.6] [] 2.28  }":           bigEndian32,
		"&{mach-o [amd64]  [] [libcuda.dylib]   10.14}": weakDylib,
		"&{pe [386]  [] [nvcuda.dll]   }":               delayed32,
	}
}

func TestRead(t *testing.T) {
	for want, data := range samples() {
		if got, err := Read(bytes.NewReader(data), int64(len(data))); err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
		if _, err := Read(bytes.NewReader(data), int64(len(data)-8)); err == nil {
			t.Errorf("%s is accepted without its end", want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if b, err := Read(bytes.NewReader(data), int64(len(data))); err == nil && b != nil && (b.OS() == "" || len(b.Archs) == 0 || b.Links == nil) {
			t.Errorf("incomplete: %#v", b)
		}
	})
}
