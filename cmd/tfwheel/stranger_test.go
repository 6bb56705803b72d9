//go:build linux && long

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// TestStranger is a container's user: not root, with no name and no home, and with a locale that is not UTF-8.
func TestStranger(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	root := filepath.Dir(u.dir)
	u.dir = filepath.Join(root, `it's "构建" $(touch injected)`)
	u.must(sample.Write(u.dir))
	u.env = append(slices.DeleteFunc(u.env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"HOME", "USER", "LOGNAME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}, name)
	}), "LANG=zh_CN.GBK", "LC_ALL=zh_CN.GBK", "PIP_INDEX_URL="+pyenv.UserIndex(t.Context(), "python3"))
	run := func(status int, args ...string) output {
		t.Helper()
		cmd := u.command(args...)
		cmd.SysProcAttr = asUser(54321, 0)
		return u.finish(status, cmd, func() {})
	}

	const note = "$(touch injected) `touch injected`; '%{x}' %workspace% # <b>"
	u.write("补丁 'one'.patch", "--- /dev/null\n+++ b/tensorflow/greet.py\n@@ -0,0 +1 @@\n+print('patched in')\n")
	u.write("配方.toml", fmt.Sprintf("patches = %q\ncompiler.cxx_flags = [%q]\n%s", "补丁 'one'.patch", `-DSAMPLE_NOTE="`+note+`"`, strings.Replace(
		u.read(filepath.Join(u.dir, "tfwheel.toml")), "commands = [", fmt.Sprintf(
			`commands = [{ run = "python -c 'import tensorflow.greet, tensorflow as tf; print(tf.sysconfig.note)'", expect = %q }, `, note), 1)))
	o := run(0, "build", "配方.toml", "--out", `输出 "dist"`)
	u.wantChecks(o, verify.Passed, "matmul", "command python")
	run(0, "verify", o.Wheels[0].Path)
	run(0, "index", `输出 "dist"`)
	u.must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "injected" {
			t.Errorf("a shell has made %s", path)
		}
		return err
	}))

	u.must(os.Chmod(filepath.Join(u.cache, "v1", "tmp"), 0o555))
	u.wantFinding(run(1, "build", "配方.toml"), finding.PathUnsupported, "nothing can be written to the cache")
	u.env = append(u.env, "TFWHEEL_CACHE="+filepath.Join(u.dir, "cache"))
	u.wantFinding(run(1, "build", "配方.toml"), finding.PathUnsupported, "cannot take")
	u.env = append(u.env, "TFWHEEL_CACHE=")
	u.wantFinding(run(1, "build", "配方.toml"), finding.PathUnsupported, "no place for the cache")
}
