package gpucode

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
)

func pack(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, le, value)
	}
	return data
}

func fatEntry(kind uint16, arch uint32, flags uint64, payload []byte) []byte {
	return pack(kind, uint16(0x101), uint32(64), uint64(len(payload)), [12]byte{}, arch, [8]byte{}, flags, [16]byte{}, payload)
}

func fat(entries ...[]byte) []byte {
	body := slices.Concat(entries...)
	return pack(uint32(0xba55ed50), uint16(1), uint16(16), uint64(len(body)), body)
}

func object(machine uint16, abi uint8, flags uint32) []byte {
	return pack([]byte("\x7fELF\x02\x01\x01\x00"), abi, [9]byte{}, machine, [28]byte{}, flags, uint16(64), [10]byte{})
}

// hipBundle holds an empty host entry, and a gfx900 object for each id, which must not be counted again.
func hipBundle(ids ...string) []byte {
	table := pack([]byte(bundleMagic), uint64(len(ids)+1), uint64(512), uint64(0), uint64(4), []byte("host"))
	for _, id := range ids {
		table = pack(table, uint64(512), uint64(64), uint64(len(id)), []byte(id))
	}
	return pack(table, make([]byte, 512-len(table)), object(224, 2, 0x2c))
}

func samples() map[string][]byte {
	bundle := hipBundle("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", "hip-amdgcn-amd-amdhsa-gfx10-3-generic")
	var zlibbed bytes.Buffer
	w := zlib.NewWriter(&zlibbed)
	_, _ = w.Write(hipBundle("hipv4-amdgcn-amd-amdhsa--gfx942"))
	_ = w.Close()
	encoder, _ := zstd.NewWriter(nil)
	zstdded := encoder.EncodeAll(hipBundle("hipv4-amdgcn-amd-amdhsa--gfx1201"), nil)
	return map[string][]byte{
		"compute_90 sm_100f sm_80": fat(fatEntry(2, 80, 0, object(190, 7, 35)), fatEntry(1, 90, 0, nil), fatEntry(2, 100, flagFamily, nil), fatEntry(8, 70, 0, nil)),
		"sm_120":                   object(190, 8, 120<<8),
		"gfx906":                   object(224, 2, 0x52f),
		"gfx10-3-generic gfx90a":   bundle,
		"gfx942":                   pack([]byte("CCOB"), uint16(2), uint16(0), uint32(24+zlibbed.Len()), [12]byte{}, zlibbed.Bytes()),
		"gfx1201":                  pack([]byte("CCOB"), uint16(3), uint16(1), uint64(32+len(zstdded)), [16]byte{}, zstdded),
	}
}

func TestScanFindsEachContainerAtAnyOffset(t *testing.T) {
	for want, sample := range samples() {
		for _, before := range []int{0, 1, windowSize - 70, windowSize - 20, windowSize - 2, windowSize} {
			data := slices.Concat(bytes.Repeat([]byte{0xed}, before), sample, sample)
			code, err := Scan(bytes.NewReader(data))
			if err != nil || !maps.Equal(code.Modules, map[string]int{want: 2}) {
				t.Errorf("%s after %d bytes: %v, %v", want, before, code.Modules, err)
			}
		}
	}
}

func TestScanPassesOverLookalikes(t *testing.T) {
	text := "\x50\xed\x55\xba code " + bundleMagic + " CCOB \x7fELF \x00libcustom.so\x00 no libcudart.so.12\x00" + strings.Repeat(" ", 99) + "\x00libcudnn.so.9\x00"
	code, err := Scan(strings.NewReader(text))
	if err != nil || len(code.Modules) > 0 || !slices.Equal(code.Libraries, []string{"libcudnn.so.9"}) {
		t.Errorf("got %v, %v", code, err)
	}
}

func TestSupports(t *testing.T) {
	for pair, want := range map[string]Support{
		"sm_80 sm_89": Native, "sm_86 sm_80": None, "sm_75 sm_80": None, "sm_80 sm_87": None, "sm_87 sm_87": Native,
		"compute_75 sm_120": JIT, "compute_90 sm_89": None, "sm_90a sm_90": Native, "compute_90a sm_100": None,
		"sm_100f sm_103": Native, "compute_100f sm_120": None, "gfx906 gfx908": None, "gfx9-generic gfx906": Native, "gfx906 sm_90": None,
	} {
		if target, gpu, _ := strings.Cut(pair, " "); Supports([]string{target}, gpu) != want {
			t.Errorf("%s on %s: want %v", target, gpu, want)
		}
	}
}

// FuzzScan also checks that how the bytes arrive changes nothing.
func FuzzScan(f *testing.F) {
	for _, sample := range samples() {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var found [2]Code
		for i, r := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
			found[i], _ = Scan(r)
		}
		if !maps.Equal(found[0].Modules, found[1].Modules) || !slices.Equal(found[0].Libraries, found[1].Libraries) {
			t.Errorf("at once %v, but byte by byte %v", found[0], found[1])
		}
	})
}
