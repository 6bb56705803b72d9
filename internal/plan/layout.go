package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/pyenv"
	"github.com/tfwheel/tfwheel/internal/slot"
	"github.com/tfwheel/tfwheel/internal/source"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Layout is where the build finds its tools. Each folder's name is a key of what it holds.
type Layout struct {
	// Python and CC are the programs that the build is given.
	Python, PythonLibraries, CC string
	// PythonEnv, if set, is the virtual environment to make, with Packages.
	PythonEnv string
	Packages  []string
	// Wrappers, if set, is the folder for toolchains.Wrap, with Headers.
	Wrappers string
	Headers  []string
	// Launcher says that the compiler's script calls the launcher.
	Launcher bool
	// Toolkits has the root that the build is given for each part of CUDA. Where that is not the tool's own, it is for toolchains.Toolkit.
	Toolkits map[toolchains.Kind]string
	// Bin is the folder for python and the small tools.
	Bin string
}

// systemPath is fixed, since every action's cache key includes it.
var systemPath = []string{"/usr/local/bin", "/usr/bin", "/bin"}

func (p *Plan) lay() {
	kit, s := p.in.Kit, p.in.Store
	l := Layout{Python: placeholder(kit.Python), PythonLibraries: cmp.Or(kit.Python.Libraries, "<site-packages>"), CC: placeholder(kit.Compiler), Toolkits: map[toolchains.Kind]string{}}
	if l.Packages = p.buildPackages(); len(l.Packages) > 0 && kit.Python.ABI != "" {
		var pins []string
		if p.in.Locked != nil {
			pins = p.in.Locked.BuildPackages
		}
		env := pyenv.Env{Dir: s.Path("envs", store.Key(identity(kit.Python), l.Packages, pins)), Base: kit.Python}
		l.PythonEnv, l.Python, l.PythonLibraries = env.Dir, env.Python(), env.Libraries()
	}
	lib := "lib64"
	if p.in.Tree.CUDA.Hermetic {
		lib = "lib"
	}
	for _, part := range []tool{kit.CUDA, kit.CuDNN, kit.NCCL} {
		switch {
		case part.Kind == "" || slices.Contains(kit.FromTree, part.Kind):
		case part.Libraries == "" || p.in.Machine.OS != "linux" || toolchains.IsToolkit(part, lib):
			l.Toolkits[part.Kind] = placeholder(part)
		default:
			l.Toolkits[part.Kind] = s.Path("views", string(part.Kind)+"-"+store.Key(identity(part)))
			if part.Kind == toolchains.CUDA {
				// nvcc names these by their real path.
				l.Headers = []string{part.Headers}
			}
		}
	}
	needsWrapping := toolchains.NeedsWrapping(kit.Compiler) || len(l.Headers) > 0
	l.Launcher = p.usesLauncher(needsWrapping)
	if kit.Compiler.Glibc != "" && (needsWrapping || l.Launcher) {
		l.Wrappers = s.Path("views", "cc-"+store.Key(identity(kit.Compiler), l.Headers))
		if l.Launcher {
			l.Wrappers += "-launcher"
		}
		l.CC = filepath.Join(l.Wrappers, "bin", string(kit.Compiler.Kind))
	}
	l.Bin = s.Path("views", "bin-"+store.Key(l.Python, kit.Programs))
	if p.in.Machine.OS == "windows" {
		l.Bin += "-" + kit.Bazel.Version
	}
	p.Layout = l

	// Bazel remembers a compiler's include folders, so another compiler gets another slot.
	key := store.Key(source.Identity(p.in.Recipe.Source.URL), kit.Bazel.Version, version.Cut(kit.Python.Version, 2),
		identity(kit.Compiler), kit.TreeCompiler, kit.CUDA.Version, l.Toolkits, kit.Capabilities, p.in.Recipe.Compiler.CPU)
	if p.in.Recipe.ROCm != nil {
		key = store.Key(key, identity(kit.ROCm), kit.GFX)
	}
	if kit.CuDNN.Path != "" {
		// Some trees copy these headers with a rule that has no inputs.
		key = store.Key(key, identity(kit.CuDNN), identity(kit.NCCL))
	}
	p.Slot = slot.At(s, key, OutputRoot(p.in.Recipe, p.in.Machine))
	p.setEnvironment()
}

func (p *Plan) setEnvironment() {
	kit, l := p.in.Kit, p.Layout
	path, own, separator := systemPath, proc.Env{}, ":"
	switch p.in.Machine.OS {
	case "windows":
		path, own = p.windowsEnv()
		separator = ";"
	case "darwin":
		// The programs in /usr/bin hand over to the tools that this names.
		path, own["DEVELOPER_DIR"] = append(slices.Clone(path), "/usr/sbin", "/sbin"), placeholder(kit.Compiler)
	default:
		if dir := filepath.Dir(l.CC); filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = slices.Concat([]string{dir}, path)
		}
		if !kit.TreeCompiler {
			own["CC"] = l.CC
		}
	}
	own["PATH"] = strings.Join(slices.Concat([]string{l.Bin}, path), separator)
	p.Env = proc.BaseEnv().With(p.Slot.Env()).With(own)
	if kit.JDK.Kind != "" {
		p.Env["JAVA_HOME"] = placeholder(kit.JDK)
	} else if kit.Bazel.Prefix != "" {
		p.Env["JAVA_HOME"] = filepath.Join(kit.Bazel.Prefix, map[string]string{"windows": "Library"}[p.in.Machine.OS], "lib", "jvm")
	}
}

// buildPackages returns what a virtual environment must hold for the build, or nil where the Python serves as it is.
func (p *Plan) buildPackages() []string {
	facts, python, extra := p.in.Tree.Python, p.in.Kit.Python, p.in.Recipe.Python.Packages
	lacks := func(name string) bool { return !slices.Contains(python.Modules, name) }
	usesNumPy := slices.Contains(facts.Packages, "numpy")
	ready := !slices.ContainsFunc(facts.Packages, lacks) && (!usesNumPy || lacks("numpy/_core/include"))
	// Markers say nothing of what is installed, so an environment is made wherever one may apply.
	conditional := slices.DeleteFunc(slices.Clone(facts.Conditional), func(requirement string) bool {
		return strings.HasSuffix(requirement, `< "3"`) && !version.In(python.Version, "2")
	})
	ready = ready && len(conditional) == 0
	if p.in.Locked != nil {
		ready = len(p.in.Locked.BuildPackages) == 0
	}
	// A lock from a hermetic tree that names no packages had no environment.
	lockHasNone := facts.Hermetic && p.in.Locked != nil && ready
	if len(facts.Packages) == 0 || lockHasNone || ready && len(extra) == 0 {
		return nil
	}
	packages := slices.Concat(facts.Packages, conditional, extra)
	if usesNumPy {
		// Every tree that is not hermetic is older than NumPy 2.
		packages[slices.Index(packages, "numpy")] = "numpy" + strings.TrimPrefix(facts.NumPy+",<2", ",")
	}
	return packages
}

// BazelEnv returns Env with what Bazel alone needs. ./configure would copy it into every action.
func (p *Plan) BazelEnv() proc.Env {
	if prefix := p.in.Kit.Bazel.Prefix; prefix != "" {
		// The helpers that conda-forge's Bazel unpacks have lost their RPATH.
		return p.Env.Prepend("LD_LIBRARY_PATH", filepath.Join(prefix, "lib"))
	}
	return p.Env
}
