//go:build linux && releases

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/command/install"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

func TestReleasedNewestWithSciPy(t *testing.T) {
	u := newUser(t)
	u.wantChecks(u.run(0, "install", "--gpu", "none", "--with", "scipy,matplotlib"), verify.Passed, "pip-check", "training", "xla", "package scipy", "package matplotlib")
}

func TestReleasedOneWithTFLearn(t *testing.T) {
	u := newUser(t)
	u.wantChecks(u.run(0, "install", "1.15", "--gpu", "none", "--with", "tflearn,keras"), verify.Passed, "pip-check", "training", "package tflearn", "package keras")
	u.inEnv("tensorflow-env", true, "Training Step: 2", "-c", `import tflearn
net = tflearn.regression(tflearn.fully_connected(tflearn.input_data([None, 1]), 1), loss="mean_square")
tflearn.DNN(net, tensorboard_dir="logs").fit([[1.0]], [[2.0]], n_epoch=2)`)
}

func TestReleasedIntoCondaWithItsOwnNumPy(t *testing.T) {
	u := newUser(t)
	conda := (&toolchains.Finder{}).Find(t.Context(), toolchains.Conda)[0].Path
	if out, err := exec.Command(conda, "create", "--yes", "--quiet", "--prefix", filepath.Join(u.dir, "env"), "--override-channels", "-c", "conda-forge", "python=3.11", "numpy>=2").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	u.wantFinding(u.run(0, "install", "2.15", "--gpu", "none", "--env", "env"), finding.NumPyTwice, "pip owns NumPy 1.")
}

func TestReleasedChoicesResolveForOtherSystems(t *testing.T) {
	// For another platform pip takes only wheels, and Python 3.6 has this pure Python package only as source.
	built := t.TempDir()
	if out, err := exec.Command("python3", "-m", "pip", "wheel", "--quiet", "--wheel-dir", built, "termcolor==1.1.0").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, line := range []string{
		"macosx_14_0_arm64", "macosx_14_0_arm64 2.15", "macosx_12_0_arm64 2.12", "macosx_12_0_arm64 2.9", "macosx_12_0_x86_64",
		"win_amd64", "win_amd64 2.15", "win_amd64 --cuda 11.2 --cudnn 8", "win_amd64 1.12 --cuda 9.0 --cudnn 7",
	} {
		t.Run(line, func(t *testing.T) {
			u, words := newUserWithEmptyCache(t), strings.Fields(line)
			printed, err := u.command(append([]string{"install", "--with", "scipy", "--platform"}, words...)...).Output()
			u.must(err)
			var p install.Plan
			u.must(json.Unmarshal(printed, &p))
			pip := exec.Command("python3", append([]string{
				"-m", "pip", "download", "--quiet", "--no-cache-dir", "--only-binary=:all:", "--platform", words[0], "--python-version", p.Python, "--dest", u.dir,
				"--find-links", built, "--constraint", filepath.Base(u.write("constraints.txt", strings.Join(p.Constraints, "\n"))),
			}, p.Requirements...)...)
			pip.Dir = u.dir
			out, err := pip.CombinedOutput()
			got, _ := filepath.Glob(filepath.Join(u.dir, strings.ReplaceAll(p.Package, "-", "_")+"-*.whl"))
			if err != nil || len(got) != 1 {
				t.Fatalf("%v on Python %s: %v\n%s", p.Requirements, p.Python, err, out)
			}
			if info, err := os.Stat(got[0]); err != nil || info.Size() < 10<<20 {
				t.Errorf("%s only points to another package", got[0])
			}
			t.Log(filepath.Base(got[0]), p.Plugin)
		})
	}
}
