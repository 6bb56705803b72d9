//go:build linux

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
)

// withTree writes the sample's tree, with more text at the end of its WORKSPACE.
func (u *user) withTree(more string) []string {
	u.must(sample.Write(u.dir))
	u.write("project/WORKSPACE", u.read(filepath.Join(u.dir, "project", "WORKSPACE"))+more)
	return []string{"--source", "project"}
}

func TestPastALimitTheRefusalNeedsLittleMemory(t *testing.T) {
	t.Parallel()
	starlark := func(text string) func(*user) []string {
		return func(u *user) []string { return append(u.withTree(text), "deps") }
	}
	words := func(args ...string) func(*user) []string { return func(*user) []string { return args } }
	for want, c := range map[string]struct {
		status int
		args   func(*user) []string
	}{
		"over the limit of 1 MiB": {2, words("plan", "/dev/zero")},
		"limit of 10000 keys":     {2, func(u *user) []string { return []string{"plan", u.write("a.toml", strings.Repeat("a=1\n", 200_000))} }},
		"over the limit of 64 MiB": {1, func(u *user) []string {
			return append(u.withTree(""), "build", u.write("a.toml", "patches = '/dev/zero'"))
		}},
		"cannot read the lock":          {1, words("plan", "--sample", "--lock", "/dev/zero")},
		"is no bundle":                  {1, words("bundle", "check", "/dev/zero")},
		"is not a plain file":           {1, words("plan", "--source", "/dev/zero")},
		"within the limit of 1 MiB":     {0, starlark(strings.Repeat("#", 2<<20))},
		"past the limit of 1000 levels": {0, starlark("x = 1" + strings.Repeat("+1", 400_000))},
		"excessive nesting":             {0, starlark("x = " + strings.Repeat("[", 400_000))},
		"too many steps":                {0, starlark("[0 for i in range(1 << 30) if False]")},
		"limit of 10000 repositories":   {0, starlark("[http_archive(name = str(i), url = 'https://a.invalid/') for i in range(1 << 30)]")},
		"more than 2000000 files or 64 GiB": {1, func(u *user) []string {
			var packed bytes.Buffer
			u.must(tar.NewWriter(&packed).WriteHeader(&tar.Header{Name: "a", Size: 1 << 40, Format: tar.FormatGNU}))
			return []string{"plan", "--source", u.write("a.tar", packed.String()+strings.Repeat("\x00", 4096))}
		}},
		"as a zip bomb": {1, func(u *user) []string {
			var packed bytes.Buffer
			out := zip.NewWriter(&packed)
			_, err := out.CreateRaw(&zip.FileHeader{Name: "a-1.dist-info/METADATA", Method: zip.Deflate, UncompressedSize64: 2 << 30})
			u.must(err)
			u.must(out.Close())
			return []string{"index", filepath.Dir(u.write("a-1-py3-none-any.whl", packed.String()))}
		}},
	} {
		t.Run(want, func(t *testing.T) {
			u := newUserWithEmptyCache(t)
			args := c.args(u)
			if args[0] == "--source" {
				args = append(args[2:], args[:2]...)
			}
			capped := exec.Command("sh", append([]string{"-c", `ulimit -d 524288 && exec tfwheel "$@" --json`, "sh"}, args...)...)
			capped.Dir, capped.Env = u.dir, u.env
			if o := u.finish(c.status, capped, func() {}); !strings.Contains(o.printed, want) {
				t.Errorf("%.2000s", o.printed)
			}
		})
	}
}

// BenchmarkTenfold gives how many times the processor time and the memory grow, from the usual size to ten times that.
func BenchmarkTenfold(b *testing.B) {
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for _, c := range []struct {
		name  string
		usual int
		args  func(u *user, n int) []string
	}{
		{"downloads and mirrors", 150, func(u *user, n int) []string {
			mirrors := u.write("a.toml", repeat(n/5, "[[mirror]]\nprefix = 'https://a.invalid/%d/'\nurl = 'https://b.invalid/'\n"))
			return append([]string{"plan", mirrors, "--allow", "disk-full"}, u.withTree(repeat(n, "http_archive(name = 'a%d', urls = ['https://a.invalid/%[1]d/a.zip'])\n"))...)
		}},
		{"patched files", 300, func(u *user, n int) []string {
			u.write("a.patch", repeat(n, "--- /dev/null\n+++ b/new/%d.cc\n@@ -0,0 +1,100 @@\n"+strings.Repeat("+int a_line_of_the_new_file;\n", 100)))
			return append([]string{"plan", u.write("a.toml", "patches = 'a.patch'")}, u.withTree("")...)
		}},
		{"files in the source", 35_000, func(u *user, n int) []string {
			for i := range n {
				u.write(fmt.Sprintf("project/more/%d/%d.cc", i/30, i), "int a;")
			}
			// Bazel's own time would hide ours, so a script stands in for it.
			args := append([]string{"build", "--target", trainer, u.write("a.toml", "bazel.path = 'bazel'")}, u.withTree("")...)
			u.write("bazel", "#!/bin/sh\necho 'Build label: 6.5.0'; echo 'bazel 6.5.0'\n")
			return args
		}},
		{"wheels in an index", 300, func(u *user, n int) []string {
			for i := range n {
				u.write(fmt.Sprintf("dist/a-%d-py3-none-any.whl", i), u.read(filepath.Join(storedDir, "dist", storedStem+".whl")))
				u.write(fmt.Sprintf("dist/a-%d-py3-none-any.report.json", i), u.read(filepath.Join(storedDir, "dist", storedStem+".report.json")))
			}
			return []string{"index", "dist"}
		}},
		{"megabytes of log", 20, func(u *user, n int) []string {
			return []string{"explain", u.write("a.log", repeat(n<<14, "a.cc:%08d: warning: unused variable in a long name of a kernel\n"))}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var seconds, megabytes [2]float64
			for i, n := range []int{c.usual, 10 * c.usual} {
				u := newUserWithEmptyCache(b)
				cmd := u.command(c.args(u, n)...)
				// Linux starts a child's peak memory at its parent's, so ours is set back.
				debug.FreeOSMemory()
				u.must(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
				u.finish(0, cmd, func() {})
				seconds[i] = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
				megabytes[i] = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(seconds[1], "s")
			b.ReportMetric(seconds[1]/seconds[0], "×time")
			b.ReportMetric(megabytes[1], "MB")
			b.ReportMetric(megabytes[1]/megabytes[0], "×memory")
		})
	}
}
