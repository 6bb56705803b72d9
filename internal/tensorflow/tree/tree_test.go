package tree

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/internal/dev/testtrees"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func read(t *testing.T, files fstest.MapFS) *Facts {
	t.Helper()
	facts, err := Read(files)
	if err != nil {
		t.Fatal(err)
	}
	return facts
}

func outline(f *Facts) string {
	return fmt.Sprintf("%s; bazel %v; python %t %v; cuda %t %d %q %q %q; %s C++%s %t; :%s %v", f.Version, f.Bazel, f.Python.Hermetic, f.Python.Versions,
		f.CUDA.Hermetic, len(f.CUDA.Versions), f.CUDA.Default, f.CUDA.NewestMajor, f.CUDA.NewestCuDNNMajor,
		path.Base(f.Crosstool), f.CxxStandard, f.HermeticCC, f.WheelTarget, slices.Concat(f.BuildPrograms, f.PackagePrograms))
}

func TestFactsOfEachRelease(t *testing.T) {
	want := map[string]string{
		"0.8":  `0.8.0; bazel { 0.2.1 0.1.4 }; python false [2.7]; cuda false 0 "" "" "5"; CROSSTOOL C++11 false; :build_pip_package [swig perl rsync]`,
		"1.0":  `1.0.0; bazel { 0.4.2 0.4.2 }; python false [2.7]; cuda false 0 "" "" "5"; CROSSTOOL.tpl C++11 false; :build_pip_package [rsync]`,
		"1.15": `1.15.5; bazel {  0.24.1 0.26.1}; python false [2.7 3.6 3.7]; cuda false 0 "" "10" "7"; cc_toolchain_config.bzl.tpl C++11 false; :build_pip_package [rsync]`,
		"2.14": `2.14.1; bazel {6.1.0   }; python true [3.9 3.10 3.11]; cuda false 0 "" "12" "8"; cc_toolchain_config.bzl.tpl C++17 false; :build_pip_package [rsync patchelf]`,
		"2.19": `2.19.0; bazel {6.5.0   }; python true [3.9 3.10 3.11 3.12]; cuda true 11 "12.5.1" "" ""; cc_toolchain_config.bzl.tpl C++17 false; :wheel [patchelf]`,
		"2.22": `2.22.0; bazel {7.7.0   }; python true [3.10 3.11 3.12 3.13 3.14]; cuda true 0 "12.5.1" "" ""; . C++17 true; :wheel [patchelf]`,
	}
	for _, release := range testtrees.Releases {
		facts := read(t, testtrees.FS(t, release))
		if got := outline(facts); got != want[release] || facts.CRLF || facts.LostExecuteBits || facts.EmptySubmodules != nil {
			t.Errorf("got  %s\nwant %s\n%+v", got, want[release], facts)
		}
		if onDisk, err := Read(os.DirFS(testtrees.Dir(t, release))); err != nil || !reflect.DeepEqual(onDisk, facts) {
			t.Errorf("%s reads otherwise from a folder: %v", release, err)
		}
	}
}

func TestATreeWithBothPackagingScriptsGetsTheProgramsOfEach(t *testing.T) {
	files := testtrees.FS(t, "2.19")
	files[PipPackage+"/build_pip_package.sh"] = &fstest.MapFile{Data: []byte("rsync -a from to\n")}
	if got := read(t, files).PackagePrograms; !slices.Equal(got, []string{"rsync", "patchelf"}) {
		t.Errorf("the packaging calls %v", got)
	}
}

func TestATreeFromWindowsReadsTheSame(t *testing.T) {
	for _, release := range testtrees.Releases {
		files := testtrees.FS(t, release)
		want := read(t, files)
		for _, file := range files {
			file.Data, file.Mode = bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n")), 0o644
		}
		got := read(t, files)
		if !reflect.DeepEqual(got.Configure.Questions, want.Configure.Questions) {
			t.Errorf("%s asks %v", release, got.Configure.Questions)
		}
		want.CRLF, want.LostExecuteBits, want.Configure = true, true, got.Configure
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestForksAndSnapshots(t *testing.T) {
	files := testtrees.FS(t, "0.8")
	delete(files, "google/protobuf/protobuf.bzl")
	files["tensorflow/core/public/version.h"].Data = []byte("#define TF_MAJOR_VERSION 0\n#define TF_MINOR_VERSION 12\n#define TF_PATCH_VERSION head\n")
	files[PipPackage+"/setup.py"].Data = []byte(`['numpy ~= 1.19.0;python_version<"3.7"']`)
	facts := read(t, files)
	if got := fmt.Sprint(facts.Version, facts.EmptySubmodules, facts.Python.Conditional); got != `0.12.head[google/protobuf] [numpy ~= 1.19.0;python_version<"3.7"]` {
		t.Error(got)
	}
}

func TestATreeThatIsNotRecognisedIsNeverGuessedAt(t *testing.T) {
	for lacking, cause := range map[string]string{
		"tensorflow/tf_version.bzl": "no TensorFlow", "WORKSPACE": "Bzlmod alone", "configure": "no ./configure",
		PipPackage + "/BUILD": "neither :wheel nor", ".bazelversion": "which Bazel",
	} {
		files := testtrees.FS(t, "2.22")
		delete(files, lacking)
		if _, err := Read(files); !finding.From(err).Has(finding.TreeUnrecognised) || !strings.Contains(err.Error(), cause) {
			t.Errorf("without %s: %v", lacking, err)
		}
	}
}
