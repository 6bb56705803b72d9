//go:build unix

package install

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func run(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// writeWheel writes a wheel with these files besides its metadata.
func writeWheel(t *testing.T, dir, name, version string, files map[string]string) string {
	t.Helper()
	info := name + "-" + version + ".dist-info/"
	files[info+"METADATA"] = "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n"
	files[info+"WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
	files[info+"RECORD"] = ""
	files[info+"RECORD"] = strings.Join(slices.Collect(maps.Keys(files)), ",,\n") + ",,\n"
	path := filepath.Join(dir, name+"-"+version+"-py3-none-any.whl")
	must(t, store.Write(path, 0o644, func(w io.Writer) error {
		packed := zip.NewWriter(w)
		for member, content := range files {
			file, err := packed.Create(member)
			must(t, err, store.Bytes([]byte(content))(file))
		}
		return packed.Close()
	}))
	return path
}

// module is a wheel with one module and one script.
func module(t *testing.T, name, version string) string {
	return writeWheel(t, t.TempDir(), name, version, map[string]string{
		name + "/__init__.py": "version = " + version, name + "/only_" + version + ".py": "", name + "-" + version + ".data/scripts/" + name: "#!/bin/sh\n",
	})
}

func save(t *testing.T, root string, names ...string) {
	for _, name := range names {
		must(t, store.WriteFile(filepath.Join(root, name), []byte("the user's"), 0o644))
	}
}

// state describes each file of a folder, but for the bytecode.
func state(root string) map[string]string {
	files := map[string]string{}
	for _, name := range filesBelow(root, ".") {
		if info, err := os.Lstat(filepath.Join(root, name)); err == nil && filepath.Ext(name) != ".pyc" {
			files[name] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
	}
	return files
}

func wantState(t *testing.T, root string, want map[string]string) {
	t.Helper()
	got := state(root)
	all := maps.Clone(want)
	maps.Copy(all, got)
	for name := range all {
		if got[name] != want[name] {
			t.Errorf("%s is %q, want %q", name, got[name], want[name])
		}
	}
}

func TestAnEnvironmentIsChangedInPlace(t *testing.T) {
	testtools.Slow(t)
	root := t.TempDir()
	run(t, "python3", "-m", "venv", "--without-pip", root)
	e, err := Look(t.Context(), root)
	must(t, err)
	pip := func(t *testing.T, args ...string) {
		run(t, append([]string{"python3", "-m", "pip", "--python", e.pyenv().Python()}, args...)...)
	}
	pip(t, "install", "--no-index", module(t, "old", "1"), module(t, "replaced", "1"))
	libraries := newChange(root, e.Python.Libraries).Libraries
	// begun returns an install that has removed one package, replaced one and added one.
	begun := func(t *testing.T) *change {
		c := newChange(root, e.Python.Libraries)
		must(t, c.begin())
		pip(t, "uninstall", "--yes", "old")
		pip(t, "install", "--no-index", module(t, "replaced", "2"), module(t, "added", "1"))
		must(t, c.note())
		return c
	}

	t.Run("a kill is undone, and files that were saved meanwhile stay", func(t *testing.T) {
		want := state(root)
		oldModule := filepath.Join(root, libraries, "old", "__init__.py")
		opened, err := os.Stat(oldModule)
		must(t, err)
		begun(t)
		saved := []string{"train.py", "bin/mine", libraries + "/mine.pth", libraries + "/added/mine.py"}
		save(t, root, saved...)
		for _, name := range saved {
			want[name] = state(root)[name]
		}
		_, err = Recover(root)
		must(t, err)
		wantState(t, root, want)
		if restored, err := os.Stat(oldModule); err != nil || !os.SameFile(opened, restored) {
			t.Errorf("a file came back as a copy: %v", err)
		}
	})

	t.Run("a package that was half unpacked gives way to the old one", func(t *testing.T) {
		want := state(root)
		c := newChange(root, e.Python.Libraries)
		must(t, c.begin())
		pip(t, "uninstall", "--yes", "replaced")
		next := module(t, "replaced", "2")
		must(t, c.expect(next))
		pip(t, "install", "--no-index", next)
		// pip writes these last.
		must(t, os.RemoveAll(c.in(libraries, "replaced-2.dist-info")), c.undo())
		wantState(t, root, want)
	})

	t.Run("what was installed after a kill stays", func(t *testing.T) {
		begun(t)
		pip(t, "install", "--no-index", module(t, "later", "1"))
		_, err := Recover(root)
		must(t, err)
		run(t, e.pyenv().Python(), "-c", "import old, added, later, replaced.only_2; assert replaced.version == 2")
		if exists(root, libraries, "replaced", "only_1.py") || exists(root, undoDir) {
			t.Error("the two releases of one package are mixed, or the links are left")
		}
	})
}

func TestAFolderInThePlaceOfAKilledInstallStays(t *testing.T) {
	root := filepath.Join(t.TempDir(), "tf")
	_, err := beginCreation(root)
	must(t, err)
	save(t, root, "pyvenv.cfg")
	if e, err := Look(t.Context(), root); err != nil || e.Exists {
		t.Errorf("the half-made environment gives %+v, %v", e, err)
	}
	// The empty file is what the first release left.
	must(t, os.RemoveAll(root), store.WriteFile(root+".tfwheel-original", nil, 0o644))
	save(t, root, "thesis.tex", "lib/model.py")
	want := state(root)
	_, err = Recover(root)
	must(t, err)
	if _, err := Look(t.Context(), root); !finding.From(err).Has(finding.EnvironmentInvalid) {
		t.Errorf("the user's folder gives %v", err)
	}
	wantState(t, root, want)
}

func TestANewEnvironmentIsRemovedWithoutWhatWasSavedInIt(t *testing.T) {
	for _, saved := range [][]string{nil, {"bin/mine", "data/set.csv", "notes.txt"}} {
		root := filepath.Join(t.TempDir(), "tf")
		c, err := beginCreation(root)
		must(t, err)
		run(t, "python3", "-m", "venv", "--without-pip", root)
		must(t, c.finish())
		e, err := Look(t.Context(), root)
		must(t, err)
		save(t, root, saved...)
		c.undo(e.Python.Libraries)
		if left := filesBelow(root, "."); !slices.Equal(left, saved) || exists(root) != (saved != nil) {
			t.Errorf("left are %v, want %v", left, saved)
		}
	}
}
