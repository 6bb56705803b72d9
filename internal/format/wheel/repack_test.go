package wheel

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func repacked(t testing.TB, src string, o RepackOptions) string {
	t.Helper()
	path, err := Repack(src, t.TempDir(), o)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "files left", len(must(os.ReadDir(filepath.Dir(path)))), 1)
	return path
}

func contentOf(path string) (files, []*zip.File) {
	data := must(os.ReadFile(path))
	content, members := files{}, must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File
	for _, member := range members {
		content[member.Name] = string(must(io.ReadAll(must(member.Open()))))
	}
	return content, members
}

// prose is text that compresses about as well as code does.
func prose(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "word%d ", random.IntN(5000))
	}
	return text.String()[:size]
}

func TestRepackGivesAnOldWheelTrueTagsThatPipInstalls(t *testing.T) {
	library := modernLibrary(t)
	src := makeWheel(t, "py2-none-any", files{
		"demo-1.0.data/purelib/demo/_a.so": library, "demo-1.0.data/purelib/demo/__init__.py": "", "demo-1.0.data/scripts/tool": "#!python\n",
		"demo/a, b.txt": "comma", distInfo + "RECORD.jws": "stale",
	})
	path := repacked(t, src, RepackOptions{Name: "My-Demo", Version: "1.0+cuda-12", Python: "py3", Platform: "linux_x86_64"})
	same(t, "file name", filepath.Base(path), "my_demo-1.0+cuda.12-py3-none-linux_x86_64.whl")
	const renamed = "my_demo-1.0+cuda.12"
	content, members := contentOf(path)
	same(t, "WHEEL", content[renamed+".dist-info/WHEEL"], "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n")
	same(t, "METADATA", content[renamed+".dist-info/METADATA"], "Metadata-Version: 2.1\nName: My-Demo\nVersion: 1.0+cuda-12\n\nName: in the description\n")
	same(t, "the library is at the root", content["demo/_a.so"] == library, true)
	same(t, "script", content[renamed+".data/scripts/tool"], "#!python\n")
	same(t, "members", len(members), 7)
	same(t, "RECORD", inspected(t, path).Record.State, "ok")
	target := t.TempDir()
	run(t, target, "python3", "-m", "pip", "install", "--quiet", "--no-index", "--target", target, path)
	same(t, "installed", string(must(os.ReadFile(filepath.Join(target, "demo", "_a.so")))) == library, true)
}

func TestRepackChangesOnlyUntrueTags(t *testing.T) {
	native, options := files{"a.so": modernLibrary(t)}, RepackOptions{Python: "cp27", ABI: "cp27mu", Platform: "manylinux_2_28_x86_64"}
	for _, c := range []struct {
		content files
		options RepackOptions
		from    string
		want    string
	}{
		{nil, options, "py2.py3-none-any", ""},
		{native, options, linuxTag, ""},
		{native, options, "cp311-cp311-manylinux_2_27_x86_64", ""},
		{native, options, "py2-none-any", "cp27-cp27mu-manylinux_2_28_x86_64"},
		{native, options, "cp311-cp311-manylinux2014_x86_64", "cp311-cp311-manylinux_2_28_x86_64"},
		{native, RepackOptions{Platform: "manylinux1_x86_64"}, "cp311-cp311-manylinux2014_x86_64", linuxTag},
		{native, RepackOptions{}, "cp311-cp311-linux_aarch64", linuxTag},
	} {
		path := repacked(t, makeWheel(t, c.from, c.content), c.options)
		same(t, c.from, filepath.Base(path), "demo-1.0-"+cmp.Or(c.want, c.from)+".whl")
	}
}

func TestRepackIsReproducible(t *testing.T) {
	content := withMetadata(linuxTag, files{"large": prose(3*chunkSize + 17), "even": prose(2 * chunkSize), "empty": "", "tool": "x"})
	when := time.Date(2024, 5, 6, 7, 8, 10, 0, time.UTC)
	var outputs []string
	for _, cores := range []int{1, 4} {
		src := writeZip(t, "a.whl", content, func(h *zip.FileHeader) {
			h.Modified, h.Method = time.Now().AddDate(cores, 0, 0), uint16(cores/4)*zip.Deflate
			h.SetMode(0o600 | os.FileMode(cores)&0o004)
			if h.Name == "tool" {
				h.SetMode(0o700)
			}
		})
		before := runtime.GOMAXPROCS(cores)
		outputs = append(outputs, repacked(t, src, RepackOptions{Time: when.In(time.FixedZone("", cores*3600))}))
		runtime.GOMAXPROCS(before)
	}
	outputs = append(outputs, repacked(t, outputs[0], RepackOptions{Time: when}))
	for _, other := range outputs[1:] {
		same(t, "the same bytes", bytes.Equal(must(os.ReadFile(outputs[0])), must(os.ReadFile(other))), true)
	}
	got, members := contentOf(outputs[0])
	for _, member := range members {
		same(t, member.Name+" is unchanged", got[member.Name] == content[member.Name], member.Name != distInfo+"RECORD")
		same(t, member.Name+" is executable", member.Mode() == 0o755, member.Name == "tool")
		same(t, "time", member.Modified.Equal(when), true)
	}
	run(t, ".", "python3", "-m", "zipfile", "-t", outputs[0])
}

func TestRepackRefusesAndLeavesNothing(t *testing.T) {
	good, library := makeWheel(t, linuxTag, nil), modernLibrary(t)
	for _, c := range []struct {
		src     string
		options RepackOptions
		want    finding.ID
	}{
		{restated(t, func(h *zip.FileHeader) { h.CRC32++ }), RepackOptions{}, finding.WheelInvalid},
		{makeWheel(t, linuxTag, files{"a.so": library[:5000]}), RepackOptions{}, finding.WheelInvalid},
		{good, RepackOptions{Name: "../demo"}, finding.RecipeInvalid},
		{good, RepackOptions{Version: "1.0-nightly build"}, finding.RecipeInvalid},
		{makeWheel(t, "py2-none-any", files{"a.so": library}), RepackOptions{ABI: "a/b"}, finding.WheelTag},
		{makeWheel(t, linuxTag, files{"a.so": library, "demo-1.0.data/purelib/a.so": library}), RepackOptions{}, finding.WheelInvalid},
	} {
		dest := t.TempDir()
		_, err := Repack(c.src, dest, c.options)
		same(t, fmt.Sprint(err), finding.From(err).Has(c.want), true)
		same(t, "files left", len(must(os.ReadDir(dest))), 0)
	}
}

// benchmarkWheel is the wheel that BENCH_WHEEL names, or a made-up one of 64 MiB.
func benchmarkWheel(b *testing.B) string {
	path := os.Getenv("BENCH_WHEEL")
	if path == "" {
		path = makeWheel(b, linuxTag, files{"a.so": modernLibrary(b) + prose(64<<20)})
	}
	b.SetBytes(int64(inspected(b, path).Unpacked))
	return path
}

func BenchmarkInspect(b *testing.B) {
	for path := benchmarkWheel(b); b.Loop(); {
		inspected(b, path)
	}
}

// BenchmarkRepack needs the program `wheel` on PATH. That starts from unpacked files, and so has less to do.
func BenchmarkRepack(b *testing.B) {
	path, unpacked, packed := benchmarkWheel(b), b.TempDir(), b.TempDir()
	only := func(dir string) string { return filepath.Join(dir, must(os.ReadDir(dir))[0].Name()) }
	size := func(path string) float64 { return float64(must(os.Stat(path)).Size()) }
	must(exec.Command("wheel", "unpack", "--dest", unpacked, path).Output())
	for b.Loop() {
		start := time.Now()
		ours := size(repacked(b, path, RepackOptions{}))
		between := time.Now()
		must(exec.Command("wheel", "pack", "--dest-dir", packed, only(unpacked)).Output())
		b.ReportMetric(between.Sub(start).Seconds(), "s")
		b.ReportMetric(time.Since(between).Seconds()/between.Sub(start).Seconds(), "×speed")
		b.ReportMetric(ours/size(only(packed)), "×size")
	}
}
