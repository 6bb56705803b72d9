package plan

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/tree"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/workspace"
)

// declared returns a dependency with any override applied.
func (in Inputs) declared(name string) (workspace.Dependency, bool) {
	all := in.Overridden()
	i := slices.IndexFunc(all, func(d workspace.Dependency) bool { return d.Name == name && len(d.URLs) > 0 })
	if i < 0 {
		return workspace.Dependency{}, false
	}
	return all[i], true
}

// ReadToolchainRules adds to the tree's facts those that it loads from its pinned rules: the lists of CUDA, and its own compiler.
func (in Inputs) ReadToolchainRules() finding.List {
	rules, isDeclared := in.declared(tree.Rules)
	if !isDeclared || len(in.Tree.FilesInRules()) == 0 {
		return nil
	}
	files, err := in.ReadDependency(rules, in.Tree.FilesInRules())
	if err == nil {
		in.Tree.ReadRules(files, host.Processor(in.Machine.Arch))
		return nil
	}
	found := finding.From(err)[0]
	found.Severity = finding.Warning
	found.Message = "which compilers and CUDA releases this tree knows cannot be checked: " + found.Message
	return finding.List{found}
}

// UsesLocalPython reports whether the build's Python serves as the tree's hermetic one.
func (w Wish) UsesLocalPython() bool { return w.Recipe.Python.Local && w.Tree.Python.Hermetic }

// pythonPlatform is rules_python's name for the machine.
func (w Wish) pythonPlatform() string {
	systems := map[string]string{"linux": "unknown-linux-gnu", "darwin": "apple-darwin", "windows": "pc-windows-msvc"}
	return host.Processor(w.Machine.Arch) + "-" + systems[w.Machine.OS]
}

// HermeticPython returns the interpreter that the tree would download for the recipe's Python, or for its newest. It is nil if there is none.
func (in Inputs) HermeticPython() (*workspace.Dependency, error) {
	rules, isDeclared := in.declared("rules_python")
	if !isDeclared || !in.Tree.Python.Hermetic || in.UsesLocalPython() || in.Recipe.Configure["HERMETIC_PYTHON_URL"] != "" {
		return nil, nil
	}
	files, err := in.ReadDependency(rules, []string{workspace.PythonVersionsFile})
	if err != nil {
		return nil, err
	}
	// The trees patch newer interpreters into the list.
	overlay := patches.NewOverlay(files)
	for _, patch := range rules.Patches {
		text, _ := fs.ReadFile(in.Source.FS, patch.Path)
		diff, _ := patches.ReadDiff(patch.Label, string(text), rules.Patching.Strip)
		edits, _ := diff.Of(workspace.PythonVersionsFile).Edits(overlay)
		overlay.Apply(edits...)
	}
	python, err := workspace.HermeticPython(overlay, newestIn(in.Tree.Python.Versions, version.Cut(in.Python, 2)), in.pythonPlatform())
	return &python, err
}

// localPython returns how the tree is told of the build's Python: by its own variables where it has them, and else by an edit.
func (p *Plan) localPython() (flags []string, edit *workspace.Python) {
	if !p.in.UsesLocalPython() {
		return nil, nil
	}
	if p.in.Machine.OS == "windows" {
		p.Findings.Add(finding.Errorf(finding.PlatformUnsupported, "on Windows, the build's Python cannot serve as the hermetic one").WithFix("Leave out [python] local."))
	}
	python := p.in.LocalPython
	python.URL, python.SHA256 = cmp.Or(python.URL, "<python-archive>"), cmp.Or(python.SHA256, "<sha256>")
	if p.in.Workspace.Mentions("HERMETIC_PYTHON_URL") {
		return []string{
			"--repo_env=HERMETIC_PYTHON_URL=" + python.URL, "--repo_env=HERMETIC_PYTHON_SHA256=" + python.SHA256,
			"--repo_env=HERMETIC_PYTHON_PREFIX=" + workspace.PythonFolder,
		}, nil
	}
	// rules_python reads a version of two numbers as one of its own list.
	python.Version, python.Platform = version.Cut(p.Python+".0", 3), p.in.pythonPlatform()
	return nil, &python
}

// noteDownloadedTools says which tools the tree brings itself, since the plan's list has only the others.
func (p *Plan) noteDownloadedTools() {
	kit := p.in.Kit
	var tools []string
	if kit.TreeCompiler {
		// The machine's compiler only answers ./configure.
		p.Toolchains = slices.DeleteFunc(p.Toolchains, func(t tool) bool { return t.Kind == kit.Compiler.Kind })
		tools = append(tools, strings.TrimSpace("clang "+kit.TreeClang), strings.TrimSuffix("a sysroot with glibc "+p.in.Tree.OwnCompiler.Glibc, " with glibc "))
	}
	for _, part := range []tool{kit.CUDA, kit.CuDNN} {
		if slices.Contains(kit.FromTree, part.Kind) {
			tools = append(tools, part.Kind.Title()+" "+part.Version)
		}
	}
	if p.in.Tree.Python.Hermetic && !p.in.UsesLocalPython() {
		tools = append(tools, "Python "+version.Cut(p.Python, 2))
	}
	if len(tools) > 0 {
		p.Findings.Add(finding.Notef(finding.HermeticToolchain, "Bazel downloads these, and builds with them: %s", strings.Join(tools, ", ")).
			WithFix("Nothing to do. To use this machine's, set [python] local = true, [compiler] name, or the paths in [cuda]."))
	}
}
