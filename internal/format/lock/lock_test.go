package lock

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

func sample() *Lock {
	return &Lock{
		Format: Format, Source: Source{Commit: "c1", SHA256: "s1", Submodules: []source.Submodule{{Path: "google/protobuf", Commit: "p1"}}},
		Settings: map[string]string{"python": "3.11"}, Edits: map[string]string{"WORKSPACE": "e1"}, Overrides: map[string]string{},
		Toolchains: []Toolchain{{Kind: toolchains.GCC, Version: "12.2.0"}},
		Traffic:    Traffic{Downloads: []Download{{URL: "https://a/x.zip", SHA256: "d1"}}, Repositories: []Repository{{Name: "re2", URL: "https://a/re2", Commit: "r1"}}},
	}
}

func TestDifferencesNameWhatChanged(t *testing.T) {
	for want, change := range map[string]func(*Lock){
		"":                                      func(l *Lock) { l.Traffic, l.Source.URL = Traffic{}, "https://elsewhere" },
		"the commit is c2, and the lock has c1": func(l *Lock) { l.Source.Commit = "c2" },
		"the source's digest is s2, and the lock has s1":                              func(l *Lock) { l.Source.SHA256 = "s2" },
		"the submodule google/protobuf is none, and the lock has p1":                  func(l *Lock) { l.Source.Submodules = nil },
		"the setting cuda is 12.4, and the lock has none":                             func(l *Lock) { l.Settings["cuda"] = "12.4" },
		"the edited file WORKSPACE is e2, and the lock has e1":                        func(l *Lock) { l.Edits["WORKSPACE"] = "e2" },
		"the override of png is commit 1, and the lock has none":                      func(l *Lock) { l.Overrides["png"] = "commit 1" },
		"the download https://a/x.zip is d2, and the lock has d1":                     func(l *Lock) { l.Downloads[0].SHA256 = "d2" },
		"the download https://a/new.zip is d1, and the lock has none":                 func(l *Lock) { l.Downloads[0].URL = "https://a/new.zip" },
		"the repository https://a/re2 is r2, and the lock has r1":                     func(l *Lock) { l.Repositories[0].Commit = "r2" },
		"GCC is none, and the lock has 12.2.0|clang is 12.2.0, and the lock has none": func(l *Lock) { l.Toolchains[0].Kind = toolchains.Clang },
	} {
		build := sample()
		change(build)
		if got := strings.Join(sample().Differences(build), "|"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestPlusSortsAndKeepsTheLater(t *testing.T) {
	earlier := Traffic{Downloads: []Download{{URL: "b", SHA256: "old"}, {URL: "c"}}}
	got := earlier.Plus(Traffic{Downloads: []Download{{URL: "b", SHA256: "new"}, {URL: "a"}}}).Downloads
	if !reflect.DeepEqual(got, []Download{{URL: "a"}, {URL: "b", SHA256: "new"}, {URL: "c"}}) {
		t.Error(got)
	}
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tfwheel.lock")
	if err := store.WriteJSON(path, sample()); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, cause := range map[string]string{`{"format": 2}`: "has format 2", `{"format": 1, "sour`: "cannot read"} {
		if err := store.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); !finding.From(err).Has(finding.LockMismatch) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
