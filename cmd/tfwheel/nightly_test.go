//go:build linux && long

package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestNights(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.must(sample.Write(u.dir))
	project := filepath.Join(u.dir, "project")
	u.commitAll(project, "first")
	night := []string{"build", "--ref", u.git(project, "branch", "--show-current"), "--if-changed", "--junit", "junit.xml"}

	u.wantFinding(u.run(1, append(night, "--time-limit", "4s")...), finding.TimeLimit, "4s")
	good := u.run(0, night...)
	if junit := u.read(filepath.Join(u.dir, "junit.xml")); !strings.Contains(junit, `name="matmul"`) || !strings.Contains(junit, `failures="0"`) {
		t.Errorf("the JUnit file of a good night is\n%s", junit)
	}

	unchanged := u.run(0, night...)
	u.wantSteps(unchanged, steps{"bazel": report.Skipped, "verify": report.Skipped})
	if !unchanged.Builds[0].Unchanged || unchanged.Wheels[0] != good.Wheels[0] {
		t.Errorf("with nothing new, the result is %+v", unchanged.Builds[0])
	}

	// What last night's wheel required must not hide that tonight's forgets it.
	const setup = "project/tensorflow/tools/pip_package/setup.py"
	u.write(setup, strings.Replace(u.read(filepath.Join(u.dir, setup)), `"numpy >= 1.16"`, "", 1))
	u.commitAll(project, "forgetful")
	u.wantFinding(u.run(1, append(night, "--out", "forgetful")...), finding.CheckFailed, "numpy")

	u.write("project/tensorflow/core/matmul.cc", "#error <b>broken</b>\n")
	u.commitAll(project, "broken")
	u.wantSteps(u.run(1, night...), steps{"bazel": report.Failed})
	if junit := u.read(filepath.Join(u.dir, "junit.xml")); !strings.Contains(junit, `failures="1"`) {
		t.Errorf("the JUnit file of a broken night is\n%s", junit)
	}

	// The lock holds the branch to the good night's commit, and says so of any other ref.
	u.run(0, "plan", "--locked", "--ref", night[2])
	u.wantFinding(u.run(1, "plan", "--locked", "--ref", "broken"), finding.LockMismatch, "the commit is")

	u.run(0, "index", "dist")
	page := u.read(filepath.Join(u.dir, "dist", "index.html"))
	for _, want := range []string{">passed<", ">failed<", ">partial<", "&lt;b&gt;broken"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s:\n%s", want, page)
		}
	}
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(u.dir, "dist"))))
	defer server.Close()
	env := filepath.Join(u.cache, "env")
	out, err := exec.Command("sh", "-c", `python3 -m venv "$1" && "$1/bin/pip" --isolated install --no-deps --index-url "$2" tfwheel-sample`, "sh", env, server.URL+"/simple/").CombinedOutput()
	if err != nil || !strings.Contains(string(out), filepath.Base(good.Wheels[0].Path)) {
		t.Errorf("pip: %v\n%s", err, out)
	}
}
