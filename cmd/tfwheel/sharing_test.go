//go:build linux && long

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/build/bazel"
	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

func TestRemoteCache(t *testing.T) {
	t.Parallel()
	const password = "hunter2-of-the-cache"
	server := testtools.WebDAV(t, "nightly", password)
	recipe := "[bazel]\nremote_cache = 'http://nightly:" + password + "@" + server + "/tf'\n"
	first, second := newUser(t), newUser(t)
	filled := first.run(0, "build", "--sample", first.write("shared.toml", recipe))
	if stats := filled.Builds[0].Bazel; stats.HitRate != 0 || stats.Actions["local"] == 0 || !slices.ContainsFunc(stats.ByKind, func(t bazel.Time) bool { return t.Name == "Compiling" }) {
		t.Errorf("the first build has %+v", stats)
	}

	second.env = append(second.env, "USER=another", "LOGNAME=another")
	o := second.run(0, "build", "--sample", second.write("shared.toml", recipe))
	if stats := o.Builds[0].Bazel; stats.HitRate != 1 || stats.Actions["remote cache hit"] != filled.Builds[0].Bazel.Actions["local"] {
		t.Errorf("the second build has %v", stats.Actions)
	}
	if o.Wheels[0].SHA256 != filled.Wheels[0].SHA256 || second.read(o.Wheels[0].SBOM) != first.read(filled.Wheels[0].SBOM) {
		t.Error("the two caches gave different wheels or lists of components")
	}
	for _, dir := range []string{second.cache, filepath.Join(second.dir, "dist")} {
		second.must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(password)) {
					t.Errorf("the password is in %s", path)
				}
			}
			return err
		}))
	}
	if strings.Contains(o.printed, password) {
		t.Error("the password is printed")
	}

	first.write("shared.toml", strings.Replace(recipe, password, "wrong", 1)+"disk_cache = false\nflags = '--copt=-DNEW'")
	first.wantFinding(first.run(0, "build", "--sample", "shared.toml", "--target", trainer), finding.RemoteUnusable, "401")
}

func TestMatrix(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	testtools.Install(t, toolchains.Request{Kind: toolchains.Python, Version: "2.7"})
	u.env = append(u.env, "SOURCE_DATE_EPOCH=1767268800")
	o := u.run(1, "build", "--sample", u.write("matrix.toml", `
python.version = ["3", "2.7"]
wheel = { name = "tf_nightly", version_suffix = ".devYYYYMMDD" }
[[accelerator]]
cuda = { version = 7.5, capabilities = 9.0 }
[[accelerator]]
`))
	var outcomes []string
	for _, built := range o.Builds {
		outcomes = append(outcomes, fmt.Sprintf("%s %s %d", built.Accelerator, built.Python[:1], len(built.Wheels)))
	}
	if got := strings.Join(outcomes, ", "); got != "cu75.sm90 3 0, cu75.sm90 2 0, cpu 3 1, cpu 2 1" {
		t.Fatalf("the builds are %s\n%s", got, o.printed)
	}
	if name := filepath.Base(o.Wheels[1].Path); !strings.HasPrefix(name, "tf_nightly-0.1.0.dev20260101+cpu-cp27") {
		t.Errorf("the wheel is %s", name)
	}
	if actions := o.Builds[3].Bazel.Actions; actions["disk cache hit"] == 0 {
		t.Errorf("the second Python shares nothing with the first: %v", actions)
	}
}
