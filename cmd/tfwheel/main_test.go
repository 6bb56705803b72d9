//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/tfwheel/tfwheel/internal/command/install"
	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// TestMain puts this test binary on PATH as tfwheel.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfwheel": main, "tfwheel-isolated": isolatedMain})
}

// TestScripts runs the commands that need no toolchain, as a user types them.
func TestScripts(t *testing.T) {
	trees := map[string]string{"OLD": testtrees.Dir(t, "0.8"), "NEW": testtrees.Dir(t, "2.19")}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TFWHEEL_CACHE", filepath.Join(env.WorkDir, "cache"))
			for name, dir := range trees {
				env.Setenv(name, dir)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARGS… runs tfwheel and wants that exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("tfwheel", args[1:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("%s, want %s", got, args[0])
				}
			},
		},
	})
}

// user runs tfwheel in a folder and a cache of their own.
type user struct {
	testing.TB
	dir, cache string
	env        []string
}

// newUser's cache starts with the tests' shared toolchains, and nothing else.
func newUser(t *testing.T) *user {
	u := newUserWithEmptyCache(t)
	testtools.Install(t, toolchains.Request{Kind: toolchains.Bazel, Version: "6.5.0"})
	testtools.Install(t, toolchains.Request{Kind: install.UV})
	testtools.Install(t, toolchains.Request{Kind: "patchelf"})
	u.must(errors.Join(os.MkdirAll(filepath.Join(u.cache, "v1"), 0o755), os.Symlink(testtools.Dir(), filepath.Join(u.cache, "v1", "tools"))))
	t.Cleanup(u.wantNoToolOfItsOwn)
	return u
}

// A tool installed through this user's link would go with it, while another test runs that tool.
func (u *user) wantNoToolOfItsOwn() {
	for _, record := range u.inCache("tools/*/tfwheel-tool.json") {
		if text, _ := os.ReadFile(record); strings.Contains(string(text), u.cache) {
			u.Errorf("%s was installed through this test's cache; install it with testtools.Install first", filepath.Dir(record))
		}
	}
}

func newUserWithEmptyCache(t testing.TB) *user {
	// t.TempDir would put the test's name, with its quotes and commas, into Bazel's paths.
	root, err := os.MkdirTemp("", "tfwheel-")
	u := &user{TB: t, dir: filepath.Join(root, "my work"), cache: filepath.Join(root, "cache")}
	u.must(errors.Join(err, os.Mkdir(u.dir, 0o755)))
	t.Cleanup(func() {
		// Bazel makes its folders read-only.
		_ = exec.Command("chmod", "-R", "u+w", root).Run()
		_ = os.RemoveAll(root)
	})
	u.env = append(os.Environ(), "TFWHEEL_CACHE="+u.cache, "XDG_CONFIG_HOME="+root)
	return u
}

// in returns the same user, failing the subtest t.
func (u *user) in(t *testing.T) *user {
	same := *u
	same.TB, same.env = t, slices.Clone(u.env)
	return &same
}

func (u *user) inCache(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(u.cache, "v1", pattern))
	u.must(err)
	return paths
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, content string) string {
	u.Helper()
	path := filepath.Join(u.dir, name)
	u.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)))
	return path
}

func (u *user) read(path string) string {
	u.Helper()
	content, err := os.ReadFile(path)
	u.must(err)
	return string(content)
}

// output is a command's JSON, with all that it printed.
type output struct {
	buildFields
	Findings finding.List `json:"findings"`
	printed  string
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tfwheel", append(args, "--json")...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

func (u *user) run(status int, args ...string) output {
	u.Helper()
	return u.finish(status, u.command(args...), func() {})
}

// finish starts the command, calls meanwhile, and wants the exit status.
func (u *user) finish(status int, cmd *exec.Cmd, meanwhile func()) output {
	u.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	u.must(cmd.Start())
	meanwhile()
	_ = cmd.Wait()
	o := output{printed: stderr.String() + stdout.String()}
	if got := cmd.ProcessState.ExitCode(); got != status {
		u.Fatalf("%s: exit status %d, want %d\n%s", strings.Join(cmd.Args, " "), got, status, o.printed)
	}
	if status >= 0 {
		u.must(json.Unmarshal(stdout.Bytes(), &o))
	}
	return o
}

func (u *user) wantSteps(o output, want map[string]report.Status) {
	u.Helper()
	for name, status := range want {
		if !slices.ContainsFunc(o.Steps, func(s report.Step) bool { return s.Name == name && s.Status == status }) {
			u.Errorf("the step %s is not %s: %v", name, status, o.Steps)
		}
	}
}

func (u *user) wantChecks(o output, status verify.Status, names ...string) {
	u.Helper()
	for _, name := range names {
		if !slices.ContainsFunc(o.Checks, func(c verify.Check) bool { return strings.HasPrefix(c.Name+" ", name+" ") && c.Status == status }) {
			u.Errorf("the check %s is not %s: %v", name, status, o.Checks)
		}
	}
}

// wantFinding wants a finding of this id whose message or excerpt has the text.
func (u *user) wantFinding(o output, id finding.ID, text string) {
	u.Helper()
	if !slices.ContainsFunc(o.Findings, func(f finding.Finding) bool { return f.ID == id && strings.Contains(f.Message+f.Excerpt, text) }) {
		u.Errorf("no finding %s with %q among %+v", id, text, o.Findings)
	}
}

// processes returns the commands that are running in the user's cache.
func (u *user) processes() (commands []string) {
	u.Helper()
	all, err := process.Processes()
	u.must(err)
	for _, p := range all {
		dir, _ := p.Cwd()
		env, _ := p.Environ()
		if strings.HasPrefix(dir, u.cache) || strings.Contains(strings.Join(env, "\n"), "TMPDIR="+u.cache) {
			// One that has lost its command line was killed, and runs no more.
			if command, _ := p.Cmdline(); command != "" {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

func (u *user) wantNoProcess() {
	u.Helper()
	if left := u.processes(); len(left) > 0 {
		u.Errorf("left running: %q", left)
	}
}
