//go:build linux && long

package main

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func testUnderWine(u *user, sampleWheel string) {
	prefix, programs := filepath.Join(u.cache, "wine"), filepath.Join(u.cache, "windows-amd64")
	u.env = append(u.env, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=", `TFWHEEL_CACHE=C:\cache`)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = u.dir, u.env
		return cmd
	}
	succeed := func(cmd *exec.Cmd) string {
		u.Helper()
		out, err := cmd.CombinedOutput()
		if err != nil {
			u.Fatalf("%v: %v\n%s", cmd.Args, err, out)
		}
		return string(out)
	}
	succeed(exec.Command("make", "-C", "../..", "wine-programs", "CROSS_DIR="+u.cache))

	// Wine's services would hold a pipe open, so they are started with none, and stay until the end.
	u.Cleanup(func() { _ = command("wineserver", "--kill").Run() })
	u.write("../cache/wine/.keep", "")
	u.must(command("wineserver", "--persistent").Run())
	u.must(command("wine", "wineboot", "--init").Run())
	// Go's runtime wants this one function of Windows 10, which Wine has only from 8.15 on.
	forwarder := u.write("random.def", "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
	succeed(command("ld", "-m", "i386pep", "--shared", "-e", "0", forwarder, "-o", filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll")))

	if out := succeed(command("wine", filepath.Join(programs, "proc.test.exe"), "-test.v")); strings.Count(out, "--- PASS") != 2 {
		u.Errorf("the tests of process trees:\n%s", out)
	}

	const toolkit = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v9.2/"
	for name, content := range map[string]string{
		"Program Files (x86)/Microsoft Visual Studio/2019/BuildTools/VC/Tools/MSVC/14.29.30133/bin/Hostx64/x64/cl.exe": "",
		"msys64/usr/bin/bash.exe": "", "msys64/usr/bin/patch.exe": "", "msys64/usr/bin/unzip.exe": "",
		toolkit + "bin/nvcc.exe": "", toolkit + "bin/cudart64_92.dll": "", toolkit + "bin/cudnn64_7.dll": "",
		toolkit + "lib/x64/cudart.lib": "", toolkit + "include/cuda.h": "#define CUDA_VERSION 9020",
	} {
		u.write("../cache/wine/drive_c/"+name, content)
	}
	u.env = append(u.env, `WINEPATH=C:\`+strings.ReplaceAll(toolkit, "/", `\`)+"bin")
	run := func(status int, shows []string, args ...string) output {
		u.Helper()
		o := u.finish(status, command(append([]string{"wine", filepath.Join(programs, "tfwheel.exe"), "--json"}, args...)...), func() {})
		for _, text := range shows {
			if !strings.Contains(o.printed, text) {
				u.Errorf("%s does not show %s:\n%s", args[0], text, o.printed)
			}
		}
		return o
	}

	// There is no Python, and nothing to install one with.
	run(1, []string{`"os": "windows"`, `"version": "14.29.30133"`, `"kind": "msys2"`, `"version": "9.2"`, `"kind": "cudnn"`}, "doctor")
	tree := "Z:" + testtrees.Dir(u, "2.14")
	run(1, []string{"--output_base=C:\\\\tfw", `"BAZEL_SH": "C:\\msys64\\usr\\bin\\bash.exe"`, `"CC_OPT_FLAGS": "/arch:AVX"`}, "plan", "--source", tree)
	u.wantFinding(run(1, nil, "plan", "--source", tree, "--cuda", "11.8"), finding.PlatformUnsupported, "native Windows")
	u.wantFinding(run(0, []string{`"gfx906"`}, "inspect", "Z:"+sampleWheel), finding.WheelTag, "windows/amd64")
	log := u.write("import.log", "ImportError: Could not find 'cudart64_90.dll'. TensorFlow requires that this DLL be installed in a directory that is named in your %PATH% environment variable.\r\n")
	u.wantFinding(run(1, nil, "explain", "Z:"+log), finding.LibraryMissing, "cudart64_90.dll")
}
