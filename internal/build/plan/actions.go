package plan

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfwheel/tfwheel/bazelrc"
	"github.com/tfwheel/tfwheel/internal/build/spec"
	"github.com/tfwheel/tfwheel/internal/system/proc"
)

// actionsRunInOutputBase reports whether an action finds the output base two levels above it. A sandbox has another depth.
func (p *planner) actionsRunInOutputBase() bool {
	sandboxed := slices.ContainsFunc(p.Recipe.Bazel.Flags, func(flag string) bool { return strings.Contains(flag, "sandbox") })
	return p.Machine.OS == "linux" && !sandboxed && bazelrc.Knows(p.Toolchain.Bazel.Version, "--repo_env")
}

// linksPath is where an action finds [spec.LinksDir], two levels above where it runs.
const linksPath = "/proc/self/cwd/../../" + spec.LinksDir + "/"

// linkActions returns the flags by which actions find our tools, and notes the links that those go through.
func (p *planner) linkActions() []string {
	plain := proc.Env{"PATH": p.Env["PATH"]}
	if !p.actionsRunInOutputBase() {
		return actionEnvFlags(plain)
	}
	if p.Toolchain.Bazel.Prefix != "" {
		plain["LD_LIBRARY_PATH"] = p.Bazel.Env["LD_LIBRARY_PATH"]
	}
	links := map[string]string{"site-packages": p.Layout.PythonLibraries}
	linked := proc.Env{"BASH_ENV": linksPath + spec.ShellScript}
	for variable, list := range plain {
		folders := filepath.SplitList(list)
		for i, folder := range folders {
			if strings.HasPrefix(folder, p.in.Store.Path()) {
				name := variable + "-" + strconv.Itoa(i)
				links[name] = folder
				folders[i] = linksPath + name
			}
		}
		linked[variable] = strings.Join(folders, ":")
	}
	for variable, link := range map[string]string{"PYTHON_BIN_PATH": "PATH-0/python", "PYTHON_LIB_PATH": "site-packages"} {
		if answer, asked := p.Answers[variable]; asked {
			plain[variable] = answer
			linked[variable] = linksPath + link
		}
	}
	// A shell may change its folder, and so gets the paths themselves.
	script := "unset BASH_ENV\n"
	for _, pair := range plain.List() {
		script += "export " + shellquote.Join(pair) + "\n"
	}
	p.Bazel.Links, p.Bazel.Script = links, script

	flags := actionEnvFlags(plain.With(linked))
	for _, pair := range plain.With(proc.Env{"BASH_ENV": ""}).List() {
		flags = append(flags, "--repo_env="+pair)
	}
	return append(flags, "--spawn_strategy=standalone")
}

func actionEnvFlags(env proc.Env) (flags []string) {
	for _, pair := range env.List() {
		flags = append(flags, "--action_env="+pair, "--host_action_env="+pair)
	}
	return flags
}
