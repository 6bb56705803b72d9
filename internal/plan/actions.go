package plan

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfwheel/tfwheel/bazelrc"
	"github.com/tfwheel/tfwheel/internal/proc"
)

// An action's environment is part of its cache key. So that another slot, Python or user finds the same keys,
// actions name our folders through links in the output base, two levels above where they run.
const (
	LinksDir    = "tfwheel"
	ShellScript = "env.sh"
	linksPath   = "/proc/self/cwd/../../" + LinksDir + "/"
)

// Actions is how Bazel's actions find our tools.
type Actions struct {
	// Links has the target of each link in LinksDir, and Script the text of ShellScript there.
	Links  map[string]string
	Script string

	plain, linked proc.Env
}

// actionsRunInOutputBase reports whether an action finds the output base two levels above it. A sandbox has another depth.
func (p *Plan) actionsRunInOutputBase() bool {
	sandboxed := slices.ContainsFunc(p.in.Recipe.Bazel.Flags, func(flag string) bool { return strings.Contains(flag, "sandbox") })
	return p.in.Machine.OS == "linux" && !sandboxed && bazelrc.Knows(p.in.Kit.Bazel.Version, "--repo_env")
}

// Actions returns no links where actions must be given the paths themselves.
func (p *Plan) Actions() Actions {
	a := Actions{Links: map[string]string{}, plain: proc.Env{"PATH": p.Env["PATH"]}, linked: proc.Env{}}
	if !p.actionsRunInOutputBase() {
		return a
	}
	if p.in.Kit.Bazel.Prefix != "" {
		a.plain["LD_LIBRARY_PATH"] = p.BazelEnv()["LD_LIBRARY_PATH"]
	}
	for variable, list := range a.plain {
		folders := filepath.SplitList(list)
		for i, folder := range folders {
			if strings.HasPrefix(folder, p.in.Store.Path()) {
				name := variable + "-" + strconv.Itoa(i)
				a.Links[name], folders[i] = folder, linksPath+name
			}
		}
		a.linked[variable] = strings.Join(folders, ":")
	}
	for variable, linked := range map[string]string{"PYTHON_BIN_PATH": "PATH-0/python", "PYTHON_LIB_PATH": "site-packages"} {
		if answer, asked := p.Configure.Answers[variable]; asked {
			a.plain[variable], a.linked[variable] = answer, linksPath+linked
		}
	}
	a.Links["site-packages"] = p.Layout.PythonLibraries
	// A shell may change its folder, and so gets the paths themselves.
	a.Script, a.linked["BASH_ENV"] = "unset BASH_ENV\n", linksPath+ShellScript
	for _, pair := range a.plain.List() {
		a.Script += "export " + shellquote.Join(pair) + "\n"
	}
	return a
}

func (a Actions) flags() (flags []string) {
	for _, pair := range a.plain.With(a.linked).List() {
		flags = append(flags, "--action_env="+pair, "--host_action_env="+pair)
	}
	if len(a.linked) == 0 {
		return flags
	}
	for _, pair := range a.plain.With(proc.Env{"BASH_ENV": ""}).List() {
		flags = append(flags, "--repo_env="+pair)
	}
	return append(flags, "--spawn_strategy=standalone")
}
