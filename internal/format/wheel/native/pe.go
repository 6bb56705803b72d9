package native

import (
	"debug/pe"
	"errors"
)

var peArchs = map[uint16]string{
	pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_I386: "386", pe.IMAGE_FILE_MACHINE_ARM64: "arm64",
}

func readPE(f *file) (*Binary, error) {
	var start uint32
	if err := f.decode(0x3c, &start); err != nil {
		return nil, err
	}
	var header struct {
		Signature [4]byte
		pe.FileHeader
	}
	// Two letters are a weak sign: text may start with MZ as well.
	if f.decode(uint64(start), &header) != nil || string(header.Signature[:]) != "PE\x00\x00" {
		return nil, nil
	}
	optional := uint64(start) + 24
	directories, err := f.peDirectories(optional)
	if err != nil {
		return nil, err
	}
	var sections []segment
	for i := range uint64(header.NumberOfSections) {
		var s pe.SectionHeader32
		if err := f.decode(optional+uint64(header.SizeOfOptionalHeader)+40*i, &s); err != nil {
			return nil, err
		}
		if uint64(s.PointerToRawData)+uint64(s.SizeOfRawData) > f.size {
			return nil, errors.New("a section runs past the end of the file")
		}
		sections = append(sections, segment{uint64(s.VirtualAddress), uint64(s.PointerToRawData), uint64(s.SizeOfRawData)})
	}
	b := &Binary{Format: "pe", Archs: []string{archName(peArchs, header.Machine)}}
	if b.Links, err = f.peImports(directories[pe.IMAGE_DIRECTORY_ENTRY_IMPORT], sections, 20, 12); err != nil {
		return nil, err
	}
	b.Delayed, err = f.peImports(directories[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT], sections, 32, 4)
	return b, err
}

func (f *file) peDirectories(at uint64) (directories [16]pe.DataDirectory, err error) {
	var wide pe.OptionalHeader64
	if err := f.decode(at, &wide); err != nil {
		return directories, err
	}
	directories, count := wide.DataDirectory, wide.NumberOfRvaAndSizes
	if wide.Magic != 0x20b {
		var narrow pe.OptionalHeader32
		err = f.decode(at, &narrow)
		directories, count = narrow.DataDirectory, narrow.NumberOfRvaAndSizes
	}
	clear(directories[min(count, 16):])
	return directories, err
}

// peImports lists the DLLs of a table whose entries hold a name's address at nameField.
func (f *file) peImports(table pe.DataDirectory, sections []segment, entrySize, nameField uint64) ([]string, error) {
	names := []string{}
	if table.VirtualAddress == 0 {
		return names, nil
	}
	at, err := offsetOf(uint64(table.VirtualAddress), sections)
	if err != nil {
		return nil, err
	}
	for ; ; at += entrySize {
		var address uint32
		if err := f.decode(at+nameField, &address); err != nil || address == 0 {
			return names, err
		}
		offset, err := offsetOf(uint64(address), sections)
		if err != nil {
			return nil, err
		}
		name, err := f.name(offset)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
}
