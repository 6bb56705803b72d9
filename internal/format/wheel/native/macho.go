package native

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"
)

var machoArchs = map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64", macho.Cpu386: "386"}

// The load commands that debug/macho has no name for.
const (
	loadID           = 0xd
	loadWeak         = 0x80000018
	loadReexport     = 0x8000001f
	loadLazy         = 0x20
	loadUpward       = 0x80000023
	loadMinimumMacOS = 0x24
	loadBuildVersion = 0x32
)

func readThinMachO(f *file) (*Binary, error) {
	b := &Binary{Format: "mach-o", Links: []string{}}
	if err := f.machoSlice(b, 0); err != nil || len(b.Archs) == 0 {
		return nil, err
	}
	return b, nil
}

func readUniversal(f *file) (*Binary, error) {
	head, err := f.bytes(4, 4)
	if err != nil {
		return nil, err
	}
	b := &Binary{Format: "mach-o", Links: []string{}}
	for i := range uint64(binary.BigEndian.Uint32(head)) {
		entry, err := f.bytes(8+20*i, 20)
		if err != nil {
			return nil, err
		}
		if err := f.machoSlice(b, uint64(binary.BigEndian.Uint32(entry[8:]))); err != nil {
			return nil, err
		}
	}
	if len(b.Archs) == 0 {
		return nil, nil
	}
	return b, nil
}

// machoSlice adds one architecture's code to b, unless it is an object file or an archive.
func (f *file) machoSlice(b *Binary, start uint64) error {
	var header macho.FileHeader
	if err := f.decode(start, &header); err != nil {
		return err
	}
	if header.Magic&^1 != macho.Magic32 || header.Type == macho.TypeObj {
		return nil
	}
	b.Archs = append(b.Archs, archName(machoArchs, header.Cpu))
	at := start + uint64(binary.Size(header))
	if header.Magic == macho.Magic64 {
		at += 4
	}
	for range header.Ncmd {
		var command struct{ Kind, Size, First, Second uint32 }
		if err := f.decode(at, &command); err != nil {
			return err
		}
		if command.Size < 8 {
			return errors.New("a load command is shorter than its own header")
		}
		switch command.Kind {
		case uint32(macho.LoadCmdDylib), loadReexport, loadUpward, loadWeak, loadLazy, loadID:
			name, err := f.name(at + uint64(command.First))
			if err != nil {
				return err
			}
			b.addDylib(command.Kind, name)
		case loadMinimumMacOS:
			b.needMacOS(command.First)
		case loadBuildVersion:
			b.needMacOS(command.Second)
		}
		at += uint64(command.Size)
	}
	return nil
}

func (b *Binary) addDylib(kind uint32, installName string) {
	name, list := path.Base(installName), &b.Links
	switch kind {
	case loadID:
		b.SOName = name
		return
	case loadWeak, loadLazy:
		list = &b.Delayed
	}
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

func (b *Binary) needMacOS(packed uint32) {
	b.MacOS = Newer(b.MacOS, fmt.Sprintf("%d.%d", packed>>16, packed>>8&0xff))
}
