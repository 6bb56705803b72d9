package resolve

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/archive"
	"github.com/tfwheel/tfwheel/internal/system/host"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
	"github.com/tfwheel/tfwheel/workspace"
)

// packPython returns an archive that rules_python takes for an interpreter. Few Pythons can be moved, so it has only the headers
// and a script that starts this one, by way of an empty virtual environment that hides its packages.
func packPython(ctx context.Context, s *store.Store, python toolchains.Tool) (address, digest string, err error) {
	dir := s.Path("views", "python-"+store.Key(python.Path, python.Version, python.Headers))
	packed := filepath.Join(dir, "python.tar")
	err = store.Once(ctx, dir, func() error {
		environment, files := filepath.Join(dir, "env"), filepath.Join(dir, "files")
		defer os.RemoveAll(files)
		if _, err := proc.Ask(ctx, python.Path, "-m", "venv", "--without-pip", environment); err != nil {
			return err
		}
		script := "#!/bin/sh\nexec " + shellquote.Join(filepath.Join(environment, "bin", "python")) + " \"$@\"\n"
		if err := store.WriteFile(filepath.Join(files, "bin", "python3"), []byte(script), 0o755); err != nil {
			return err
		}
		if err := copyHeaders(python, filepath.Join(files, "include", "python"+version.Cut(python.Version, 2))); err != nil {
			return err
		}
		return store.Write(packed, 0o644, func(w io.Writer) error { return archive.Pack(w, os.DirFS(files), workspace.PythonFolder) })
	})
	if err == nil {
		digest, err = store.FileDigest(packed)
	}
	return fetch.FileURL(packed), digest, err
}

func copyHeaders(python toolchains.Tool, to string) error {
	if err := os.CopyFS(to, os.DirFS(python.Headers)); err != nil {
		return err
	}
	// Debian's pyconfig.h only includes the real one, from a folder that a compiler with a sysroot of its own does not search.
	actual := filepath.Join(filepath.Dir(python.Headers), host.Multiarch(), filepath.Base(python.Headers), "pyconfig.h")
	if _, err := os.Stat(actual); err != nil {
		return nil
	}
	return store.Write(filepath.Join(to, "pyconfig.h"), 0o644, store.From(actual))
}
