package bundle

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

var megabytes = flag.Int64("megabytes", 500, "the size of BenchmarkAgainstTar's bundle")

// randomFiles fills a store with ten files of so many bytes in all.
func randomFiles(s *store.Store, size int64) (m Manifest) {
	random := rand.NewChaCha8([32]byte{})
	for i := range 10 {
		digest := must(s.Add(func(w io.Writer) error {
			_, err := io.CopyN(w, random, size/10)
			return err
		}))
		m.Files = append(m.Files, File{Name: fmt.Sprint(i), SHA256: digest})
	}
	return m
}

func TestMemoryDoesNotGrowWithTheBundle(t *testing.T) {
	s, path := newStore(t), filepath.Join(t.TempDir(), "big.bundle")
	m := randomFiles(s, 50<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := Write(t.Context(), path, m, s); err != nil {
		t.Fatal(err)
	}
	must(Import(t.Context(), path, newStore(t)))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 5<<20 {
		t.Errorf("writing and importing 50 MB allocate %d bytes", allocated)
	}
}

// BenchmarkAgainstTar times Write and Check against tar and sha256sum on the same files:
//
//	go test ./internal/format/bundle -run '^$' -bench AgainstTar -benchtime 1x -megabytes 5120
func BenchmarkAgainstTar(b *testing.B) {
	s, path := newStore(b), filepath.Join(b.TempDir(), "big.bundle")
	m := randomFiles(s, *megabytes<<20)
	var ours, theirs time.Duration
	timed := func(total *time.Duration, work func()) {
		// Neither side is to pay for what the other left in the page cache.
		must(exec.Command("sync", "-f", filepath.Dir(path)).Output())
		start := time.Now()
		work()
		*total += time.Since(start)
		if err := os.Remove(path); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		timed(&theirs, func() {
			must(exec.Command("tar", "cf", path, "-C", s.Path(), "blobs").Output())
			must(exec.Command("sha256sum", path).Output())
		})
		timed(&ours, func() {
			if err := Write(b.Context(), path, m, s); err != nil {
				b.Fatal(err)
			}
			must(Check(b.Context(), path))
		})
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(ours.Seconds()/float64(b.N), "bundle-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "tar+sha256sum-s")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ratio")
	b.ReportMetric(float64(memory.Sys)/(1<<20), "MB-from-OS")
}
