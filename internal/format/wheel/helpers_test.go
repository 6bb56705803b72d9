package wheel

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

type files = map[string]string

const (
	linuxTag = "cp311-cp311-linux_x86_64"
	distInfo = "demo-1.0.dist-info/"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withMetadata adds the .dist-info files that content does not hold already.
func withMetadata(tag string, content files) files {
	all := files{
		distInfo + "METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n\nName: in the description\n",
		distInfo + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tag + "\n",
	}
	maps.Copy(all, content)
	if _, given := all[distInfo+"RECORD"]; !given {
		record := distInfo + "RECORD,,\n"
		for name, data := range all {
			sum := sha256.Sum256([]byte(data))
			record += fmt.Sprintf("%q,sha256=%s,%d\n", name, base64.RawURLEncoding.EncodeToString(sum[:]), len(data))
		}
		all[distInfo+"RECORD"] = record
	}
	return all
}

func writeZip(t testing.TB, name string, content files, adjust func(*zip.FileHeader)) string {
	t.Helper()
	file := must(os.Create(filepath.Join(t.TempDir(), name)))
	w := zip.NewWriter(file)
	for name, data := range content { // in a random order
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		if adjust != nil {
			adjust(header)
		}
		must(must(w.CreateHeader(header)).Write([]byte(data)))
	}
	if err := w.Close(); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func makeWheel(t testing.TB, tag string, content files) string {
	t.Helper()
	return writeZip(t, "demo-1.0-"+tag+".whl", withMetadata(tag, content), nil)
}

func inspected(t testing.TB, path string) *Info {
	t.Helper()
	info, err := Inspect(path)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func run(t testing.TB, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
	return string(out)
}

// compile runs a compiler on one source file in dir, and returns what it made.
func compile(t testing.TB, dir, sourceName, source, output string, command ...string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, sourceName), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, dir, slices.Concat(command[:1], []string{"-o", output, sourceName}, command[1:])...)
	return string(must(os.ReadFile(filepath.Join(dir, output))))
}

// modernLibrary calls getrandom, which glibc has had since 2.25.
func modernLibrary(t testing.TB) string {
	t.Helper()
	const source = "#include <sys/random.h>\nlong f(void *p) { return getrandom(p, 1, 0); }"
	return compile(t, t.TempDir(), "a.c", source, "a.so", "gcc", "-shared", "-fPIC")
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func sameList(t testing.TB, what string, got []string, want string) {
	t.Helper()
	same(t, what, strings.Join(got, " "), want)
}

func summary(found finding.List) string {
	var parts []string
	for _, f := range found {
		parts = append(parts, string(f.Severity)+" "+string(f.ID))
	}
	return strings.Join(parts, ", ")
}
