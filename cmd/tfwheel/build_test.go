//go:build linux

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
	"syscall"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

type steps = map[string]report.Status

const trainer = "//tensorflow/cc:tutorials_example_trainer"

func TestSample(t *testing.T) {
	t.Parallel()
	owner := newUser(t)
	first := owner.run(0, "build", "--sample")
	built := first.Wheels[0]
	compileLog := owner.read(first.Builds[0].Log)

	t.Run("becomes a tested wheel with true tags", func(t *testing.T) {
		u := owner.in(t)
		u.wantSteps(first, steps{"configure": report.Ran, "bazel": report.Ran, "package": report.Ran, "verify": report.Ran})
		u.wantChecks(first, verify.Passed, "contents", "install", "pip-check", "import", "version", "matmul", "training", "command")
		u.wantChecks(first, verify.Skipped, "gpu", "cuda-build")
		u.wantFinding(first, finding.RunfilesLayout, "tensorflow")
		if digest, _ := store.FileDigest(built.Path); digest != built.SHA256 || !regexp.MustCompile(`-cp3\d+-cp3\d+-linux_\w+\.whl$`).MatchString(built.Path) {
			t.Errorf("the wheel is %s with digest %s, and is reported with %s", built.Path, digest, built.SHA256)
		}
		if !regexp.MustCompile(`Bazel's output goes to \S+/build\.log\n`).MatchString(first.printed) {
			t.Errorf("the running build does not say where its log is:\n%s", first.printed)
		}
		locked, err := lock.Read(built.Lock)
		u.must(err)
		if locked.Digest("https://downloads.sample.invalid/stride-1.0.tar") == "" || strings.Contains(u.read(built.Lock), u.cache) {
			t.Errorf("the lock must have the download under its own address, and no path:\n%s", u.read(built.Lock))
		}
	})

	t.Run("is built again offline and locked, with nothing redone but the checks", func(t *testing.T) {
		u := owner.in(t)
		again := u.finish(0, u.isolated(u.command("build", "--sample", "--offline", "--locked")), func() {})
		u.wantSteps(again, steps{"edit": report.Cached, "configure": report.Cached, "bazel": report.Cached, "package": report.Cached, "verify": report.Ran})
		if again.Wheels[0].SHA256 != built.SHA256 {
			t.Error("the wheel changed")
		}
		if log := u.read(again.Builds[0].Log); !strings.Contains(log, "Requirement already satisfied: numpy") {
			t.Errorf("NumPy was not installed while Bazel ran:\n%s", log)
		}
		if u.read(first.Builds[0].Log) != compileLog {
			t.Error("the log of the build that compiled the wheel is gone")
		}
	})

	t.Run("goes through a bundle to an empty cache with no network", func(t *testing.T) {
		u := owner.in(t)
		file := filepath.Join(u.dir, "sample.bundle")
		u.run(0, "bundle", "create", "--sample", "--bundle", file)
		u.run(0, "bundle", "check", file)
		other := newUserWithEmptyCache(t)
		offline := other.finish(0, other.isolated(other.command("build", "--bundle", file)), func() {})
		other.wantChecks(offline, verify.Passed, "install", "matmul", "command")
		if got, want := u.read(offline.Wheels[0].Lock), u.read(built.Lock); got != want {
			t.Errorf("the lock is\n%s\nand online it is\n%s", got, want)
		}
		if offline.Wheels[0].SHA256 != built.SHA256 {
			t.Error("the two caches gave different wheels")
		}

		damaged, err := os.OpenFile(file, os.O_RDWR, 0)
		u.must(err)
		defer damaged.Close()
		flipped := []byte{0}
		_, _ = damaged.ReadAt(flipped, 1<<20)
		_, err = damaged.WriteAt([]byte{^flipped[0]}, 1<<20)
		u.must(err)
		u.wantFinding(u.run(1, "bundle", "check", file), finding.BundleInvalid, "")
		u.wantFinding(newUserWithEmptyCache(t).run(1, "build", "--bundle", file), finding.BundleInvalid, "")
	})

	t.Run("verify", func(t *testing.T) { testVerify(owner.in(t), built.Path) })

	t.Run("says what differs from the lock", func(t *testing.T) {
		u := owner.in(t)
		o := u.run(1, "build", "--sample", "--locked", u.write("flags.toml", `compiler.cxx_flags = ["-DNEW"]`))
		u.wantFinding(o, finding.LockMismatch, "cxx_flags is -DNEW, and the lock has none")
		u.wantSteps(o, steps{"edit": report.Skipped})
		u.wantFinding(u.run(1, "plan", "--sample", "--locked", "--cuda", "12.4"), finding.LockMismatch, "cuda is 12.4")
	})

	t.Run("takes a recipe's flags, name, tags and checks", func(t *testing.T) {
		u := owner.in(t)
		o := u.run(0, "build", "--sample", "--out", "tuned", u.write("tuned.toml", `
compiler.cxx_flags = ['-DSAMPLE_NOTE="two words"']
wheel = { name = "my_flow", version_suffix = "+tuned.1", manylinux = "auto" }
[verify]
packages = ["python-dateutil"]
bazel_tests = ["//tensorflow/core:matmul_test"]
commands = [{ run = "python -c 'import tensorflow as tf; print(tf.sysconfig.note)'", expect = "two words" }]
`))
		u.wantChecks(o, verify.Passed, "command", "package python-dateutil", "bazel-test")
		if name := filepath.Base(o.Wheels[0].Path); !regexp.MustCompile(`^my_flow-0\.1\.0\+tuned\.1-cp.*manylinux`).MatchString(name) {
			t.Errorf("the wheel is %s", name)
		}
	})

	t.Run("builds from the first release's lock", func(t *testing.T) { testStoredLockBuilds(owner.in(t), built.Lock) })

	t.Run("keeps a wheel that fails a check apart", func(t *testing.T) {
		u := owner.in(t)
		// Only earlier builds have made this program.
		stale := u.write("stale.toml", `verify.commands = "bazel-bin/tensorflow/cc/tutorials_example_trainer"`)
		o := u.run(1, "build", "--sample", "--require-gpu", "--out", "strict", stale)
		u.wantChecks(o, verify.Failed, "gpu", "command")
		if wheels, _ := fs.Glob(os.DirFS(u.dir), "strict/*.whl"); len(wheels)+len(o.Wheels) > 0 || u.read(o.Builds[0].Rejected) == "" {
			t.Errorf("the out folder has %v, and the report %v", wheels, o.Wheels)
		}
	})
}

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

func TestTroubleInBazel(t *testing.T) {
	t.Parallel()
	owner := newUser(t)
	owner.must(sample.Write(owner.dir))
	source := filepath.Join(owner.dir, "project", "tensorflow", "core", "matmul.cc")
	// This compiler does what a file tells it to, once, when it comes to matmul.cc.
	orders := filepath.Join(owner.cache, "orders")
	compiler := filepath.Join(owner.cache, "bin", "gcc")
	owner.must(store.WriteFile(compiler, []byte(`#!/bin/sh
case "$*" in *"-c tensorflow/core/matmul.cc"*) if mv `+orders+` `+orders+`.taken 2>/dev/null; then . `+orders+`.taken; fi ;; esac
exec /usr/bin/gcc "$@"
`), 0o755))
	owner.write("tfwheel.toml", strings.Replace(owner.read(filepath.Join(owner.dir, "tfwheel.toml")), "[bazel]", "[compiler]\npath = '"+compiler+"'\n[bazel]\njobs = 2", 1))
	order := func(u *user, script string) {
		_ = os.Remove(orders + ".taken")
		u.must(os.WriteFile(orders, []byte(script), 0o644))
		u.write("project/tensorflow/core/matmul.cc", u.read(source)+"// "+u.Name()+"\n")
	}

	t.Run("a compiler killed for memory halves the jobs", func(t *testing.T) {
		u := owner.in(t)
		order(u, "echo 'gcc: fatal error: Killed signal terminated program cc1plus' >&2; exit 1")
		u.wantFinding(u.run(0, "build", "--target", trainer), finding.OutOfMemory, "went on with 1")
	})

	for name, stop := range map[string]struct {
		signal syscall.Signal
		status int
	}{"Ctrl-C": {syscall.SIGINT, 130}, "kill -9": {syscall.SIGKILL, -1}} {
		t.Run(name+" leaves no process, and the next run goes on", func(t *testing.T) {
			u := owner.in(t)
			order(u, "sleep 600")
			cmd := u.command("build", "--target", trainer)
			u.finish(stop.status, cmd, func() {
				for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
					if _, err := os.Stat(orders + ".taken"); err == nil {
						break
					}
				}
				u.must(cmd.Process.Signal(stop.signal))
			})
			for deadline := time.Now().Add(time.Minute); stop.signal == syscall.SIGKILL && time.Now().Before(deadline) && len(u.processes()) > 0; {
				// The watchdog ends Bazel's server just after the kill.
				time.Sleep(100 * time.Millisecond)
			}
			u.wantNoProcess()
			u.wantSteps(u.run(0, "build", "--target", trainer), steps{"configure": report.Cached, "bazel": report.Ran, "package": report.Skipped})
			u.wantNoProcess()
		})
	}

	t.Run("a compile error shows its line", func(t *testing.T) {
		u := owner.in(t)
		u.write("project/tensorflow/core/matmul.cc", u.read(source)+"int broken = no_such_name;\n")
		o := u.run(1, "build", "--target", trainer)
		u.wantFinding(o, finding.BuildFailed, "no_such_name")
		if !strings.Contains(u.read(o.Builds[0].Log), "no_such_name") {
			t.Error("the log lacks the error")
		}
	})

	t.Run("an unknown question is quoted", func(t *testing.T) {
		u := owner.in(t)
		script := u.read(filepath.Join(u.dir, "project", "configure"))
		u.write("project/configure", strings.Replace(script, "\n", "\nwhile [ \"$TF_NEED_TEA\" == \"\" ]; do\n  read -p \"Do you take tea? [y/N] \" INPUT\ndone\n", 1))
		o := u.run(1, "build")
		u.wantFinding(o, finding.ConfigureUnanswered, `"Do you take tea? [y/N]"`)
		u.wantSteps(o, steps{"configure": report.Failed})
	})
}
