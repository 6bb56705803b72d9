// Package workspace lists the downloads that a Bazel workspace declares, and points them elsewhere.
//
// [Read] evaluates WORKSPACE with stand-ins for Bazel's built-ins, so that computed addresses come
// out whole, and returns a [Workspace]. Its [Workspace.Rewrite] gives the edits for mirrors and
// overrides, which change only the bytes concerned.
package workspace

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/tfwheel/tfwheel/internal/spell"
)

// Workspace is what a tree's WORKSPACE declares.
type Workspace struct {
	// Name is empty for an unnamed workspace.
	Name         string       `json:"-"`
	Dependencies []Dependency `json:"dependencies"`
	Unresolved   []Unresolved `json:"unresolved"`

	tree fs.FS
	// files are the Starlark files that were evaluated.
	files []string
}

// Dependency is one download: an archive, a file or a git repository.
type Dependency struct {
	Name string `json:"name"`
	// URLs are alternatives, in the order that Bazel tries them.
	URLs   []string `json:"urls"`
	SHA256 string   `json:"sha256"`
	// Commit is a git repository's commit, which may be a short hash, or its tag.
	Commit      string `json:"commit"`
	Git         bool   `json:"git"`
	StripPrefix string `json:"strip_prefix,omitempty"`
	File        string `json:"file"`
	Line        int    `json:"line"`

	column int
	// attribute is the one that holds the addresses, such as "urls" or "jar_urls".
	attribute string
}

// Unresolved is a place that may declare downloads which cannot be known from the tree alone.
type Unresolved struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// Read evaluates the tree's WORKSPACE. It runs no repository rule and downloads nothing.
func Read(tree fs.FS) (*Workspace, error) {
	w := &Workspace{tree: tree, Dependencies: []Dependency{}, Unresolved: []Unresolved{}}
	for _, name := range []string{"WORKSPACE.bazel", "WORKSPACE"} {
		if _, err := fs.Stat(tree, name); err == nil {
			newEvaluator(w).run(name)
			return w, nil
		}
	}
	return nil, fmt.Errorf("the tree has no WORKSPACE: %w", fs.ErrNotExist)
}

// Find returns the first dependency of this name, or a [*NameError].
func (w *Workspace) Find(name string) (Dependency, error) {
	names := make([]string, len(w.Dependencies))
	for i, dependency := range w.Dependencies {
		names[i] = dependency.Name
	}
	if i := slices.Index(names, name); i >= 0 {
		return w.Dependencies[i], nil
	}
	return Dependency{}, &NameError{Name: name, Near: spell.Near(name, names)}
}
