package workspace

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"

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

// googleMirrors satisfies tf_http_archive, which wants to find one of these names in its first address.
const googleMirrors = "#mirror.tensorflow.org,mirror.bazel.build"

// Rewrite returns the edits that apply overrides and then mirrors, of which the first that fits is taken.
func (w *Workspace) Rewrite(overrides []Override, mirrors []Mirror) ([]patches.Edit, error) {
	r := rewriter{Workspace: w, mirrors: mirrors, sources: map[string]*source{}}
	var errs []error
	for _, override := range overrides {
		errs = append(errs, r.eachDeclaration(override.Name, func(s *source, call *build.Rule, d Dependency) string {
			return r.override(s, call, d, override)
		}))
	}
	for _, mirror := range mirrors {
		if mirror.Name != "" {
			errs = append(errs, r.eachDeclaration(mirror.Name, func(s *source, call *build.Rule, d Dependency) string {
				addresses := []string{mirror.URL}
				if needsGoogleFirst(call) {
					addresses = []string{d.URLs[0], mirror.URL}
				}
				return setAddress(s, call, addresses, "the mirror for "+d.Name)
			}))
		}
	}
	var edits []patches.Edit
	for _, path := range w.files {
		if slices.ContainsFunc(mirrors, func(m Mirror) bool { return m.Prefix != "" }) {
			// A file that does not parse is under Unresolved already.
			if s, err := r.source(path); err == nil {
				r.mirrorLiterals(s)
			}
		}
		if s := r.sources[path]; s != nil {
			if edit, changed := s.edit(); changed {
				edits = append(edits, edit)
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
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

// eachDeclaration calls change, which returns a problem or "", wherever the repository is declared.
func (r rewriter) eachDeclaration(name string, change func(*source, *build.Rule, Dependency) string) error {
	if _, err := r.Find(name); err != nil {
		return err
	}
	for _, d := range r.Dependencies {
		if d.Name != name {
			continue
		}
		s, err := r.source(d.File)
		if err != nil {
			return &RewriteError{d, err.Error()}
		}
		call := s.call(d)
		if call == nil || slices.ContainsFunc(r.Dependencies, func(other Dependency) bool {
			return other.File == d.File && other.Line == d.Line && other.column == d.column && other.URLs[0] != d.URLs[0]
		}) {
			return &RewriteError{d, "one call declares it together with other downloads"}
		}
		if problem := change(s, call, d); problem != "" {
			return &RewriteError{d, problem}
		}
	}
	return nil
}

func (r rewriter) override(s *source, call *build.Rule, d Dependency, o Override) string {
	reason := "the override of " + o.Name
	switch {
	case d.Git && (o.SHA256 != "" || o.StripPrefix != nil):
		return "it is a git repository, which takes a commit or a path"
	case !d.Git && (o.Commit != "" || o.Path != ""):
		return "it is an archive, which takes an address and a digest"
	case o.Path != "":
		return makeLocal(s, call, o.Path, reason)
	}
	if o.Commit != "" {
		pin := "commit = " + strconv.Quote(o.Commit)
		if tag := call.AttrDefn("tag"); tag != nil {
			s.replace(tag, pin, reason)
		} else {
			s.set(call, "commit", strconv.Quote(o.Commit), reason)
		}
		if call.Attr("shallow_since") != nil {
			s.set(call, "shallow_since", `""`, reason)
		}
	}
	if o.SHA256 != "" {
		s.set(call, "sha256", strconv.Quote(o.SHA256), reason)
	}
	if o.StripPrefix != nil && *o.StripPrefix != d.StripPrefix {
		s.set(call, "strip_prefix", strconv.Quote(*o.StripPrefix), reason)
	}
	if o.URL == "" {
		return ""
	}
	address, _ := r.mirrored(o.Name, o.URL)
	if needsGoogleFirst(call) {
		return setAddress(s, call, []string{address + googleMirrors, address}, reason)
	}
	return setAddress(s, call, []string{address}, reason)
}

func needsGoogleFirst(call *build.Rule) bool {
	return slices.Contains([]string{"tf_http_archive", "third_party_http_archive"}, call.Kind())
}

func setAddress(s *source, call *build.Rule, addresses []string, reason string) string {
	for _, attribute := range []string{"remote", "url"} {
		if call.Attr(attribute) != nil {
			s.set(call, attribute, strconv.Quote(addresses[0]), reason)
			return ""
		}
	}
	for _, attribute := range []string{"urls", "jar_urls"} {
		if call.Attr(attribute) != nil {
			s.set(call, attribute, quoteList(addresses...), reason)
			return ""
		}
	}
	return "its call has no url, urls or remote"
}

// makeLocal turns a git rule into the rule for a folder.
func makeLocal(s *source, call *build.Rule, path, reason string) string {
	if call.Attr("patches") != nil || call.Attr("name") == nil {
		return "a folder would lose what the tree does to this git repository"
	}
	rule, kept := "local_repository", ""
	for _, attribute := range []string{"build_file", "build_file_content"} {
		if definition := call.AttrDefn(attribute); definition != nil {
			rule, kept = "new_local_repository", kept+", "+s.text(definition)
		}
	}
	if strings.HasSuffix(s.path, ".bzl") {
		rule = "native." + rule
	}
	s.replace(call.Call, rule+"("+s.text(call.AttrDefn("name"))+", path = "+strconv.Quote(path)+kept+")", reason)
	return ""
}

// mirrored returns an address as the first fitting mirror has it, and that mirror.
func (r rewriter) mirrored(name, address string) (string, *Mirror) {
	for _, m := range r.mirrors {
		if m.Name != "" && m.Name == name {
			return m.URL, &m
		}
	}
	for _, m := range r.mirrors {
		if strings.HasPrefix(address, m.URL) && !strings.HasPrefix(m.Prefix, m.URL) {
			return address, nil
		}
	}
	for _, m := range r.mirrors {
		if rest, under := strings.CutPrefix(address, m.Prefix); under && m.Prefix != "" {
			return m.URL + rest, &m
		}
	}
	return address, nil
}

// mirrorLiterals rewrites the strings from which the declared addresses are made.
func (r rewriter) mirrorLiterals(s *source) {
	kept := map[build.Expr]bool{}
	build.Walk(s.syntax, func(x build.Expr, stack []build.Expr) {
		if call, ok := x.(*build.CallExpr); ok && needsGoogleFirst(s.syntax.Rule(call)) {
			if list, ok := s.syntax.Rule(call).Attr("urls").(*build.ListExpr); ok && len(list.List) > 0 {
				kept[list.List[0]] = true
			}
		}
		literal, ok := x.(*build.StringExpr)
		if !ok || kept[x] || slices.ContainsFunc(stack, func(outer build.Expr) bool { return kept[outer] }) || !r.beginsAnAddress(literal.Value) {
			return
		}
		if address, mirror := r.mirrored("", literal.Value); mirror != nil {
			if strings.Contains(literal.Value, "%s") {
				address = strings.ReplaceAll(mirror.URL, "%", "%%") + strings.TrimPrefix(address, mirror.URL)
			}
			s.replace(literal, strconv.Quote(address), "the mirror of "+mirror.Prefix)
		}
	})
}

// beginsAnAddress tells the start of a download's address from a link in a message.
func (r rewriter) beginsAnAddress(literal string) bool {
	if at := strings.IndexAny(literal, "{%"); at >= 0 {
		literal = literal[:at]
	}
	return strings.Contains(literal, "://") && slices.ContainsFunc(r.Dependencies, func(d Dependency) bool {
		return slices.ContainsFunc(d.URLs, func(address string) bool { return strings.HasPrefix(address, literal) })
	})
}
