//go:build linux && faults

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// planted describes each of the user's files, by its path, so that any change or swap shows.
type planted map[string]string

func describeFile(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return "gone"
	}
	digest, _ := store.FileDigest(path)
	return fmt.Sprint(digest, info.Mode(), info.ModTime(), info.Sys().(*syscall.Stat_t).Ino)
}

// plant puts files into each folder, and beside it under the names that a program might take for its scratch work.
func (p planted) plant(u *user, dirs ...string) {
	for _, dir := range dirs {
		for _, suffix := range []string{"/notes.txt", "/.hidden", "/mine/data.json", "/build.log", ".bak", ".tmp/x", "-virtualenv/x", ".tfwheel-scratch/x"} {
			if path := dir + suffix; p[path] == "" {
				u.must(store.WriteFile(path, []byte("the user's "+path), 0o640))
				p[path] = describeFile(path)
			}
		}
	}
}

func (p planted) wantUnchanged(u *user, when string) {
	u.Helper()
	for path, was := range p {
		if now := describeFile(path); now != was {
			u.Fatalf("%s, %s is %s, and was %s", when, path, now, was)
		}
	}
}

func TestFaultPlantedFiles(t *testing.T) {
	owner := newPipelineUser(t, "")
	in := func(names ...string) string { return filepath.Join(append([]string{owner.dir}, names...)...) }
	files := planted{}
	files.plant(owner.user, owner.dir, owner.cache, filepath.Join(owner.cache, "v1"), in("dist"), in("dist", "simple"), in("dist", "simple", "tensorflow"), in("reports"))
	for _, kind := range store.Kinds {
		files.plant(owner.user, filepath.Join(owner.cache, "v1", kind))
	}
	for _, path := range []string{owner.tinyWheel("dist", "tensorflow", "0.0.1", "any"), owner.write("dist/simple/other/index.html", "<html>mine</html>")} {
		files[path] = describeFile(path)
	}
	built := owner.run(0, "build").Wheels[0].Path
	files.wantUnchanged(owner.user, "after the first build")
	owner.run(0, "install", built, "--env", "project")
	libraries, _ := filepath.Glob(in("project", "lib", "python*", "site-packages"))
	files.plant(owner.user, in("project"), in("project", "bin"), libraries[0], filepath.Join(libraries[0], "tensorflow"))
	failing := owner.release(built, "bad", "tensorflow", "2.15.0", "9.9.9")

	for _, c := range []struct {
		name   string
		args   []string
		status int
		// prepare gives each run work to do.
		prepare func()
	}{
		{"init", []string{"init", "new.toml"}, 0, func() { _ = os.Remove(in("new.toml")) }},
		{"build", []string{"build", "--junit", "reports/junit.xml"}, 0, owner.changeEverySource},
		{"bundle", []string{"bundle", "create", "--bundle", "reports/tf.bundle"}, 0, func() {}},
		{"verify", []string{"verify", built}, 0, func() {}},
		{"install anew", []string{"install", built, "--env", "fresh"}, 0, func() { _ = os.RemoveAll(in("fresh")) }},
		{"install again", []string{"install", built, "--env", "project"}, 0, func() {}},
		{"install that fails", []string{"install", failing, "--env", "project"}, 1, func() {}},
		{"index", []string{"index", "dist", "--keep", "1"}, 0, func() {}},
		{"prune", []string{"cache", "prune", "--max-size", "0"}, 0, func() {}},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := owner.in(t)
			c.prepare()
			started := time.Now()
			u.run(c.status, c.args...)
			took := time.Since(started)
			files.wantUnchanged(u, "after a whole run")
			// One kill falls into each half of the run.
			for half := range 2 {
				c.prepare()
				cmd := u.command(c.args...)
				u.must(cmd.Start())
				time.Sleep(time.Duration((float64(half) + owner.random.Float64()) / 2 * float64(took)))
				_ = cmd.Process.Kill()
				_ = cmd.Wait()
				files.wantUnchanged(u, "after a kill")
				if c.name == "init" {
					c.prepare()
				}
				u.run(c.status, c.args...)
				files.wantUnchanged(u, "after a kill and another run")
			}
		})
	}
	owner.inEnv("project", true, "0.1.0", "-c", "import tensorflow; print(tensorflow.__version__)")
}
