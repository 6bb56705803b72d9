//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func (u *user) wantEntries(dir string, want ...string) {
	u.Helper()
	if got, _ := fs.Glob(os.DirFS(filepath.Join(u.dir, dir)), "*"); !slices.Equal(got, want) {
		u.Errorf("%s holds %v, want %v", dir, got, want)
	}
}

// inEnv runs an environment's Python, and wants it to succeed or not, and to print a text.
func (u *user) inEnv(env string, succeeds bool, prints string, args ...string) {
	u.Helper()
	cmd := exec.Command(filepath.Join(u.dir, env, "bin", "python"), args...)
	cmd.Dir = u.dir
	if out, err := cmd.CombinedOutput(); (err == nil) != succeeds || !strings.Contains(string(out), prints) {
		u.Errorf("python %v: %v, want %q in:\n%s", args, err, prints, out)
	}
}

// state describes each file below a folder.
func (u *user) state(dir string) map[string]string {
	files := map[string]string{}
	u.must(filepath.Walk(filepath.Join(u.dir, dir), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
		return err
	}))
	return files
}

// release writes the sample's wheel into dir as another distribution, whose module has a version, and which needs more.
func (u *user) release(sample, dir, name, version, module string, requires ...string) string {
	u.Helper()
	altered := u.altered(sample, func(member, content string) string {
		switch {
		case member == "tensorflow/__init__.py":
			return content + "\n__version__ = '" + module + "'\n"
		case strings.HasSuffix(member, "/METADATA"):
			for _, requirement := range requires {
				content = strings.Replace(content, "Requires-Dist:", "Requires-Dist: "+requirement+"\nRequires-Dist:", 1)
			}
		}
		return content
	})
	u.must(os.MkdirAll(filepath.Join(u.dir, dir), 0o755))
	path, err := wheel.Repack(altered, filepath.Join(u.dir, dir), wheel.RepackOptions{Name: name, Version: version})
	u.must(err)
	return path
}

// tinyWheel writes a wheel with one module, which knows its version.
func (u *user) tinyWheel(dir, name, version, platform string, requires ...string) string {
	u.Helper()
	info, metadata := name+"-"+version+".dist-info/", "Metadata-Version: 2.1\nName: "+name+"\nVersion: "+version+"\n"
	for _, requirement := range requires {
		metadata += "Requires-Dist: " + requirement + "\n"
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for member, content := range map[string]string{
		name + "/__init__.py": "__version__ = '" + version + "'\n", info + "METADATA": metadata,
		info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-" + platform + "\n", info + "RECORD": info + "RECORD,,\n",
	} {
		file, err := archive.Create(member)
		u.must(err)
		_, _ = file.Write([]byte(content))
	}
	u.must(archive.Close())
	return u.write(filepath.Join(dir, name+"-"+version+"-py3-none-"+platform+".whl"), packed.String())
}

func testInstallAndChange(u *user, sample string) {
	// Like 2.14, it needs NumPy 1 and does not say so.
	u.release(sample, "wheels", "my_flow", "2.13.0", "2.13.0", "protobuf<5")
	u.release(sample, "wheels", "my_flow", "2.14.0", "2.14.0", "protobuf<5")
	u.tinyWheel("wheels", "addon", "1.0", "any", "tensorflow>=2.14")
	first := u.run(0, "install", "wheels", "--env", "my env", "--with", "six")
	u.wantChecks(first, verify.Passed, "install", "pip-check", "import", "training", "package six")
	u.inEnv("my env", true, "2.14.0 1. 1.0", "-c", "import tensorflow, numpy, addon; print(tensorflow.__version__, numpy.__version__[:2], addon.__version__)")
	u.inEnv("my env", false, "(constraint) numpy", "-m", "pip", "install", "--no-index", u.tinyWheel("later", "greedy", "1.0", "any", "numpy>=2"))

	before := u.state("my env")
	u.wantFinding(u.run(1, "install", u.release(sample, "bad", "tensorflow", "2.15.0", "9.9.9"), "--env", "my env"), finding.CheckFailed, "the module says 9.9.9")
	if !maps.Equal(before, u.state("my env")) {
		u.Error("a failed install changed the environment")
	}

	u.run(0, "install", u.release(sample, "next", "tensorflow", "2.15.0", "2.15.0"), "--env", "my env", "--manager", "uv")
	u.inEnv("my env", false, "not found: my_flow", "-m", "pip", "show", "my_flow")
	u.inEnv("my env", true, "2.15.0 1.0", "-c", "import tensorflow, addon; print(tensorflow.__version__, addon.__version__)")
	u.wantEntries(".", "altered", "bad", "later", "my env", "next", "wheels")
}

// testInstallFromAMD has a mirror stand for AMD's site. It times out once, and drops the connection once.
func testInstallFromAMD(u *user, sample string) {
	path := u.release(sample, "site", "tensorflow_rocm", "2.18.1", "2.18.1")
	var asked atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := filepath.Base(path); {
		case r.URL.Path == "/rocm-rel-6.4.1/":
			_, _ = fmt.Fprintf(w, `<a href="%s">%[1]s</a>`, name)
		case r.URL.Path != "/rocm-rel-6.4.1/"+name:
			http.NotFound(w, r)
		case r.Method == http.MethodGet && asked.Add(1) == 1:
			w.WriteHeader(http.StatusRequestTimeout)
		case r.Method == http.MethodGet && asked.Load() == 2:
			panic(http.ErrAbortHandler)
		default:
			http.ServeFile(w, r, path)
		}
	}))
	defer site.Close()
	settings := u.write("site.toml", fmt.Sprintf("network.mirrors_only = true\n[[mirror]]\nprefix = 'https://repo.radeon.com/rocm/manylinux/'\nurl = '%s/'\n", site.URL))
	python := "3." + strings.TrimPrefix(strings.Split(filepath.Base(path), "-")[2], "cp3")
	o := u.run(0, "install", "--rocm", "6.4.1", "--python", python, "--manager", "uv", "--recipe", settings)
	u.wantChecks(o, verify.Passed, "version", "rocm-build")
	if !strings.Contains(o.printed, "timed out; trying again") || asked.Load() < 3 {
		u.Errorf("the wheel was asked for %d times:\n%s", asked.Load(), o.printed)
	}
}

// testInstallApplePreview gives the folder of Apple's 0.1a3 wheels that load here: its grpcio is not the one that its TensorFlow asks for.
func testInstallApplePreview(u *user, sample string) {
	u.release(sample, "apple/x86_64", "tensorflow_macos", "0.1a3", "2.4.0-rc0", "grpcio~=1.32.0", "h5py~=2.10.0", "termcolor")
	for _, name := range []string{"grpcio-1.33.2", "h5py-2.10.0", "tensorflow_addons_macos-0.1a3"} {
		name, version, _ := strings.Cut(name, "-")
		u.tinyWheel("apple/x86_64", name, version, "any")
		u.tinyWheel("apple/arm64", name, "99", "macosx_11_0_arm64")
	}
	// The preview's NumPy is in its folder too. One of its time does not run on this Python.
	if out, err := exec.Command("python3", "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--python-version", strings.Split(filepath.Base(sample), "-")[2][2:],
		"--dest", filepath.Join(u.dir, "apple", "x86_64"), "numpy<2").CombinedOutput(); err != nil {
		u.Fatalf("%v\n%s", err, out)
	}
	u.wantChecks(u.run(0, "install", "apple", "--manager", "uv"), verify.Passed, "pip-check", "version", "matmul")
	u.inEnv("tensorflow-env", true, "1.33.2 0.1a3", "-c", "import grpcio, termcolor, tensorflow_addons_macos as a; print(grpcio.__version__, a.__version__)")
}

func testInstallWithConda(u *user, sample string) {
	u.wantChecks(u.run(0, "install", sample, "--manager", "conda"), verify.Passed, "training")
	// This is all that conda would add for its own NumPy, besides half a gigabyte of files. `make test-releases` takes the real one.
	u.write("tensorflow-env/conda-meta/numpy-1.26.4-py311_0.json", "{}")
	u.env = append(u.env, "PATH="+filepath.Join(u.dir, "tensorflow-env", "bin")+":"+os.Getenv("PATH"))
	u.wantFinding(u.run(0, "doctor"), finding.NumPyTwice, "conda owns NumPy 1.26.4 and pip owns")
}
