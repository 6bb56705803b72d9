package plan

import (
	"github.com/tfwheel/tfwheel/internal/system/host"
	"github.com/tfwheel/tfwheel/internal/system/proc"
)

// platform is what differs by the system that builds.
type platform interface {
	chooseCompiler(chooser)
	// needsProgram is false for a small tool that the tree's scripts do not call there, or that the system brings.
	needsProgram(name string) bool
	// environment returns the variables by which the build finds its tools, PATH among them.
	environment(*planner) proc.Env
	// defaultOptFlags answers ./configure where the recipe names no processor. "" is for the usual answer.
	defaultOptFlags() string
	rcFlags(*planner) []string
	// unquotedPaths are those of its tools that the tree's scripts leave unquoted.
	unquotedPaths(*planner) []string
	check(*planner)
	// wheelTag is the last part of a wheel's name, and triple what rules_python has after the processor.
	wheelTag(*planner) string
	triple() string
}

func platformOf(m host.Machine) platform {
	switch m.OS {
	case "darwin":
		return macOS{}
	case "windows":
		return windows{}
	}
	return linux{}
}

// systemPath is fixed, since every action's cache key includes it.
var systemPath = []string{"/usr/local/bin", "/usr/bin", "/bin"}
