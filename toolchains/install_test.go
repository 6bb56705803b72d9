package toolchains

import (
	"archive/zip"
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// program is a start followed by a zip archive, as Bazel's binaries and installers are.
func program(t *testing.T, name string, content []byte) []byte {
	file := bytes.NewBufferString("#!/bin/sh\nexit 1\n")
	packed := zip.NewWriter(file)
	packed.SetOffset(int64(file.Len()))
	member, err := packed.Create(name)
	check(t, err)
	_, err = member.Write(content)
	check(t, err)
	check(t, packed.Close())
	return file.Bytes()
}

// releases returns an installer whose downloads come from a loopback server with these files.
func releases(t *testing.T, files map[string][]byte) Installer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, has := files[r.URL.Path[1:]]; has {
			_, _ = w.Write(content)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s, err := store.Open(t.TempDir())
	check(t, err)
	client := fetch.New(s, fetch.Network{Mirrors: fetch.Mirrors{{Prefix: bazelReleases, URL: server.URL + "/"}}, MirrorsOnly: true})
	return Installer{Dir: t.TempDir(), Download: func(ctx context.Context, url, sha256 string) (string, error) {
		file, err := client.Get(ctx, fetch.Request{URLs: []string{url}, SHA256: sha256})
		return file.Path, err
	}}
}

func TestBazelIsInstalledFromItsReleases(t *testing.T) {
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x86_64", 1)
	old := program(t, "A-server.jar", program(t, "build-data.properties", []byte("build.label=0.2.2b\n")))
	for release, c := range map[string]struct {
		name    string
		content []byte
	}{
		"6.1.0":  {"6.1.0/bazel-6.1.0-" + platform, program(t, "build-label.txt", []byte("6.1.0"))},
		"0.2.2b": {"0.2.2b/bazel-0.2.2b-installer-" + platform + ".sh", program(t, "bazel-real", old)},
	} {
		request, published := Request{Kind: Bazel, Version: release}, Package{bazelReleases + c.name, store.Digest(c.content)}
		files := map[string][]byte{c.name: c.content, c.name + ".sha256": []byte(published.SHA256 + "  bazel\n")}
		installer := releases(t, files)
		bazel, err := installer.Install(t.Context(), request)
		check(t, err)
		found := (&Finder{Dir: installer.Dir, InstalledOnly: true}).Find(t.Context(), Bazel)
		if packages := Packages(bazel); bazel.Version != release || len(packages) != 1 || packages[0] != published || len(found) != 1 {
			t.Errorf("installed %+v from %v, and found %v", bazel, packages, found)
		}
		if again, err := (Installer{Dir: installer.Dir}).Install(t.Context(), request); err != nil || again.Path != bazel.Path {
			t.Errorf("a second install gives %+v, %v", again, err)
		}
		if locked, err := releases(t, map[string][]byte{c.name: c.content}).Install(t.Context(), request, published); err != nil || locked.Version != release {
			t.Errorf("from a lock: %+v, %v", locked, err)
		}

		damaged := releases(t, map[string][]byte{c.name: append(c.content, 0), c.name + ".sha256": files[c.name+".sha256"]})
		_, err = damaged.Install(t.Context(), request)
		if left := glob(damaged.Dir, "*/bin/*"); err == nil || !strings.Contains(err.Error(), published.SHA256) || len(left) > 0 {
			t.Errorf("a wrong digest gives %v, and leaves %v", err, left)
		}
	}
}

func TestWhatCanBeInstalled(t *testing.T) {
	for request, want := range map[Request]bool{
		{Kind: CUDA, Version: "12.4"}: true, {Kind: CUDA, Version: "11.8"}: false, {Kind: GCC, Version: "7"}: true,
		{Kind: GCC, Version: "5"}: false, {Kind: CuDNN, Version: "7"}: true, {Kind: "rsync"}: true,
	} {
		if CanInstall(request, true) != want || CanInstall(request, false) {
			t.Errorf("%s: want %t with conda, and false without", request, want)
		}
	}
}

// channelOf returns a conda channel in a folder, with a small package for each Bazel release.
func channelOf(t *testing.T, releases ...string) string {
	dir, packages := t.TempDir(), map[string]any{}
	for _, release := range releases {
		record := map[string]any{"name": "bazel", "version": release, "build": "0", "build_number": 0, "depends": []string{}, "subdir": "noarch"}
		files := filepath.Join(t.TempDir(), "files")
		check(t, store.WriteJSON(filepath.Join(files, "info", "index.json"), record))
		check(t, store.WriteFile(filepath.Join(files, "info", "files"), []byte("bin/bazel\n"), 0o644))
		check(t, store.WriteFile(filepath.Join(files, "bin", "bazel"), program(t, "build-label.txt", []byte(release)), 0o755))
		name := "bazel-" + release + "-0.tar.bz2"
		check(t, os.MkdirAll(filepath.Join(dir, "noarch"), 0o755))
		check(t, exec.Command("python3", "-c", "import sys, tarfile\nwith tarfile.open(sys.argv[1], 'w:bz2') as out:\n  for name in ('info', 'bin'): out.add(sys.argv[2] + '/' + name, name)", filepath.Join(dir, "noarch", name), files).Run())
		record["sha256"], _ = store.FileDigest(filepath.Join(dir, "noarch", name))
		packages[name] = record
	}
	check(t, store.WriteJSON(filepath.Join(dir, "noarch", "repodata.json"), map[string]any{"packages": packages}))
	return fetch.FileURL(dir)
}

func TestAPinnedBazelThatCannotBeHadGivesWayToTheNext(t *testing.T) {
	clients := (&Finder{}).Find(t.Context(), Conda)
	if len(clients) == 0 {
		t.Fatal("this test needs micromamba, mamba or conda")
	}
	installer := Installer{Dir: t.TempDir(), Conda: clients[0].Path, Channel: channelOf(t, "6.0.0", "6.3.2", "6.6.0", "7.0.0")}
	bazel, err := installer.Install(t.Context(), Request{Kind: Bazel, Version: "6.1.0", Oldest: "6.1.0", Newest: "6"})
	if err != nil || bazel.Version != "6.3.2" {
		t.Errorf("got %+v, %v", bazel, err)
	}
	_, err = installer.Install(t.Context(), Request{Kind: Bazel, Version: "0.26.1", Oldest: "0.24.1", Newest: "0.26.1"})
	if err == nil || !strings.Contains(err.Error(), "bazel") {
		t.Errorf("the client's reason is not told: %v", err)
	}
}
