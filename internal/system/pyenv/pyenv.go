// Package pyenv makes virtual environments for Python 2.7 and 3, and installs into them with pip.
package pyenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

var nameSeparators = regexp.MustCompile(`[-_.]+`)

// Env is a virtual environment, which need not exist yet.
type Env struct {
	Dir  string
	Base toolchains.Tool
	// Conda says that it is a conda environment, which Windows lays out in another way.
	Conda bool
	// Vars is the environment of pip and Python.
	Vars proc.Env
	// Line, if set, sees what they print.
	Line func(string)
}

// Bin returns the folder of the environment's programs.
func (e Env) Bin() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(e.Dir, "Scripts")
	}
	return filepath.Join(e.Dir, "bin")
}

// Python returns the environment's interpreter.
func (e Env) Python() string {
	switch {
	case runtime.GOOS != "windows":
		return filepath.Join(e.Bin(), "python")
	case e.Conda:
		return filepath.Join(e.Dir, "python.exe")
	}
	return filepath.Join(e.Bin(), "python.exe")
}

// Libraries returns the folder of the environment's packages.
func (e Env) Libraries() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(e.Dir, "Lib", "site-packages")
	}
	return filepath.Join(e.Dir, "lib", "python"+version.Cut(e.Base.Version, 2), "site-packages")
}

// Command returns a command that runs with the environment active.
func (e Env) Command(args ...string) proc.Cmd {
	// pip's own cache would hide downloads from the lock, and ours has them anyway. Any value turns it off, and pip 18 takes only a false one.
	env := e.Vars.Prepend("PATH", e.Bin()).With(proc.Env{
		"VIRTUAL_ENV": e.Dir, "PYTHONNOUSERSITE": "1", "PIP_NO_CACHE_DIR": "off", "PIP_NO_INPUT": "1",
		"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_PYTHON_VERSION_WARNING": "1", "PIP_CONFIG_FILE": os.DevNull,
	})
	if e.Conda && runtime.GOOS == "windows" {
		env = env.Prepend("PATH", e.Dir, filepath.Join(e.Dir, "Library", "bin"))
	}
	return proc.Cmd{Args: args, Dir: filepath.Dir(e.Dir), Env: env, Line: e.Line}
}

// CanCreate reports whether a Python has what [Env.Create] needs.
func CanCreate(python toolchains.Tool) bool {
	if version.In(python.Version, "2") {
		return slices.Contains(python.Modules, "pip")
	}
	return slices.Contains(python.Modules, "ensurepip")
}

// Create makes the environment, with a pip that knows today's wheel tags.
func (e Env) Create(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(e.Dir), 0o755); err != nil {
		return err
	}
	if version.AtLeast(e.Base.Version, "3") {
		if err := e.Command(e.Base.Path, "-m", "venv", e.Dir).Run(ctx); err != nil {
			return e.cannotCreate(ctx, err)
		}
		if version.AtLeast(e.Base.Version, "3.9") {
			return nil
		}
		return e.InstallUnder(ctx, os.DevNull, "pip>=20.3,<22")
	}
	// Python 2 has no venv module, and these are the last virtualenv releases that run on it.
	helper, err := os.MkdirTemp(e.Vars["TMPDIR"], "virtualenv-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(helper)
	err = e.Command(e.Base.Path, "-m", "pip", "install", "--quiet", "--target", helper, "virtualenv==16.7.12").Run(ctx)
	if err == nil {
		err = e.linkLibpython()
	}
	if err == nil {
		err = e.Command(e.Base.Path, filepath.Join(helper, "virtualenv.py"), "--quiet", "--no-download", e.Dir).Run(ctx)
	}
	return e.cannotCreate(ctx, err)
}

// linkLibpython serves virtualenv's copy of an interpreter that looks for its library in ../lib, as conda's does.
func (e Env) linkLibpython() error {
	const name = "libpython2.7.so.1.0"
	library := filepath.Join(e.Base.Path, "..", "..", "lib", name)
	if _, err := os.Stat(library); err != nil {
		return nil
	}
	if _, err := os.Lstat(filepath.Join(e.Dir, "lib", name)); err == nil {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Join(e.Dir, "lib"), 0o755), os.Symlink(library, filepath.Join(e.Dir, "lib", name)))
}

func (e Env) cannotCreate(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return finding.Errorf(finding.ToolchainMissing, "%s cannot make a virtual environment: %v", e.Base.Path, err).
		WithFix("Install its venv and pip modules (python3-venv on Debian), or set [toolchains] managed = true.")
}

// Install runs pip install. The constraints hold packages to versions without asking for them.
func (e Env) Install(ctx context.Context, constraints []string, requirements ...string) error {
	file := e.constraintsFile()
	if err := os.WriteFile(file, []byte(strings.Join(constraints, "\n")+"\n"), 0o644); err != nil {
		return err
	}
	return e.InstallUnder(ctx, file, requirements...)
}

// InstallUnder runs pip install with the constraints in a file.
func (e Env) InstallUnder(ctx context.Context, file string, requirements ...string) error {
	// Any user of the machine can read a process's arguments, so an address with a secret goes in a file.
	hasSecret := func(requirement string) bool { return redact.String(requirement) != requirement }
	args := slices.DeleteFunc(slices.Clone(requirements), hasSecret)
	if len(args) < len(requirements) {
		private := filepath.Join(e.Dir, "tfwheel-requirements.txt")
		defer os.Remove(private)
		secret := slices.DeleteFunc(slices.Clone(requirements), func(requirement string) bool { return !hasSecret(requirement) })
		if err := os.WriteFile(private, []byte(strings.Join(secret, "\n")+"\n"), 0o600); err != nil {
			return err
		}
		args = append(args, "--requirement", private)
	}
	if err := e.Command(e.pipInstall(file, args)...).Run(ctx); err != nil {
		return fmt.Errorf("pip install: %w", err)
	}
	return nil
}

// InstallCommand returns the command that [Env.Install] runs.
func (e Env) InstallCommand(requirements ...string) []string {
	return e.pipInstall(e.constraintsFile(), requirements)
}

func (e Env) constraintsFile() string { return filepath.Join(e.Dir, "constraints.txt") }

func (e Env) pipInstall(constraintsFile string, args []string) []string {
	// An index often has a newer source release than wheel for an old Python, and that would need a compiler.
	return append([]string{e.Python(), "-m", "pip", "install", "--prefer-binary", "--progress-bar=off", "--no-compile", "--constraint", constraintsFile}, args...)
}

// Packages lists what came from an index, as name==version, less the named distributions.
func (e Env) Packages(ctx context.Context, less ...string) ([]string, error) {
	command := e.Command(e.Python(), "-m", "pip", "list", "--format=freeze")
	command.Line = nil
	out, err := command.Text(ctx)
	return slices.DeleteFunc(strings.Fields(out), func(line string) bool {
		return slices.ContainsFunc(append(less, "pip"), func(name string) bool {
			_, listed := Pinned([]string{line}, name)
			return listed
		})
	}), err
}

// Pinned returns a distribution's version from a list such as [Env.Packages] gives.
func Pinned(pins []string, name string) (release string, listed bool) {
	for _, pin := range pins {
		if other, release, _ := strings.Cut(pin, "=="); Normalize(other) == Normalize(name) {
			return release, true
		}
	}
	return "", false
}

// Normalize spells a distribution's name in the one way by which two can be compared.
func Normalize(name string) string {
	return nameSeparators.ReplaceAllString(strings.ToLower(name), "-")
}

// UserIndex returns the index to which the user's own pip is set, or "" for pip's default.
func UserIndex(ctx context.Context, python string) string {
	if index := os.Getenv("PIP_INDEX_URL"); index != "" {
		return index
	}
	env := proc.BaseEnv().Inherit("HOME", "XDG_CONFIG_HOME", "PIP_CONFIG_FILE", "APPDATA")
	out, _ := proc.Cmd{Args: []string{python, "-m", "pip", "config", "list"}, Env: env}.Text(ctx)
	// A command's own section beats the global one.
	for _, section := range []string{"install", "global"} {
		if _, rest, isSet := strings.Cut("\n"+out, "\n"+section+".index-url='"); isSet {
			index, _, _ := strings.Cut(rest, "'")
			return index
		}
	}
	return ""
}

// DefaultRelease returns the Python to install for a series that may be only "2" or "3", or empty for any.
func DefaultRelease(series string) string {
	switch series {
	case "2":
		return "2.7"
	case "3", "":
		return "3.12"
	}
	return series
}
