package relay

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

const wheelName = "tiny-1.0+cpu-py3-none-any.whl"

func tinyWheel(t *testing.T, metadata string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range [][2]string{{"METADATA", metadata}, {"WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n"}} {
		member, err := archive.Create("tiny-1.0+cpu.dist-info/" + file[0])
		must(t, err)
		_, _ = io.WriteString(member, file[1])
	}
	must(t, archive.Close())
	return packed.Bytes()
}

func goodWheel(t *testing.T) []byte {
	return tinyWheel(t, "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0+cpu\n")
}

// serveIndex lists one wheel, whose bytes file gives.
func serveIndex(t *testing.T, fragment string, file func() []byte) *httptest.Server {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/simple/tiny/":
			_, _ = fmt.Fprintf(w, `<!DOCTYPE html><a href="../../files/%s%s">tiny</a>`, wheelName, fragment)
		case "/files/" + wheelName:
			_, _ = w.Write(file())
		default:
			http.NotFound(w, r)
		}
	})
}

// pipDownload runs pip as a tree's hermetic Python does, deaf to its variables.
func pipDownload(t *testing.T, r *Relay, flags ...string) error {
	args := []string{
		"python3", "-m", "pip", "--isolated", "download", "--no-cache-dir", "--disable-pip-version-check", "--retries=0",
		"--index-url", origin + "simple", "--dest", t.TempDir(), "tiny",
	}
	env := proc.BaseEnv().With(r.Env()).With(proc.Env{"PIP_CONFIG_FILE": "/dev/null"})
	return proc.Cmd{Args: append(args, flags...), Env: env}.Run(t.Context())
}

func TestABadAnswerOfAnIndexIsNotKept(t *testing.T) {
	good := goodWheel(t)
	for name, c := range map[string]struct {
		fragment string
		bad      []byte
	}{
		"another wheel than the listed one": {"#sha256=" + store.Digest(good), tinyWheel(t, "Name: other\n")},
		"half a wheel, with no digest":      {"", good[:len(good)/2]},
	} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Int32
			index := serveIndex(t, c.fragment, func() []byte {
				if asked.Add(1) == 1 {
					return c.bad
				}
				return good
			})
			s := newStore(t)
			if pipDownload(t, started(t, s, index)) == nil {
				t.Fatal("pip took the bad answer")
			}
			must(t, pipDownload(t, started(t, s, index)))
		})
	}
}

func TestABadAnswerThatIsInTheCacheIsReplaced(t *testing.T) {
	s := newStore(t)
	digest, err := s.Add(store.Bytes([]byte(`{"error": "try again"}`)))
	must(t, err)
	for _, name := range []string{wheelName, "tiny-1.0%2Bcpu-py3-none-any.whl"} {
		must(t, s.Remember(origin+"files/"+name, digest))
	}
	must(t, pipDownload(t, started(t, s, serveIndex(t, "", func() []byte { return goodWheel(t) }))))
}

func TestPipOutwaitsItsOwnTimeout(t *testing.T) {
	usual := heartbeat
	heartbeat = 50 * time.Millisecond
	t.Cleanup(func() { heartbeat = usual })
	slow := serveIndex(t, "", func() []byte {
		time.Sleep(3 * time.Second)
		return goodWheel(t)
	})
	must(t, pipDownload(t, started(t, newStore(t), slow), "--timeout=2"))
}
