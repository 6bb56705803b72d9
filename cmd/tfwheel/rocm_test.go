//go:build linux && long

package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// TestSampleForROCm builds with the distribution's hipcc. Two tests of install and those of Windows share its wheel.
func TestSampleForROCm(t *testing.T) {
	t.Parallel()
	owner := newUser(t)
	o := owner.run(0, "build", "--sample", "--gfx", "gfx906")
	owner.wantChecks(o, verify.Passed, "contents", "rocm-build", "import-without-gpu")
	owner.wantChecks(o, verify.Skipped, "gpu")
	built := o.Wheels[0].Path

	t.Run("lacks the libraries that a real tree needs", func(t *testing.T) {
		u := owner.in(t)
		refused := u.run(1, "plan", "--source", testtrees.Dir(t, "2.19"), "--gfx", "gfx906")
		u.wantFinding(refused, finding.LibraryMissing, "lacks librocblas.so, libMIOpen.so, librccl.so")
	})

	t.Run("holds the code object", func(t *testing.T) {
		u := owner.in(t)
		packed, err := zip.OpenReader(built)
		u.must(err)
		defer packed.Close()
		library, err := fs.ReadFile(packed, "tensorflow/_native.so")
		u.must(err)
		listing, err := exec.Command("roc-obj-ls", u.write("native.so", string(library))).CombinedOutput()
		if targets := regexp.MustCompile(`gfx\w+`).FindAllString(string(listing), -1); err != nil || !slices.Equal(targets, []string{"gfx906"}) {
			t.Errorf("roc-obj-ls finds %v: %v\n%s", targets, err, listing)
		}
	})

	t.Run("fails where a card is listed that HIP cannot open", func(t *testing.T) {
		u := owner.in(t)
		recorded, err := filepath.Abs("../../internal/system/host/testdata/rocminfo-rx580.txt")
		u.must(err)
		rocminfo := u.write("bin/rocminfo", "#!/bin/sh\ncat '"+recorded+"'\n")
		u.env = append(u.env, "PATH="+filepath.Dir(rocminfo)+":"+os.Getenv("PATH"))
		report := u.run(0, "doctor", built)
		u.wantFinding(report, finding.GFXUnsupported, "the last ROCm to support gfx803")
		u.wantFinding(report, finding.LibraryMissing, "libMIOpen.so, librccl.so")
		u.wantFinding(report, finding.GPUCodeMissing, "runs on gfx803")
		u.wantFinding(u.run(1, "install", built), finding.GPUIgnored, "")
		u.wantEntries(".", "bin", "dist", "native.so")
	})

	for name, test := range map[string]func(*user, string){
		"is installed from AMD's site": testInstallFromAMD, "is installed with conda": testInstallWithConda, "is inspected under Wine": testUnderWine,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newUser(t), built)
		})
	}
}
