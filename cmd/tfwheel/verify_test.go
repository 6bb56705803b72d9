//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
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
