package patches_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"github.com/tfwheel/tfwheel/patches"
)

const crosstool = `default_toolchain {
  toolchain_identifier: "local_linux"
}
toolchain {
  toolchain_identifier: "local_darwin"
  cxx_flag: "-std=c++11"
}
toolchain {
  toolchain_identifier: "local_linux"
  cxx_flag: "-std=c++11"  # the "oldest" that works
%{host_includes}
}
`

const starlarkConfig = `load(":lib.bzl", "feature", "flag_group", "flag_set")

def config(ctx):
    # Größe: a byte's position is not a character's.
    own = [] if ctx.attr.cpu == "local" else []
    return cc_common.create_cc_toolchain_config_info(
        features = own,
    )
`

func withFlags(t rapid.TB, path, text string, flags ...string) string {
	edit, err := patches.CompilerFlags(treeOf(path, text), path, flags)
	if err != nil {
		t.Fatal(err)
	}
	return string(edit.After)
}

// evaluatedFlags runs a toolchain's Starlark for a CPU, and returns the flags of its features.
func evaluatedFlags(t rapid.TB, text, cpu string) (flags []string) {
	const prelude = `
def feature(name, enabled, flag_sets): return flag_sets[0]
def flag_set(actions, flag_groups): return flag_groups[0]
def flag_group(flags): return flags
def flatten(features): return [flag for flags in features for flag in flags]
cc_common = struct(create_cc_toolchain_config_info = flatten)
`
	_, body, _ := strings.Cut(text, "\n")
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{}, &starlark.Thread{}, "config.bzl",
		prelude+body+"\nresult = config(struct(attr = struct(cpu = '"+cpu+"')))\n",
		starlark.StringDict{"struct": starlark.NewBuiltin("struct", starlarkstruct.Make)})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	for flag := range globals["result"].(*starlark.List).Elements() {
		flags = append(flags, string(flag.(starlark.String)))
	}
	return flags
}

func TestCrosstoolFlagsGoToLinuxAlone(t *testing.T) {
	got := withFlags(t, "CROSSTOOL.tpl", crosstool, "-std=c++11", `-DNOTE="50%"`, "-include", "a.h", "-include", "b.h", "-include", "a.h")
	want := strings.Replace(crosstool, "%{host", `  cxx_flag: "-DNOTE=\"50%\""
  cxx_flag: "-include"
  cxx_flag: "a.h"
  cxx_flag: "-include"
  cxx_flag: "b.h"
%{host`, 1)
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestStarlarkFlagsReachTheLinuxToolchain(t *testing.T) {
	flags := []string{"-DA=50%%", "-DB"}
	for name, c := range map[string]struct {
		text           string
		local, windows []string
	}{
		"by CPU":      {starlarkConfig, flags, nil},
		"conditional": {strings.Replace(starlarkConfig, "= own,", "= own if True else [],", 1), flags, nil},
		"Linux only":  {strings.Replace(starlarkConfig, ` if ctx.attr.cpu == "local" else []`, "", 1), flags, flags},
	} {
		t.Run(name, func(t *testing.T) {
			text := withFlags(t, "c.bzl.tpl", withFlags(t, "c.bzl.tpl", c.text, "-DA=50%"), "-DB", "-DA=50%")
			local, windows := evaluatedFlags(t, text, "local"), evaluatedFlags(t, text, "x64_windows")
			if !slices.Equal(local, c.local) || !slices.Equal(windows, c.windows) {
				t.Errorf("Linux gets %q and Windows %q from\n%s", local, windows, text)
			}
		})
	}
}

func TestUnknownCrosstoolsAreRefused(t *testing.T) {
	for path, text := range map[string]string{
		"CROSSTOOL":      strings.ReplaceAll(crosstool, "linux", "windows"),
		"broken.bzl":     "def config(:",
		"no-info.bzl":    "def config(ctx):\n    pass\n",
		"no-loads.bzl":   strings.Replace(starlarkConfig, `, "flag_set"`, "", 1),
		"other-cpus.bzl": strings.Replace(starlarkConfig, `"local"`, `"k8"`, 1),
	} {
		_, err := patches.CompilerFlags(treeOf(path, text), path, []string{"-DA"})
		if layout, ok := errors.AsType[*patches.LayoutError](err); !ok || layout.File != path {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestCompilerFlagsOnlyInsertAndAreIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		flags := rapid.SliceOfN(rapid.StringMatching(`-D[AB](=[a "\\,%#\]中]{0,5})?`), 1, 5).Draw(t, "flags")
		path, before := "CROSSTOOL", crosstool
		if rapid.Bool().Draw(t, "Starlark") {
			path, before = "c.bzl", starlarkConfig
		}
		if rapid.Bool().Draw(t, "CRLF") {
			before = crlf(before)
		}
		after := withFlags(t, path, before, flags...)
		if again := withFlags(t, path, after, flags...); again != after {
			t.Fatalf("a second run changed\n%s\nto\n%s", after, again)
		}
		same := 0
		for same < len(before) && before[same] == after[same] {
			same++
		}
		if !strings.HasSuffix(after, before[same:]) || strings.Contains(before, "\r") && strings.Count(after, "\r\n") != strings.Count(after, "\n") {
			t.Fatalf("more than one insertion, or mixed line ends:\n%q", after)
		}
		var want []string
		for _, flag := range flags {
			flag = strings.ReplaceAll(flag, "%", "%%")
			if !slices.Contains(want, flag) {
				want = append(want, flag)
			}
		}
		if path == "CROSSTOOL" {
			if added := strings.Count(after, "cxx_flag") - strings.Count(before, "cxx_flag"); added != len(want) {
				t.Fatalf("%d lines added for %q", added, want)
			}
		} else if got := evaluatedFlags(t, after, "local"); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
