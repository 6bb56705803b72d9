//go:build linux

package main

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

func TestInspectAgreesWithAuditwheel(t *testing.T) {
	testtools.Slow(t)
	t.Parallel()
	u := newUserWithEmptyCache(t)
	const name = "small-1.0-py3-none-linux_x86_64.whl"
	u.write("small.cc", "#include <string>\n#include <cstring>\nint f(char *to, const char *s, int n) { memcpy(to, s, n); return std::string(s).append(s).size(); }\n")
	u.write("small/small-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: small\nVersion: 1.0\n")
	u.write("small/small-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n")
	script := exec.Command("sh", "-ec", `g++ -shared -fPIC small.cc -o small/small.so
python3 -m venv "$1"
"$1/bin/python" -m pip install --quiet 'auditwheel>=6.4,<7' wheel
"$1/bin/python" -m wheel pack small
"$1/bin/python" -m auditwheel show `+name, "sh", u.cache)
	script.Dir = u.dir
	shown, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, shown)
	}
	newest := func(prefix string) string {
		return strings.TrimPrefix(slices.MaxFunc(regexp.MustCompile(prefix+`[\d.]+`).FindAllString(string(shown), -1), func(a, b string) int {
			return version.Compare(a[len(prefix):], b[len(prefix):])
		}), prefix)
	}
	printed, err := u.command("inspect", name).Output()
	u.must(err)
	var got struct{ Wheels []wheel.Info }
	u.must(json.Unmarshal(printed, &got))
	if w := got.Wheels[0]; w.Glibc != newest("GLIBC_") || w.Libstdcxx != newest("GLIBCXX_") || !slices.Contains(w.Needs, "libstdc++.so.6") {
		t.Errorf("inspect gives glibc %s, libstdc++ %s and %v; auditwheel says\n%s", w.Glibc, w.Libstdcxx, w.Needs, shown)
	}
}
