//go:build linux && faults

package main

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/sample"
	"github.com/tfwheel/tfwheel/toolchains"
)

const ballastBytes = 2 << 20

// installsPython passes over the machine's Pythons, and keeps its compiler.
const installsPython = `python.version = "3.10"
python.packages = "six"
toolchains.managed = true
compiler.path = "/usr/bin/gcc"`

// pipelineUser builds the sample from a slow loopback server. Their cache shares nothing, so it may be ruined.
type pipelineUser struct {
	*user
	project, workspace string
	random             *rand.Rand
	// downloaded counts the bytes of archives that the server has sent.
	downloaded *atomic.Int64
}

type slowWriter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (w slowWriter) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(len(data)) * time.Second / ballastBytes)
	w.sent.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}

func newPipelineUser(t *testing.T, recipe string) pipelineUser {
	u := pipelineUser{user: newUserWithEmptyCache(t), random: rand.New(rand.NewPCG(1, 2)), downloaded: &atomic.Int64{}}
	served := filepath.Join(u.dir, "served")
	u.must(sample.Write(served))
	u.project = filepath.Join(served, "project")
	u.workspace = u.read(filepath.Join(u.project, "WORKSPACE"))
	u.write("served/project/ballast.bin", u.ballast())
	u.pinNewDownload()
	git := testtools.GitServer(t, "/git", served)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/git/") {
			git.ServeHTTP(slowWriter{w, &atomic.Int64{}}, r)
		} else {
			http.FileServer(http.Dir(served)).ServeHTTP(slowWriter{w, u.downloaded}, r)
		}
	}))
	t.Cleanup(server.Close)
	bazel := testtools.Install(t, toolchains.Request{Kind: toolchains.Bazel, Version: "6.5.0"})
	u.write("tfwheel.toml", fmt.Sprintf(`%s
source.url = "%s/git/project"
mirror = [{ prefix = "https://downloads.sample.invalid/", url = "%[2]s/mirror/" }]
network.mirrors_only = true
bazel = { path = %q, targets = %q }
`, recipe, server.URL, bazel.Path, trainer))
	return u
}

func (u pipelineUser) ballast() string {
	data := make([]byte, ballastBytes)
	for i := range data {
		data[i] = byte(u.random.Uint32())
	}
	return string(data)
}

// pinNewDownload commits a workspace that loads from an archive which nobody has yet.
func (u pipelineUser) pinNewDownload() {
	var packed bytes.Buffer
	out := tar.NewWriter(&packed)
	for _, file := range [][2]string{{"BUILD", ""}, {"defs.bzl", "weight = 1\n"}, {"ballast", u.ballast()}} {
		u.must(out.WriteHeader(&tar.Header{Name: file[0], Mode: 0o644, Size: int64(len(file[1]))}))
		_, _ = out.Write([]byte(file[1]))
	}
	u.must(out.Close())
	digest := store.Digest(packed.Bytes())
	u.write("served/mirror/"+digest+".tar", packed.String())
	u.write("served/project/WORKSPACE", fmt.Sprintf(`%s
http_archive(name = "ballast", sha256 = %q, urls = ["https://downloads.sample.invalid/%[2]s.tar"])
load("@ballast//:defs.bzl", "weight")
`, u.workspace, digest))
	u.commit()
}

func (u pipelineUser) commit() { u.commitAll(u.project, fmt.Sprint("night-", u.random.Uint64())) }

func (u *user) removeFromCache(patterns ...string) {
	for _, pattern := range patterns {
		for _, path := range u.inCache(pattern) {
			u.must(store.Remove(path))
		}
	}
}

// wantFinalNamesWhole reads all that passes for finished, in the cache and in the out folder.
func (u *user) wantFinalNamesWhole(out string) {
	u.Helper()
	for _, blob := range u.inCache("blobs/*") {
		if digest, _ := store.FileDigest(blob); digest != filepath.Base(blob) {
			u.Errorf("%s has the digest %s", blob, digest)
		}
	}
	for _, kind := range []string{"tools", "envs", "views", "unpacked"} {
		for _, mark := range u.inCache(kind + "/*.done") {
			if !store.Intact(strings.TrimSuffix(mark, ".done")) {
				u.Errorf("%s marks a folder that is not whole", mark)
			}
		}
	}
	_ = filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		switch content := u.read(path); filepath.Ext(path) {
		case ".json":
			err = json.Unmarshal([]byte(content), new(any))
		case ".html":
			if !strings.HasSuffix(strings.TrimSpace(content), "</html>") {
				err = errors.New("it is cut off")
			}
		case ".whl":
			var info *wheel.Info
			if info, err = wheel.Inspect(path); err == nil && info.Record.State != "ok" {
				err = fmt.Errorf("its RECORD is %s", info.Record.State)
			}
		}
		if err != nil {
			u.Errorf("%s: %v", path, err)
		}
		return nil
	})
}

func fileSizes(paths []string) (total int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}
