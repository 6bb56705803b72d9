//go:build linux && long

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/build/spec"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestABundleHoldsWhatTheBuildAndItsChecksNeedAndNoSecret(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.must(sample.Write(u.dir))
	project := filepath.Join(u.dir, "project")
	u.write("project/.gitignore", ".env\nmatmul.h\ndist\n")
	u.write("project/checks/note.py", "import words\nprint(words.note())\n")
	u.write("project/checks/words.py", "import tensorflow as tf\nnote = lambda: 'the note is ' + tf.sysconfig.note\n")
	u.commitAll(project, "first")
	u.write("project/.env", "PASSWORD=hunter2")

	stride := filepath.Join(u.dir, "mirror", "stride-1.0.tar")
	signed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("token") != "hunter2" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, stride)
	}))
	defer signed.Close()
	u.write("project/tfwheel.toml", fmt.Sprintf(`source.url = "."
configure.MY_TOKEN = "hunter2"
compiler.cxx_flags = ['-DMAX_TOKEN=512', '-DSAMPLE_NOTE="kept"']
override = [{ name = "stride", url = "%s/stride.tar?token=hunter2", sha256 = %q }]
verify.commands = [{ run = 'python "$TFWHEEL_RECIPE_DIR/checks/note.py"', expect = "the note is kept" }]
`, signed.URL, store.Digest([]byte(u.read(stride)))))

	file := filepath.Join(u.dir, "tf.bundle")
	created := u.run(0, "bundle", "create", "--bundle", file, "project/tfwheel.toml")
	u.wantFinding(created, finding.LockMismatch, "MY_TOKEN")
	if !strings.Contains(created.printed, "which git ignores and it needs: tensorflow/core/matmul.h") {
		t.Errorf("the ignored header is not named:\n%s", created.printed)
	}
	const search = `mkdir unpacked; tar xf "$0" -C unpacked; zcat -f unpacked/manifest.json unpacked/blobs/* dist/*.json dist/*.log | grep -ac hunter2`
	found := exec.Command("sh", "-c", search, file)
	found.Dir = u.dir
	if count, _ := found.Output(); string(count) != "0\n" {
		t.Errorf("the secret is in the bundle or beside the wheel: %s", count)
	}

	other := newUser(t)
	other.wantFinding(other.run(1, "build", "--bundle", file), finding.LockMismatch, "configure.MY_TOKEN")
	other.env = append(other.env, "MY_TOKEN=hunter2")
	var arguments strings.Builder
	cmd := other.command("build", "--bundle", file)
	var watching sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	watching.Go(func() {
		for ctx.Err() == nil {
			listed, _ := exec.Command("sh", "-c", "cat /proc/[0-9]*/cmdline").Output()
			for word := range strings.SplitSeq(string(listed), "\x00") {
				if strings.Contains(word, "MY_TOKEN=") {
					arguments.WriteString(word + "\n")
				}
			}
			time.Sleep(500 * time.Millisecond)
		}
	})
	built := other.finish(0, cmd, func() {})
	stop()
	watching.Wait()
	other.wantChecks(built, verify.Passed, "command")
	if built.Wheels[0].SHA256 != created.Wheels[0].SHA256 || arguments.Len() > 0 {
		t.Errorf("the bundle gives the wheel %s, and the first machine %s; ps showed %q", built.Wheels[0].SHA256, created.Wheels[0].SHA256, &arguments)
	}
	if rc := u.read(other.inCache("slots/*/tree/" + spec.RCFile)[0]); !strings.Contains(rc, "-DMAX_TOKEN=512") {
		t.Errorf("the bundle builds with\n%s", rc)
	}
}
