//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/build/slot"
	"github.com/tfwheel/tfwheel/internal/format/bundle"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
)

// storedDir has what version 1 of each format stored for the sample, less other people's packages.
const (
	storedDir  = "testdata/stored/1"
	storedStem = "tfwheel_sample-0.1.0-cp311-cp311-linux_x86_64"
)

func withStoredFiles(t *testing.T) *user {
	u := newUserWithEmptyCache(t)
	u.must(os.CopyFS(u.dir, os.DirFS(storedDir)))
	return u
}

// wantWhole wants every value of the stored JSON in what was read from it, which may have gained others.
func (u *user) wantWhole(stored string, read any) {
	u.Helper()
	written, err := json.Marshal(read)
	u.must(err)
	var was, is any
	u.must(json.Unmarshal([]byte(stored), &was))
	u.must(json.Unmarshal(written, &is))
	var compare func(path string, was, is any)
	compare = func(path string, was, is any) {
		switch was := was.(type) {
		case map[string]any:
			is, _ := is.(map[string]any)
			for key, value := range was {
				compare(path+"."+key, value, is[key])
			}
		case []any:
			is, _ := is.([]any)
			for i, value := range was {
				var read any
				if i < len(is) {
					read = is[i]
				}
				compare(path+"[]", value, read)
			}
		default:
			if was != is {
				u.Errorf("%s was stored as %v, and is read as %v", path, was, is)
			}
		}
	}
	compare("", was, is)
}

func TestStoredRecipe(t *testing.T) {
	u, dir := &user{TB: t}, t.TempDir()
	u.must(os.CopyFS(dir, os.DirFS(storedDir)))
	r, err := recipe.Load(filepath.Join(dir, "tfwheel.toml"))
	u.must(err)
	// A bundle holds a recipe in this form.
	u.wantWhole(strings.ReplaceAll(u.read(filepath.Join(dir, "recipe.json")), "/stored", dir), r)
}

func TestStoredLockReportAndIndex(t *testing.T) {
	u := withStoredFiles(t)
	base := filepath.Join(u.dir, "dist", storedStem)
	locked, err := lock.Read(base + report.LockSuffix)
	u.must(err)
	u.wantWhole(u.read(base+report.LockSuffix), locked)
	reports := report.In(filepath.Dir(base))
	if len(reports) != 1 {
		t.Fatalf("the reports are %v", reports)
	}
	u.wantWhole(u.read(base+report.Suffix), reports[0].Report)

	page := filepath.Join(u.dir, "dist", "simple", "tfwheel-sample", "index.json")
	before := u.read(page)
	u.run(0, "index", "dist")
	u.wantWhole(before, json.RawMessage(u.read(page)))
}

func TestStoredBundle(t *testing.T) {
	u := withStoredFiles(t)
	path := filepath.Join(u.dir, "tfwheel.bundle")
	stored, err := exec.Command("tar", "xOf", path, "manifest.json").Output()
	u.must(err)
	m, err := bundle.Check(t.Context(), path)
	u.must(err)
	u.wantWhole(string(stored), m)
	// The source and the recipe open; only the packages that the fixture leaves out are missed.
	o := u.run(1, "build", "--bundle", path)
	if !strings.Contains(o.printed, "numpy-2.4.6") || strings.Contains(o.printed, "stride") || o.Builds[0].Source.Version != "0.1.0" {
		t.Error(o.printed)
	}
}

func TestStoredCache(t *testing.T) {
	u := withStoredFiles(t)
	u.must(os.Mkdir(u.cache, 0o755))
	u.must(exec.Command("tar", "xzf", filepath.Join(u.dir, "cache.tar.gz"), "-C", u.cache).Run())
	s, err := store.Open(u.cache)
	u.must(err)
	if digest := s.Recall("https://downloads.sample.invalid/stride-1.0.tar"); !s.Has(digest) {
		t.Errorf("the download is lost; its address gives %q", digest)
	}
	if !store.Intact(s.Path("unpacked", "sample-a709b4a1a0b3c71a")) {
		t.Error("the unpacked folder no longer counts")
	}
	paths := slot.At(s, "9e4bb60236d57d44", "")
	var state slot.State
	u.must(store.ReadJSON(paths.In("state.json"), &state))
	u.wantWhole(u.read(paths.In("state.json")), state)
	if o := u.run(0, "cache", "list"); !strings.Contains(o.printed, "9e4bb60236d57d44") {
		t.Errorf("the slot is not listed: %s", o.printed)
	}
}

// testStoredLockBuilds builds the stored bundle's source from the stored lock. That names other people's packages at
// addresses that do not exist, so they are taken from a lock of this machine.
func testStoredLockBuilds(u *user, current string) {
	stored, err := lock.Read(filepath.Join(storedDir, "dist", storedStem+report.LockSuffix))
	u.must(err)
	here, err := lock.Read(current)
	u.must(err)
	stored.Toolchains, stored.Downloads = here.Toolchains, here.Downloads
	stored.BuildPackages, stored.TestPackages = here.BuildPackages, here.TestPackages
	stored.Settings["python"] = here.Python()
	path := filepath.Join(u.dir, "first.lock")
	u.must(store.WriteJSON(path, stored))

	s, err := store.Open(u.cache)
	u.must(err)
	m, err := bundle.Import(u.Context(), filepath.Join(storedDir, "tfwheel.bundle"), s)
	u.must(err)
	source := m.Files[slices.IndexFunc(m.Files, func(file bundle.File) bool { return file.Name == "source" })]
	dir := filepath.Join(u.dir, "first")
	u.must(sample.Write(dir))
	u.must(os.RemoveAll(filepath.Join(dir, "project")))
	u.must(archive.Unpack(u.Context(), s.BlobPath(source.SHA256), filepath.Join(dir, "project")))
	u.wantChecks(u.run(0, "build", "--lock", path, "--out", dir, filepath.Join(dir, recipe.DefaultName)), verify.Passed, "matmul", "command")
}
