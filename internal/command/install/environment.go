package install

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/system/pyenv"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/toolchains"
)

// The programs that can make an environment.
const (
	Venv  = "venv"
	UV    = "uv"
	Conda = "conda"
)

// Environment is where the packages go.
type Environment struct {
	Path    string `json:"path"`
	Manager string `json:"manager"`
	Exists  bool   `json:"exists"`
	// Python is that of one which exists, and else the one that it is made from, if the machine has it.
	Python toolchains.Tool `json:"-"`
}

func exists(elem ...string) bool {
	_, err := os.Lstat(filepath.Join(elem...))
	return err == nil
}

func invalid(fix, format string, args ...any) error {
	return finding.Errorf(finding.EnvironmentInvalid, format, args...).WithFix("%s", fix)
}

// Look says what is at a path. It refuses a folder that holds anything but an environment.
func Look(ctx context.Context, path string) (Environment, error) {
	e := Environment{Path: path}
	entries, err := os.ReadDir(path)
	switch {
	case !exists(path) || err == nil && len(entries) == 0 || isHalfMade(path):
		return e, nil
	case exists(path, "condabin") && exists(path, "envs"):
		return e, invalid("Name a new folder with --env.", "%s is conda's base environment, which TensorFlow's limits could break", path)
	case exists(path, "conda-meta"):
		e.Manager = Conda
	case exists(path, "pyvenv.cfg") || exists(path, "bin", "activate_this.py"):
		e.Manager = Venv
	default:
		return e, invalid("Name a new or empty folder, or an environment, with --env.", "%s exists, and is no Python environment", path)
	}
	e.Exists = true
	if e.Python, err = toolchains.At(ctx, toolchains.Python, e.pyenv().Python()); err != nil && ctx.Err() == nil {
		return e, invalid("Remove it, or name another folder with --env.", "the environment %s has no Python that runs: %v", path, err)
	}
	return e, err
}

func (e Environment) pyenv() pyenv.Env {
	return pyenv.Env{Dir: e.Path, Base: e.Python, Conda: e.Manager == Conda}
}
