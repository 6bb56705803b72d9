//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// altered returns a copy of a wheel with its files changed, or dropped where change returns "". Its RECORD is right.
func (u *user) altered(path string, change func(name, content string) string) string {
	u.Helper()
	original, err := zip.OpenReader(path)
	u.must(err)
	defer original.Close()
	var packed bytes.Buffer
	out := zip.NewWriter(&packed)
	for _, file := range original.File {
		content, err := fs.ReadFile(original, file.Name)
		if changed := change(file.Name, string(content)); changed != "" {
			member, createErr := out.Create(file.Name)
			u.must(errors.Join(err, createErr))
			_, _ = member.Write([]byte(changed))
		}
	}
	u.must(out.Close())
	repacked, err := wheel.Repack(u.write("altered/"+filepath.Base(path), packed.String()), u.TempDir(), wheel.RepackOptions{})
	u.must(err)
	return repacked
}

func testVerify(u *user, sampleWheel string) {
	cut := u.run(1, "verify", u.altered(sampleWheel, func(name, content string) string {
		if strings.HasSuffix(name, ".so") {
			return ""
		}
		return content
	}))
	u.wantChecks(cut, verify.Failed, "import")
	u.wantChecks(cut, verify.Skipped, "matmul", "training")
	u.wantFinding(cut, finding.CheckFailed, `"import"`)

	// One check crashes, one hangs, one is wrong and the exit fails; each is put down to itself, and the rest still run.
	sabotage := `
import atexit, os, time
atexit.register(os._exit, 7)
__version__ = "9.9.9"
matmul = lambda a, b: os.abort()
Variable = lambda value: time.sleep(600)
`
	sabotaged := u.run(1, "verify", "--recipe", u.write("quick.toml", "verify.timeout_seconds = 8"), u.altered(sampleWheel, func(name, content string) string {
		if name == "tensorflow/__init__.py" {
			return content + sabotage
		}
		return content
	}))
	u.wantFinding(sabotaged, finding.CheckFailed, `"version" failed: the module says 9.9.9`)
	u.wantFinding(sabotaged, finding.CheckFailed, `"matmul" failed: python: signal: aborted`)
	u.wantFinding(sabotaged, finding.CheckFailed, `"training" failed: it hung for 8s`)
	u.wantFinding(sabotaged, finding.CheckFailed, `"exit" failed: python: exit status 7`)
	u.wantChecks(sabotaged, verify.Skipped, "cuda-build", "gpu", "xla")
}

// TestVerifyReleases runs the checks in graph mode and in eager mode, on TensorFlow's own wheels.
func TestVerifyReleases(t *testing.T) {
	t.Parallel()
	for _, release := range []struct{ version, python string }{{"1.15.0", "3.7"}, {"2.19.0", "3.11"}} {
		t.Run(release.version, func(t *testing.T) {
			u := newUserWithEmptyCache(t)
			python := testtools.Install(t, toolchains.Request{Kind: toolchains.Python, Version: release.python}).Path
			if out, err := exec.Command(python, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", u.dir, "tensorflow-cpu=="+release.version).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			wheels, _ := filepath.Glob(filepath.Join(u.dir, "*.whl"))
			o := u.run(0, "verify", "--python", python, "--bench", wheels[0])
			u.wantChecks(o, verify.Passed, "contents", "pip-check", "import", "version", "matmul", "training", "convolution")
			xla := verify.Skipped
			if release.version > "2" {
				xla = verify.Passed
			}
			u.wantChecks(o, xla, "xla")
			if strings.Count(o.printed, `"step_seconds"`) != 2 {
				t.Errorf("want the timings of two models:\n%s", o.printed)
			}
		})
	}
}
