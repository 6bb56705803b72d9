// Package plan decides a build, with no side effects: recipe, tree and machine give every tool,
// edit, answer, flag and command, and every reason why the build would fail.
//
// [Choose] picks the tools and [Make] does the rest.
package plan

import (
	"io/fs"
	"slices"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/slot"
	"github.com/tfwheel/tfwheel/internal/source"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/tree"
	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/toolchains"
	"github.com/tfwheel/tfwheel/workspace"
)

// Wish is what tools are chosen by.
type Wish struct {
	Recipe *recipe.Recipe
	// Python is one of the recipe's versions, or empty for any that the tree supports.
	Python  string
	Tree    *tree.Facts
	Machine host.Machine
	// Described says that the machine is another one, of whose tools nothing is known.
	Described bool
	// Locked, if set, holds each tool to its version there.
	Locked *lock.Lock
	// Unavailable are tools that could not be installed, and that the tree is to download.
	Unavailable []toolchains.Kind
}

// Inputs are all that a plan is made from.
type Inputs struct {
	Wish
	Kit   *Kit
	Store *store.Store
	// Source is the tree as it came, Patched the edits of the recipe's patches, and Workspace what both declare.
	Source    *source.Snapshot
	Patched   []patches.Edit
	Workspace *workspace.Workspace
	Overrides []Override
	Repatches []Repatch
	// Tags are the overrides that stand for release assets.
	Tags []lock.Tag
	// ReadDependency returns at least these files of a dependency, before any patch.
	ReadDependency func(d workspace.Dependency, paths []string) (fs.FS, error)
	// LocalPython has the address and digest of the build's Python, once that is packed to serve as the hermetic one.
	LocalPython workspace.Python
	// Disk holds Bazel's output.
	Disk host.Disk
	// Offline keeps the build from remote caches.
	Offline bool
	// ClosedDevices are GPU device files that this user may not open.
	ClosedDevices []string
}

// Override is a recipe's override in the form that its repository's rule takes.
type Override struct {
	workspace.Override
	// Transitive says that only another repository declares this one.
	Transitive bool
	// Folder, if set, goes to Bazel as a flag, which beats every declaration.
	Folder string
	// Pin is what a lock records.
	Pin string
}

// Plan is all that a build does.
type Plan struct {
	Source Source `json:"source"`
	Bazel  Bazel  `json:"bazel"`
	Python string `json:"python"`
	// Wheel is the file's name. A * stands for a part that only the build can tell.
	Wheel       string            `json:"wheel,omitempty"`
	Accelerator string            `json:"accelerator,omitempty"`
	Toolchains  []toolchains.Tool `json:"toolchains"`
	Configure   Configure         `json:"configure"`
	Mirrors     []Mirror          `json:"mirrors"`
	Edits       []Edit            `json:"edits"`
	Commands    [][]string        `json:"commands"`
	// Env is the environment of the commands, less the relay's address.
	Env      proc.Env     `json:"environment"`
	Slot     slot.Paths   `json:"slot"`
	Findings finding.List `json:"-"`

	Layout Layout `json:"-"`
	// Dependencies are the tree's downloads, overrides applied.
	Dependencies []workspace.Dependency `json:"-"`
	// DependenciesRead are the archives that the plan itself looked into.
	DependenciesRead []workspace.Dependency `json:"-"`
	// Lock has all that is known before the build.
	Lock *lock.Lock `json:"-"`

	in      Inputs
	overlay *patches.Overlay
}

// Source is the tree to build.
type Source struct {
	URL     string `json:"url"`
	Ref     string `json:"ref"`
	Commit  string `json:"commit"`
	Version string `json:"version"`
}

// Bazel is the Bazel to run, and how hard.
type Bazel struct {
	Version  string   `json:"version"`
	Path     string   `json:"path"`
	Targets  []string `json:"targets"`
	Jobs     int      `json:"jobs"`
	MemoryMB int      `json:"memory_mb"`
}

// Configure is the run of ./configure.
type Configure struct {
	Answers map[string]string `json:"answers"`
}

// Mirror is a mirror in force, with no credentials.
type Mirror struct {
	Prefix string `json:"prefix,omitempty"`
	Name   string `json:"name,omitempty"`
	URL    string `json:"url"`
}

// Edit is a change to one file of the tree.
type Edit struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Diff   string `json:"diff"`
}

// Make decides the build. It gives its whole answer whatever is wrong; the findings say what is.
func Make(in Inputs) *Plan {
	r := in.Recipe
	p := &Plan{
		in: in, overlay: patches.NewOverlay(in.Source.FS), Mirrors: []Mirror{}, Edits: []Edit{},
		Source: Source{redact.URL(r.Source.URL), string(r.Source.Ref), in.Source.Commit, in.Tree.Version},
		Python: in.Kit.Python.Version, Accelerator: r.Accelerator, Toolchains: in.Kit.Tools(),
	}
	p.Findings.Add(slices.Concat(in.Source.Findings, in.Kit.Findings)...)
	for _, m := range r.Mirrors {
		p.Mirrors = append(p.Mirrors, Mirror{m.Prefix, m.Name, redact.URL(m.URL)})
	}
	p.noteDownloadedTools()
	p.lay()
	p.sizeBazel()
	p.answer()
	p.edit()
	p.Commands = [][]string{{"bash", "./configure"}, p.BuildCommand(p.Bazel.Jobs)}
	if command := p.PackageCommand(); command != nil {
		p.Commands = append(p.Commands, command)
	}
	p.Wheel = p.wheelName()
	p.checkTree()
	p.checkSettings()
	p.checkMachine()
	p.checkRemotes()
	p.Findings = p.Findings.Allow(r.Allow)
	return p
}

// Tree returns the tree as it is built, and Changes the edits that make it so.
func (p *Plan) Tree() fs.FS { return p.overlay }

// Changes returns the edits with their content.
func (p *Plan) Changes() []patches.Edit { return p.overlay.Edits() }

// Kit returns the tools that the plan was made with.
func (p *Plan) Kit() *Kit { return p.in.Kit }

// MakesWheel is false where --target asks for something else.
func (p *Plan) MakesWheel() bool { return len(p.in.Recipe.Targets) == 0 }
