package workspace

import (
	"fmt"
	"strings"
)

// NameError is a repository name that the workspace does not declare.
type NameError struct {
	Name string
	Near []string
}

func (e *NameError) Error() string {
	text := fmt.Sprintf("the workspace declares no repository named %q", e.Name)
	if len(e.Near) > 0 {
		text += "; near names: " + strings.Join(e.Near, ", ")
	}
	return text
}

// FindingID returns the id under which tfwheel reports the error.
func (*NameError) FindingID() string { return "name-unknown" }

// Fix returns the fix.
func (*NameError) Fix() string {
	return "Use a name from `tfwheel deps`. To override a repository that another one declares, add transitive = true."
}

// RewriteError is a declaration that cannot take the change asked for.
type RewriteError struct {
	Dependency Dependency
	Problem    string
}

func (e *RewriteError) Error() string {
	return fmt.Sprintf("%s:%d: cannot rewrite %s: %s", e.Dependency.File, e.Dependency.Line, e.Dependency.Name, e.Problem)
}

// FindingID returns the id under which tfwheel reports the error.
func (*RewriteError) FindingID() string { return "tree-unrecognised" }

// Fix returns the fix.
func (*RewriteError) Fix() string { return "Change that declaration with a file in `patches` instead." }
