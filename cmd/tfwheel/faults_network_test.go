//go:build linux && faults

package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// addDownloads commits a workspace that loads from so many more archives, one after another.
func (u pipelineUser) addDownloads(count int) {
	workspace := u.read(filepath.Join(u.project, "WORKSPACE"))
	for i := range count {
		var packed bytes.Buffer
		out := tar.NewWriter(&packed)
		for _, file := range [][2]string{{"BUILD", ""}, {"defs.bzl", fmt.Sprintf("part%d = 1\n", i)}} {
			u.must(out.WriteHeader(&tar.Header{Name: file[0], Mode: 0o644, Size: int64(len(file[1]))}))
			_, _ = io.WriteString(out, file[1])
		}
		u.must(out.Close())
		u.write(fmt.Sprintf("served/mirror/part%d.tar", i), packed.String())
		workspace += fmt.Sprintf(`http_archive(name = "part%d", sha256 = %q, urls = ["https://downloads.sample.invalid/part%[1]d.tar"])
load("@part%[1]d//:defs.bzl", "part%[1]d")
`, i, store.Digest(packed.Bytes()))
	}
	u.write("served/project/WORKSPACE", workspace)
	u.commit()
}

// asMirror serves, as HOST/PATH, the project and all that this user's builds have downloaded, conda's and pip's files too.
func (u pipelineUser) asMirror() http.HandlerFunc {
	s, err := store.Open(u.cache)
	u.must(err)
	git := testtools.GitServer(u, "/git.sample.invalid", filepath.Dir(u.project))
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/git.sample.invalid/") {
			git.ServeHTTP(w, r)
		} else if digest := s.Recall("https:/" + r.RequestURI); digest != "" {
			http.ServeFile(w, r, s.BlobPath(digest))
		} else {
			http.NotFound(w, r)
		}
	}
}

// buildFrom builds the sample with an empty cache, and with no place to ask but these mirrors.
func buildFrom(t *testing.T, settings string, mirrors ...string) (*user, output) {
	u := newUserWithEmptyCache(t)
	bazel := testtools.Install(t, toolchains.Request{Kind: toolchains.Bazel, Version: "6.5.0"})
	recipe := fmt.Sprintf("%s\n%s\nsource.url = 'https://git.sample.invalid/project'\nnetwork.mirrors_only = true\nbazel.path = %q\n", installsPython, settings, bazel.Path)
	for _, mirror := range mirrors {
		recipe += fmt.Sprintf("[[mirror]]\nprefix = 'https://'\nurl = '%s/'\n", mirror)
	}
	u.write("tfwheel.toml", recipe)
	o := u.run(0, "build")
	u.wantChecks(o, verify.Passed, "matmul", "training")
	return u, o
}

// serveWithOutage stops listening for a minute at the first request whose path has this text.
func serveWithOutage(t *testing.T, handler http.Handler, text string) (address string) {
	first, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	before, after := &http.Server{}, &http.Server{Handler: handler}
	var outage sync.Once
	before.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, text) {
			handler.ServeHTTP(w, r)
			return
		}
		outage.Do(func() {
			_ = before.Close()
			time.AfterFunc(time.Minute, func() {
				if again, err := net.Listen("tcp", first.Addr().String()); err == nil {
					_ = after.Serve(again)
				}
			})
		})
	})
	go func() { _ = before.Serve(first) }()
	t.Cleanup(func() {
		_ = before.Close()
		_ = after.Close()
	})
	return "http://" + first.Addr().String()
}

// serveSilence takes requests and answers none. held returns the time from the first of them until the last was given up.
func serveSilence(t *testing.T) (address string, held func() time.Duration) {
	var first, last atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		first.CompareAndSwap(0, time.Now().UnixNano())
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
		last.Store(time.Now().UnixNano())
	}))
	t.Cleanup(server.Close)
	return server.URL, func() time.Duration { return time.Duration(last.Load() - first.Load()) }
}

func TestFaultNetwork(t *testing.T) {
	owner := newPipelineUser(t, installsPython)
	owner.addDownloads(50)
	owner.run(0, "build")
	mirror := owner.asMirror()
	steady := httptest.NewServer(mirror)
	t.Cleanup(steady.Close)

	for step, text := range map[string]string{
		"the clone": "/git-upload-pack", "conda": "/python-3", "the build's pip": "/six/", "Bazel": "/part25.tar", "the checks' pip": "/numpy/",
	} {
		t.Run("a minute's outage in "+step, func(t *testing.T) {
			t.Parallel()
			if _, o := buildFrom(t, "", serveWithOutage(t, mirror, text)); !strings.Contains(o.printed, "waiting for 127.0.0.1") {
				t.Errorf("the build says nothing of a wait:\n%s", o.printed)
			}
		})
	}

	t.Run("a 429 with Retry-After", func(t *testing.T) {
		t.Parallel()
		var opens atomic.Pointer[time.Time]
		var refused atomic.Int32
		limited := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/part25.tar") {
				opens.CompareAndSwap(nil, new(time.Now().Add(20*time.Second)))
				if time.Now().Before(*opens.Load()) {
					refused.Add(1)
					w.Header().Set("Retry-After", "20")
					w.WriteHeader(http.StatusTooManyRequests)
					return
				}
			}
			mirror(w, r)
		}))
		defer limited.Close()
		buildFrom(t, "", limited.URL)
		if refused.Load() != 1 {
			t.Errorf("%d requests were refused", refused.Load())
		}
	})

	t.Run("a silent first mirror and a silent remote cache", func(t *testing.T) {
		t.Parallel()
		silentMirror, mirrorHeld := serveSilence(t)
		silentCache, cacheHeld := serveSilence(t)
		u, o := buildFrom(t, "bazel.remote_cache = '"+silentCache+"'", silentMirror, steady.URL)
		u.wantFinding(o, finding.RemoteUnusable, "sent nothing")
		t.Logf("the mirror held the build for %v, and the cache for %v", mirrorHeld(), cacheHeld())
		if min(mirrorHeld(), cacheHeld()) <= 0 || max(mirrorHeld(), cacheHeld()) >= time.Minute {
			t.Error("each should be asked, and cost less than a minute")
		}
	})
}
