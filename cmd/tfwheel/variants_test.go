//go:build linux && long

package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

func TestSampleWithCUDA(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cuobjdump := filepath.Join(testtools.CUDA(t), "bin", "cuobjdump")
	o := u.run(0, "build", "--sample", "--cuda", testtools.CUDA(t), "--cudnn", testtools.CuDNN(t).Path, "--capabilities", "7.5,9.0", u.write("flags.toml", `
compiler.cxx_flags = ['-DSAMPLE_NOTE="seen"']
verify.commands = [{ run = "python -c 'import tensorflow as tf; print(tf.sysconfig.note, tf.sysconfig.cuda_note)'", expect = "seen seen" }]
`))
	u.wantChecks(o, verify.Passed, "cuda-build", "import-without-gpu", "command")
	u.wantChecks(o, verify.Skipped, "gpu")

	packed, err := zip.OpenReader(o.Wheels[0].Path)
	u.must(err)
	defer packed.Close()
	libraries, _ := fs.Glob(packed, "tensorflow/*.so")
	library, err := fs.ReadFile(packed, libraries[0])
	u.must(err)
	listing, err := exec.Command(cuobjdump, "--list-elf", u.write("native.so", string(library))).CombinedOutput()
	u.must(err)
	if targets := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`sm_\d+`).FindAllString(string(listing), -1)))); !slices.Equal(targets, []string{"sm_75", "sm_90"}) {
		t.Errorf("cuobjdump finds %v", targets)
	}

	// nvidia-smi shows a card that CUDA cannot open, as when a library or a permission is missing.
	smi := u.write("bin/nvidia-smi", "#!/bin/sh\necho 'NVIDIA H100, 550.54.14, 9.0'\n")
	u.env = append(u.env, "PATH="+filepath.Dir(smi)+":"+os.Getenv("PATH"))
	ignored := u.run(1, "verify", o.Wheels[0].Path)
	u.wantChecks(ignored, verify.Failed, "gpu")
	u.wantFinding(ignored, finding.GPUIgnored, "")
}

func TestSampleWithOldPythonAndGlibc(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	python := testtools.Install(t, toolchains.Request{Kind: toolchains.Python, Version: "2.7"})
	testtools.Install(t, toolchains.Request{Kind: toolchains.GCC, Version: "9", Glibc: "2.17"})
	o := u.run(0, "build", "--sample", "--python", python.Path, u.write("old.toml", "compiler.glibc = 2.17"))
	info, err := wheel.Inspect(o.Wheels[0].Path)
	u.must(err)
	if !strings.HasPrefix(info.Tags[0], "cp27-cp27mu-linux") || !version.AtMost(info.Glibc, "2.17") {
		t.Errorf("the wheel has the tags %v, and needs glibc %s", info.Tags, info.Glibc)
	}
}

// TestSourceArchive has what a fork's archive from Windows does: CRLF and no execute bits.
func TestSourceArchive(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.must(sample.Write(filepath.Join(u.dir, "sample")))
	var packed bytes.Buffer
	out, project := zip.NewWriter(&packed), os.DirFS(filepath.Join(u.dir, "sample", "project"))
	u.must(fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, _ := fs.ReadFile(project, name)
		member, err := out.Create("fork-main/" + name)
		if err == nil {
			_, err = member.Write(bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")))
		}
		return err
	}))
	u.must(out.Close())
	u.write("fork.zip", packed.String())
	u.must(archive.Unpack(t.Context(), filepath.Join(u.dir, "sample", "mirror", "stride-1.0.tar"), filepath.Join(u.dir, "own")))
	u.write("greet.patch", "--- /dev/null\n+++ b/tensorflow/greet.py\n@@ -0,0 +1 @@\n+print('patched in')\n")
	u.write("tfwheel.toml", `patches = ["greet.patch"]
source.url = "fork.zip"
verify.commands = [{ run = "python -c 'import tensorflow.greet'", expect = "patched in" }]
override = [{ name = "stride", path = "own/stride-1.0" }]
`)
	o := u.run(0, "build")
	u.wantFinding(o, finding.CRLF, "")
	u.wantChecks(o, verify.Passed, "matmul", "command")
	if name := filepath.Base(o.Wheels[0].Path); !strings.Contains(name, "-linux_") {
		t.Errorf("the wheel is %s", name)
	}
}
