package workspace

import (
	"errors"
	"slices"

	"github.com/tfwheel/tfwheel/patches"
)

// Mirror is another place for the same bytes: for every address under Prefix, or for the repository Name.
type Mirror struct {
	Prefix, Name string
	// URL stands for Prefix, or is the repository's whole address.
	URL string
}

// Override is other code for one repository. Its build file and the tree's patches stay.
// A git repository takes URL and Commit, or Path; an archive takes URL, SHA256 and StripPrefix.
// An empty field keeps what the tree says.
type Override struct {
	Name, URL, Commit, SHA256, Path string
	StripPrefix                     *string
}

// Changes are all that can be changed in a workspace.
type Changes struct {
	Overrides []Override
	// Mirrors apply after the overrides. The first that fits is taken.
	Mirrors []Mirror
	Patches []Repatch
	// Python, if set, takes the place of the interpreter that rules_python would download.
	Python *Python
}

// Rewrite returns the edits that apply overrides and then mirrors, of which the first that fits is taken.
func (w *Workspace) Rewrite(overrides []Override, mirrors []Mirror) ([]patches.Edit, error) {
	return w.Apply(Changes{Overrides: overrides, Mirrors: mirrors})
}

// Apply returns the edits that make the changes.
func (w *Workspace) Apply(changes Changes) ([]patches.Edit, error) {
	overrides, mirrors := changes.Overrides, changes.Mirrors
	r := rewriter{Workspace: w, mirrors: mirrors, sources: map[string]*source{}}
	var errs []error
	if changes.Python != nil {
		errs = append(errs, r.replacePython(*changes.Python))
	}
	for _, change := range changes.Patches {
		errs = append(errs, r.eachDeclaration(change.Name, func(d declaration) error { return d.repatch(change) }))
	}
	for _, override := range overrides {
		errs = append(errs, r.eachDeclaration(override.Name, func(d declaration) error { return r.override(d, override) }))
	}
	for _, mirror := range mirrors {
		if mirror.Name != "" {
			errs = append(errs, r.eachDeclaration(mirror.Name, func(d declaration) error {
				return d.setAddresses([]string{mirror.URL}, d.SHA256, "the mirror for "+d.Name)
			}))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(mirrors, func(m Mirror) bool { return m.Prefix != "" }) {
		r.mirrorPrefixes()
	}
	var edits []patches.Edit
	for _, path := range w.files {
		if s := r.sources[path]; s != nil {
			if edit, changed := s.edit(); changed {
				edits = append(edits, edit)
			}
		}
	}
	return edits, nil
}

type rewriter struct {
	*Workspace
	mirrors []Mirror
	sources map[string]*source
}

func (r rewriter) source(path string) (*source, error) {
	if r.sources[path] == nil {
		s, err := parseSource(r.tree, path)
		if err != nil {
			return nil, err
		}
		r.sources[path] = s
	}
	return r.sources[path], nil
}

// eachDeclaration calls change wherever the repository is declared.
func (r rewriter) eachDeclaration(name string, change func(declaration) error) error {
	if _, err := r.Find(name); err != nil {
		return err
	}
	for _, dependency := range r.Dependencies {
		if dependency.Name != name {
			continue
		}
		d, err := r.declaration(dependency)
		if err == nil {
			err = change(d)
		}
		if err != nil {
			return &RewriteError{dependency, err.Error()}
		}
	}
	return nil
}

// declaration finds the call that declares a dependency and no other download.
func (r rewriter) declaration(d Dependency) (declaration, error) {
	s, err := r.source(d.File)
	if err != nil {
		return declaration{}, err
	}
	call := s.call(d)
	if call == nil || slices.ContainsFunc(r.Dependencies, func(other Dependency) bool {
		return other.File == d.File && other.Line == d.Line && other.column == d.column && other.URLs[0] != d.URLs[0]
	}) {
		return declaration{}, errors.New("one call declares it together with other downloads")
	}
	return declaration{d, s, call}, nil
}
